package lower

import (
	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// Kind tells the planner what a kernel does around its transform.
type Kind int

const (
	// Transform has one transform, and hands each result on.
	Transform Kind = iota
	// Correlate has a forward transform and an inverse one.
	Correlate
	// CorrelateSpectra has the inverse one alone.
	CorrelateSpectra
	// Spectrum has one transform, and keeps a sum for each bin.
	Spectrum
)

// An FFT is what the planner needs to know of a kernel that holds whole transforms in
// shared memory.
type FFT struct {
	Kind         Kind
	N            int
	Double, Real bool
	// These say that, on that side, neighbours in memory are in neighbouring lines.
	SamplesAcross, BinsAcross bool
	// Bank says that the samples are a filter bank's sums, which a group makes for all its lines together.
	Bank    bool
	Scratch int // the bytes of shared memory that each thread's callbacks take
}

func (f FFT) precision() expr.Type {
	if f.Double {
		return expr.Float64
	}
	return expr.Float32
}

func (f FFT) elementSize() int { return 2 * f.precision().Size() }

func (f FFT) across() bool { return f.SamplesAcross || f.BinsAcross }

// codelet returns the butterfly of stage q.
func (f FFT) codelet(v Variant, q, sign int) codelet.Codelet {
	if f.Real && q == 0 {
		return codelet.NewReal(v.Radices[q], sign, v.Tricks&Nested != 0)
	}
	return codelet.New(v.Radices[q], sign, v.Tricks&Nested != 0)
}

// kept returns how many of a butterfly's bins stage q hands on.
func (f FFT) kept(radices []int, q int) int {
	if f.Real && q == 0 {
		return radices[0]/2 + 1
	}
	return radices[q]
}

// held returns how many complex numbers a line has between its stages.
func (f FFT) held(radices []int) int { return f.N / radices[0] * f.kept(radices, 0) }

// window returns how many values of digit 0 are in shared memory at once.
func (f FFT) window(v Variant) int {
	if v.Tricks&Halves != 0 {
		return layout.CeilDiv(f.kept(v.Radices, 0), 2)
	}
	return f.kept(v.Radices, 0)
}

// slotSize returns the bytes of an element of shared memory.
func (f FFT) slotSize(v Variant) int {
	if v.Tricks&Apart != 0 {
		return f.precision().Size()
	}
	return f.elementSize()
}

// butterflies returns how many a line takes in stage q.
func (f FFT) butterflies(radices []int, q int) int { return f.held(radices) / f.kept(radices, q) }

// rounds returns how many butterflies each thread takes in stage q.
func (f FFT) rounds(v Variant, q int) int {
	return layout.CeilDiv(v.Rows*f.butterflies(v.Radices, q), v.Threads)
}
