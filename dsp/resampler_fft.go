package dsp

import (
	"math/cmplx"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/correlate"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// fftTaps is about how many taps take as long, for each output, as filtering by FFT does.
const fftTaps = 100

// fftIsFaster compares the two ways for the longest call. The FFT also computes the outputs that
// are dropped, and works on the history again.
func fftIsFaster(f *op.Polyphase) bool {
	return float64(f.Most)*float64(f.Kept+1) > fftTaps*float64(f.Down)*float64(f.Most+f.Kept)
}

// byFFT is [block.directly] by overlap-save. It filters every sample with each of the Up branches
// of the taps, and then picks the outputs.
func (b *block) byFFT(m *plan.Maker, p *op.Program, f *op.Polyphase) func(c *plan.Call, n int) {
	b.usesFFT = true
	format, n := op.FormatOf[complex64](), blockLen(f.Kept+1, f.Most, m.Caps())
	blocks := operation{n: n, hop: n - f.Kept}
	rows := layout.CeilDiv(f.Most, blocks.hop)
	spectra := branchSpectra(m, f, n).Use()

	// One buffer holds the history and the samples. The filtered ones go to another, unless they are the outputs.
	joined := p.OutputArray("joined", format, blocks.rowsOf(rows)).AnyDist()
	joined.Length = f.Len.Plus(f.Kept)
	p.CopyFrom("join", joined.Planes[0], f.Signal, f.Oldest)
	joinedUse, picks := plan.Alloc[complex64](m, f.Most+f.Kept).Use(), f.Up > 1 || f.Down > 1 || f.Phase != nil || !f.Dst.Pair
	filtered := op.Array{Format: format, Planes: []*expr.Buffer{f.Dst}, Axes: layout.Pack(rows*f.Up, blocks.hop), Length: f.Len}
	var filteredUse gpudsp.Use
	if picks {
		filtered.Planes[0], filtered.Length = p.Output("filtered", format), expr.Index(expr.Int(rows*f.Up*blocks.hop))
		filteredUse = plan.Alloc[complex64](m, rows*f.Up*blocks.hop).Use()
	}
	var branches correlate.Correlation
	branches.Start(p, joined, f.Up).Store(filtered.AnyDist())

	if picks {
		l := p.Each("pick", f.End().Sub(f.First()))
		newest, branch := f.Locate(l.Column)
		at := newest
		if f.Up > 1 {
			at = newest.Over(blocks.hop).Times(f.Up).Add(branch).Times(blocks.hop).Add(newest.Modulo(blocks.hop))
		}
		l.Do(op.Store(f.Dst, l.Column, op.Parts(f.Dst, f.Shifted(filtered.Planes[0].At(at).Parts(), newest))...))
	}
	b.next = p.Output("next", op.Format{Scalar: expr.Float32, Form: f.Form()})
	l := p.Each("keep", expr.Index(expr.Int(0)).Sub(f.Oldest))
	l.Do(op.Store(b.next, l.Column, op.Parts(b.next, joined.Planes[0].At(l.Column.Add(f.Len)).Parts())...))

	return func(c *plan.Call, n int) {
		c.Bind(branches.Spectra, spectra)
		if c.Bind(joined.Planes[0], joinedUse); picks {
			c.Bind(filtered.Planes[0], filteredUse)
		}
		c.Set(branches.Rows, layout.CeilDiv(n, blocks.hop))
		c.Set(branches.References, f.Up)
	}
}

// branchSpectra uploads what blocks of n samples are multiplied by.
func branchSpectra(m *plan.Maker, f *op.Polyphase, n int) gpudsp.View[complex64] {
	var all []complex64
	if !m.Try(func() (err error) { all, err = hostmem.Make[complex64](f.Up * n); return err }) {
		return gpudsp.View[complex64]{}
	}
	for j := range f.Taps {
		all[j%f.Up*n+f.Kept-j/f.Up] = complex64(cmplx.Conj(f.Weight(j)))
	}
	return correlate.UploadSpectra(m, slices.Collect(slices.Chunk(all, n)), 1)
}
