package iq

import "github.com/pkg/errors"

// Integer is a sample that [ReadInts] can give: ci8, cu8, ci16, ri8 or ri16.
type Integer interface {
	[2]int8 | [2]uint8 | [2]int16 | int8 | int16
}

// CanReadInts reports whether [ReadInts] can give r's samples as T. It can if T is the
// stored type, in either byte order, except that an unsigned Q can be inverted only about
// the default centre.
func CanReadInts[T Integer](r *Reader) bool {
	r = r.orZero()
	want := Format{kind: signed, width: 1, bigEndian: r.format.bigEndian}
	switch any((*T)(nil)).(type) {
	case *[2]int8:
		want.complex = true
	case *[2]uint8:
		want.complex, want.kind = true, unsigned
	case *[2]int16:
		want.complex, want.width = true, 2
	case *int16:
		want.width = 2
	}
	return r.format == want && (!r.config.invertQ || r.centre == want.centre())
}

// ReadInts is [Reader.Read] without conversion: samples come in the host's byte order, for
// the caller to apply [Reader.Centre] and [Reader.Scale]. The channel, swap and inversion
// are applied; inverting the most negative Q gives the most positive. A file of one
// channel is read straight into dst, and elements past the count may be overwritten.
//
// Unless [CanReadInts] is true, the error matches errors.ErrUnsupported.
func ReadInts[T Integer](r *Reader, dst []T) (int, error) {
	if err := r.usable(); err != nil {
		return 0, r.fail("read", err)
	}
	if !CanReadInts[T](r) {
		const why = "ReadInts needs the stored type, and can invert an unsigned Q only about the default centre"
		return 0, r.fail("read", errors.Wrapf(errUnsupported, "%v samples cannot be given as %T (%s)", r.format, dst, why))
	}
	return r.blocks(len(dst), func(at, n int) (int, error) {
		b := reinterpret[byte](dst[at : at+n])
		var err error
		if r.channels == 1 {
			b, err = r.readBlock(b)
		} else {
			var packed []byte
			packed, err = r.readBlock(r.buffer(n))
			b = b[:copy(b, packed)]
		}
		if r.format.bigEndian != hostIsBigEndian {
			reverseEach(b, r.format.width)
		}
		if r.config.swapIQ {
			swapHalves(b, r.format.width)
		}
		if r.config.invertQ {
			invertQ(b, r.format)
		}
		return len(b) / r.format.Size(), err
	})
}
