package spectrum

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/gpudsp/gpudsp/iq"
)

// A block is a run of frames. One with none marks the end.
type block struct {
	first  int64
	frames int
}

// A reading is [iq.Reader.Read] or [iq.ReadInts].
type reading[T any] func(*iq.Reader, []T) (int, error)

// A source hands a recording's blocks to the lanes, in order. It returns a function for one
// lane, which puts the next block's samples in a buffer that has room for a whole one.
type source[T any] func() (next func([]T) (block, error), _ error)

// A fileSource lets every lane read at once.
type fileSource[T any] struct {
	*job
	reader *iq.Reader
	read   reading[T]
	taken  atomic.Int64 // frames
}

func (s *fileSource[T]) open() (func([]T) (block, error), error) {
	r, err := s.reader.Clone()
	return func(buffer []T) (block, error) {
		whole := int64(s.blockFrames)
		b := block{first: s.taken.Add(whole) - whole}
		if b.frames = int(min(max(s.framesIn(s.samples)-b.first, 0), whole)); b.frames == 0 {
			return b, nil
		}
		_, err := r.Seek(s.start+b.first*int64(s.hop()), io.SeekStart)
		if err == nil {
			_, err = s.read(r, buffer[:s.samplesIn(b.frames)])
		}
		return b, err
	}, err
}

// A streamSource has the lanes take turns, and sets the job's samples when it ends.
type streamSource[T any] struct {
	*job
	reader *iq.Reader
	read   reading[T]

	mu      sync.Mutex
	taken   int64 // frames
	overlap []T   // the samples that the next block shares with the last
}

func (s *streamSource[T]) next(buffer []T) (block, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := block{first: s.taken}
	if s.samples >= 0 {
		return b, nil
	}
	have := copy(buffer, s.overlap)
	n, err := s.read(s.reader, buffer[have:])
	if have += n; have < len(buffer) || err != nil {
		s.samples = b.first*int64(s.hop()) + int64(have)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return b, err
	}
	b.frames = int(s.framesIn(int64(have)))
	s.taken += int64(b.frames)
	s.overlap = append(s.overlap[:0], buffer[b.frames*s.hop():have]...)
	return b, nil
}
