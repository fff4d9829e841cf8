// Package cpufft computes batched, strided discrete Fourier transforms of rank
// 1 to 3 on the CPU. They are computed in float64 and are not scaled. Plans of
// single precision take faster kernels, whose error is still far below that of
// rounding the results.
//
// The package validates nothing: the caller checks lengths, overflow and
// overlap, and runs a plan from one goroutine at a time. Inputs may overlap
// each other. Source and destination are either disjoint, and then the source
// is never written, or in place with each transform in memory of its own. Gaps
// between outputs stay untouched.
//
// A plan makes its tables and scratch in its first call, for as many cores as
// GOMAXPROCS gave when the plan was made. Later calls allocate nothing, and no
// goroutine outlives a call.
package cpufft

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// Complex is the type of a complex sample or bin.
type Complex interface{ complex64 | complex128 }

// Plan is a batch of complex transforms.
type Plan[C Complex] struct {
	engine  *engine
	in, out layout.Array

	// The call in progress.
	dst, src []C
	inverse  bool
}

// New returns a plan that reads the layout in and writes the layout out. The
// two have the same lengths, the first of which is the batch.
func New[C Complex](in, out layout.Array) *Plan[C] {
	p := &Plan[C]{in: slices.Clone(in), out: slices.Clone(out)}
	p.engine = newEngine(p, in, complexDomain, precisionOf[C]())
	return p
}

// Execute transforms the first rows of the batch from src to dst. The sign is
// that of the exponent: -1 (forward) or +1 (inverse).
func (p *Plan[C]) Execute(dst, src []C, rows, sign int) {
	p.dst, p.src, p.inverse = dst, src, sign > 0
	p.engine.run(rows)
	p.dst, p.src = nil, nil
}

func (p *Plan[C]) load(w *worker, line []complex128, row, index int) {
	gather(line, p.src, locate(p.in, row, index))
	if p.inverse {
		swapParts(line)
	}
	w.last.forward(line)
}

func (p *Plan[C]) store(_ *worker, line []complex128, row, index int) {
	if p.inverse {
		swapParts(line)
	}
	scatter(p.dst, line, locate(p.out, row, index))
}
