package iq

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"github.com/pkg/errors"
)

const (
	wavMagicLen    = 12
	chunkHeaderLen = 8
	maxChunks      = 1024
	maxTailChunk   = 16 << 20 // bytes that claim to be a longer chunk are taken for samples

	tagPCM        = 1
	tagFloat      = 3
	tagExtensible = 0xFFFE
	// guidTail follows the format tag in the GUID of a standard subformat.
	guidTail = "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xaa\x00\x38\x9b\x71"
)

var le = binary.LittleEndian

func isWAV(b []byte) bool {
	if len(b) < wavMagicLen || string(b[8:12]) != "WAVE" {
		return false
	}
	id := string(b[:4])
	return id == "RIFF" || id == "RF64" || id == "BW64" || id == "RIFX"
}

// openWAV parses the chunks before the samples. whole is nil for a stream.
func (r *Reader) openWAV(in *bufio.Reader, whole *io.SectionReader) error {
	var buf [64]byte // the most of a chunk that is of use
	if _, err := io.ReadFull(in, buf[:wavMagicLen]); err != nil {
		return errors.WithStack(err)
	}
	if string(buf[:4]) == "RIFX" {
		return errors.New("big-endian WAV (RIFX) is not supported")
	}
	pos, size64 := int64(wavMagicLen), int64(-1)
	for range maxChunks {
		if _, err := io.ReadFull(in, buf[:chunkHeaderLen]); err != nil {
			return headerError(err)
		}
		id, size := string(buf[:4]), int64(le.Uint32(buf[4:]))
		pos += chunkHeaderLen
		if id == "data" {
			if r.format == (Format{}) {
				return errors.New("the WAV file has no fmt chunk before its data")
			}
			if size == math.MaxUint32 && size64 >= 0 {
				size = size64
			}
			if whole == nil {
				r.data = &wavStream{r: r, in: in, size: size}
			} else {
				r.section = io.NewSectionReader(whole, pos, r.wavDataSize(whole, pos, size))
			}
			if given := r.config.format; given != (Format{}) && !given.complex && r.format.complex {
				r.channels *= 2 // each track is a signal of its own
			}
			return r.settleFormat()
		}
		body := buf[:min(size, int64(len(buf)))]
		if _, err := io.ReadFull(in, body); err != nil {
			return headerError(err)
		}
		switch {
		case id == "fmt ":
			if err := r.parseWAVFormat(body); err != nil {
				return err
			}
		case id == "ds64" && len(body) >= 16:
			size64 = int64(min(le.Uint64(body[8:]), math.MaxInt64))
		case id == "auxi" && len(body) >= 36 && le.Uint16(body) < 3000:
			// Two timestamps and the tuning. The test of the year rules out the XML form.
			r.captures = []Capture{{Frequency: float64(le.Uint32(body[32:]))}}
		}
		if _, err := io.CopyN(io.Discard, in, size-int64(len(body))); err != nil {
			return headerError(err)
		}
		pos += size
		// An odd chunk is padded with a zero, which some writers leave out.
		if next, _ := in.Peek(1); size%2 == 1 && len(next) == 1 && next[0] <= ' ' {
			_, _ = in.Discard(1) // it is buffered
			pos++
		}
	}
	return errors.Errorf("the WAV file has no data in its first %d chunks", maxChunks)
}

func headerError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the WAV file ends before its data chunk")
	}
	return errors.WithStack(err)
}

func (r *Reader) parseWAVFormat(b []byte) error {
	if len(b) < 16 {
		return errors.Errorf("WAV fmt chunk: got %d bytes need 16", len(b))
	}
	tag, tracks, align, bits := le.Uint16(b), int(le.Uint16(b[2:])), int(le.Uint16(b[12:])), int(le.Uint16(b[14:]))
	if tag == tagExtensible {
		if len(b) < 40 {
			return errors.Errorf("extensible WAV fmt chunk: got %d bytes need 40", len(b))
		}
		if string(b[26:40]) != guidTail {
			return errors.Errorf("unknown WAV subformat %x", b[24:40])
		}
		tag = le.Uint16(b[24:])
	}
	f := Format{kind: signed, width: (bits + 7) / 8, complex: tracks > 1}
	switch {
	case tag == tagPCM && f.width == 1:
		f.kind = unsigned
	case tag == tagPCM && f.width >= 2 && f.width <= 4:
	case tag == tagFloat && (bits == 32 || bits == 64):
		f.kind = floating
	default:
		return errors.Errorf("WAV format %#x with %d bits is not supported: only PCM and float are", tag, bits)
	}
	if tracks != 1 && (tracks == 0 || tracks%2 == 1 || tracks > 2*maxChannels) {
		return errors.Errorf("%d WAV channels are neither one real signal nor 1 to %d IQ pairs", tracks, maxChannels)
	}
	if need := tracks * f.width; align > need {
		return errors.Errorf("WAV blocks of %d bytes do not match %d channels of %d bits", align, tracks, bits)
	} else if align < need {
		r.warn("the WAV block size is %d bytes, too few for %d channels of %d bits: using %d", align, tracks, bits, need)
	}
	r.format, r.channels, r.rate = f, (tracks+1)/2, float64(le.Uint32(b[4:]))
	return nil
}

// wavDataSize returns the true length of a data chunk at start that claims the given size.
func (r *Reader) wavDataSize(file *io.SectionReader, start, size int64) int64 {
	have := file.Size() - start
	if size > have {
		r.warn("the WAV header promises %d bytes of samples, but the file holds %d", size, have)
		return have
	}
	endsAt := func(n int64) bool {
		var next [chunkHeaderLen + 1]byte
		got, _ := file.ReadAt(next[:], start+n) // a failing disk is reported by Read
		return endsData(next[:got], n, have-n)
	}
	if wrapped := size + (have-size)>>32<<32; wrapped > size && endsAt(wrapped) {
		r.warn("the WAV size has wrapped at 4 GiB: reading %d bytes, not %d", wrapped, size)
		return wrapped
	}
	if endsAt(size) {
		return size
	}
	r.warn(unfinished, size)
	return have
}

const unfinished = "the WAV header counts %d bytes of samples, but more follow: reading to the end"

// endsData reports whether next, the start of the room bytes that follow size bytes of
// data, is the end of the file or another chunk, rather than more samples.
func endsData(next []byte, size, room int64) bool {
	if size%2 == 1 && len(next) > 0 && next[0] == 0 {
		next = next[1:]
	}
	if len(next) < chunkHeaderLen {
		return size > 0 || len(next) == 0
	}
	if bytes.HasPrefix(next, []byte("ID3")) && next[3] <= 4 {
		return true
	}
	for _, c := range next[:4] {
		if c < ' ' || c > '~' {
			return false
		}
	}
	return int64(le.Uint32(next[4:])) <= min(room-chunkHeaderLen, maxTailChunk)
}

// A wavStream reads a data chunk whose size can be checked only on getting to its end.
type wavStream struct {
	r          *Reader
	in         *bufio.Reader
	size, done int64
	overrun    bool // size has proved too small
	ended      bool
}

func (s *wavStream) Read(b []byte) (int, error) {
	if !s.ended && !s.overrun && s.done == s.size {
		next, err := s.in.Peek(chunkHeaderLen + 1)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		s.ended = endsData(next, s.size, math.MaxInt64)
		if s.overrun = !s.ended; s.overrun {
			s.r.warn(unfinished, s.size)
		}
	}
	if s.ended {
		return 0, io.EOF
	}
	if !s.overrun {
		b = b[:min(int64(len(b)), s.size-s.done)]
	}
	n, err := s.in.Read(b)
	s.done += int64(n)
	if s.ended = errors.Is(err, io.EOF); s.ended && s.done < s.size {
		s.r.warn("the WAV header promises %d bytes of samples, but the stream held %d", s.size, s.done)
	}
	return n, err
}
