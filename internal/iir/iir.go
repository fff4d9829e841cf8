// Package iir runs a cascade of package op on the CPU. One core takes the samples in order, which
// is as fast as four or five of them running the definition.
package iir

import (
	"math"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/raw"
)

// pieceLen is how many samples go through the sections together, while they are in the first cache.
const pieceLen = 512

// A Cascade is a compiled cascade.
type Cascade struct{ *op.Cascade }

// A sample that is real has zero for its second part, which takes no longer, since each step waits for the last.
type sample struct{ re, im float64 }

// Run filters the samples of a call.
func (c Cascade) Run(_ device.Queue, a *device.Args) error {
	doubles := func(slot int) []float64 { return raw.Elements[float64](a.Buffers[slot].Host()) }
	factors, state, parts := doubles(c.Factors.Slot), doubles(c.Next.Slot), c.Src.ElementSize()/4
	copy(state, doubles(c.History.Slot)[:2*c.Sections*parts])
	n := c.Len.Eval(a.Scalars[:]) * parts
	dst, src := raw.First[float32](a.Buffers[c.Dst.Slot].Host(), n), raw.First[float32](a.Buffers[c.Src.Slot].Host(), n)

	var room [pieceLen]sample
	for ; len(src) > 0; dst, src = dst[min(len(dst), pieceLen*parts):], src[min(len(src), pieceLen*parts):] {
		piece := room[:min(pieceLen, len(src)/parts)]
		read(piece, src, parts)
		for i := range c.Sections {
			re, im := (*[2]float64)(state[2*i:]), new([2]float64)
			if c.Src.Pair {
				im = (*[2]float64)(state[2*(c.Sections+i):])
			}
			filter(piece, [5]float64(factors[5*i:]), re, im)
		}
		write(dst, piece, parts)
	}
	return nil
}

// Close does nothing.
func (Cascade) Close() error { return nil }

func read(piece []sample, src []float32, parts int) {
	if parts == 1 {
		for i, x := range src[:len(piece)] {
			piece[i] = sample{re: float64(x)}
		}
		return
	}
	for i, z := range raw.First[[2]float32](raw.Bytes(src), len(piece)) {
		piece[i] = sample{float64(z[0]), float64(z[1])}
	}
}

func write(dst []float32, piece []sample, parts int) {
	if parts == 1 {
		for i, z := range piece {
			dst[i] = float32(z.re)
		}
		return
	}
	pairs := raw.First[[2]float32](raw.Bytes(dst), len(piece))
	for i, z := range piece {
		pairs[i] = [2]float32{float32(z.re), float32(z.im)}
	}
}

// filter takes samples through one section, which has a state for each of their parts.
func filter(piece []sample, factors [5]float64, re, im *[2]float64) {
	b0, b1, b2, a1, a2 := factors[0], factors[1], factors[2], factors[3], factors[4]
	s1, s2 := sample{re[0], im[0]}, sample{re[1], im[1]}
	for i, x := range piece {
		y := sample{x.re*b0 + s1.re, x.im*b0 + s1.im}
		s1 = sample{y.re*a1 + (x.re*b1 + s2.re), y.im*a1 + (x.im*b1 + s2.im)}
		s2 = sample{y.re*a2 + x.re*b2, y.im*a2 + x.im*b2}
		piece[i] = y
	}
	re[0], re[1], im[0], im[1] = flushed(s1.re), flushed(s2.re), flushed(s1.im), flushed(s2.im)
}

// flushed returns 0 for a state that no float32 could show. In silence it would otherwise stay
// subnormal for good, and processors are slow with such numbers.
func flushed(state float64) float64 {
	if math.Abs(state) < 0x1p-1000 {
		return 0
	}
	return state
}
