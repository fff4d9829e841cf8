package iq

import (
	"io"
	"sort"
)

// spliced is a dataset with its captures' headers cut out.
type spliced struct {
	src  io.ReaderAt
	runs []run // ascending, from 0
}

// A run is a stretch with no header in it.
type run struct {
	start   int64 // its offset once the headers are cut out
	skipped int64 // the bytes of all the headers before it
}

func (s *spliced) ReadAt(b []byte, off int64) (done int, err error) {
	for done < len(b) && err == nil {
		next := sort.Search(len(s.runs), func(i int) bool { return s.runs[i].start > off })
		part := b[done:]
		if next < len(s.runs) {
			part = part[:min(int64(len(part)), s.runs[next].start-off)]
		}
		var n int
		n, err = s.src.ReadAt(part, off+s.runs[next-1].skipped)
		done += n
		off += int64(n)
	}
	return done, err
}
