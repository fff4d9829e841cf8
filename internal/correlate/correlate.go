// Package correlate defines circular correlation with a bank of references, for packages dsp and gnss.
package correlate

import (
	"math/cmplx"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/cpufft"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
	"github.com/gpudsp/gpudsp/internal/raw"
)

// A Correlation is a program that correlates, and its arguments.
type Correlation struct {
	*plan.Routine
	Dst, Src, Spectra *expr.Buffer
	Rows, References  expr.Expr
}

// Start begins a program that correlates rows with up to some references, and returns the
// pipeline that has their lags. Its row o is row o/references of src, with reference o%references.
// The links in before come ahead of the first transform.
func (c *Correlation) Start(p *op.Program, src op.Array, references int, before ...op.Link) *op.Pipeline {
	spectra, n := p.Input("spectra", op.FormatOf[complex64]()), src.RowLen()
	c.Src, c.Spectra, c.Rows, c.References = src.Planes[0], spectra, p.Count("rows", expr.Int64), p.Count("references", expr.Int32)
	pipe, chosen := p.From("correlate", src, c.Rows).Then(before...).Then(op.Forward), expr.Int(1)
	if references > 1 {
		chosen = c.References
		pipe.Then(op.Repeat{Times: chosen, Most: references})
	}
	return pipe.Then(op.Map(func(z expr.Complex, row, bin expr.Expr) expr.Complex {
		return z.Mul(spectra.At(row.Rem(chosen.To(row.Type)).Times(n).Add(bin)).Parts())
	}), op.Inverse)
}

// UploadSpectra uploads what to multiply by: each reference's spectrum, conjugated and scaled. It
// is computed in double precision, so that only the signal's own transforms add to the error.
func UploadSpectra(m *plan.Maker, references [][]complex64, scale float64) gpudsp.View[complex64] {
	n := len(references[0])
	fft := cpufft.New[float64](layout.Pack(1, n), layout.Pack(1, n))
	if !m.Try(func() error { return hostmem.Check(fft.Footprint() + int64(n)*(16+8*int64(len(references)))) }) {
		return gpudsp.View[complex64]{}
	}
	row := make([]complex128, n)
	pairs := raw.Elements[float64](raw.Bytes(row))
	spectra := make([]complex64, 0, len(references)*n)
	for _, reference := range references {
		for i, z := range reference {
			row[i] = complex128(z)
		}
		fft.Execute(pairs, pairs, 1, -1)
		for _, z := range row {
			spectra = append(spectra, complex64(cmplx.Conj(z)*complex(scale/float64(n), 0)))
		}
	}
	return plan.Upload(m, spectra).View()
}
