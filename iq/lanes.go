package iq

import "encoding/binary"

// The functions here rearrange samples in place, eight bytes at a time, to keep up with a disk.

var native = binary.NativeEndian

// reverseEach reverses the bytes of each value. The width is 1, 2, 4 or 8 bytes.
func reverseEach(b []byte, width int) {
	for half := 1; half < width; half *= 2 {
		swapHalves(b, half)
	}
}

// swapHalves exchanges each run of 1, 2 or 4 bytes with its neighbour.
func swapHalves(b []byte, half int) {
	shift := uint(8*half) & 63
	low := ^uint64(0) / (1<<shift + 1) // ones in every other run
	for ; len(b) >= 8; b = b[8:] {
		x := native.Uint64(b)
		native.PutUint64(b, x&low<<shift|x>>shift&low)
	}
	if len(b) > 0 {
		var last [8]byte
		copy(last[:], b)
		swapHalves(last[:], half)
		copy(b, last[:])
	}
}

// invertQ mirrors the Q of 8- or 16-bit pairs in host order, saturating signed values.
func invertQ(b []byte, f Format) {
	var pattern [8]byte
	for i := range pattern {
		pattern[i] = byte(i/f.width%2) * 0xFF
	}
	top := uint(8*f.width-1) & 63
	q := native.Uint64(pattern[:])
	one := q &^ (q << 1) // the lowest bit of each Q
	sign := one << top
	if f.kind == unsigned {
		one = 0 // the complement is already the mirror image
	}
	for ; len(b) >= 8; b = b[8:] {
		x := native.Uint64(b) ^ q
		sum := x&^sign + one // without its sign, no Q carries into its neighbour
		overflow := sum & sign &^ x
		native.PutUint64(b, (sum^x&sign)-overflow>>top)
	}
	if len(b) > 0 {
		var last [8]byte
		copy(last[:], b)
		invertQ(last[:], f)
		copy(b, last[:])
	}
}
