package dsp

import (
	"math/bits"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/correlate"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A Filter convolves a long signal with fixed taps, by overlap-save:
//
//	dst[k] = sum over j of taps[j] * src[k + len(taps) - 1 - j]
//
// src is len(taps)-1 samples longer than dst, as in NumPy's convolve with the mode
// "valid". To filter a stream, start each block with that many samples of the last.
//
// A sample that is NaN or infinite spoils every output of the blocks that read it, which is
// more than the sum above would: up to 1,024 outputs on each side of those, or 8*len(taps)
// if that is more. The other outputs, and later calls, are right.
type Filter struct {
	stream *gpudsp.Stream
	blocks *blocks
}

// blocks correlate a long signal with a short reference, by overlap-save. The handles to one filter share them.
type blocks struct {
	operation
	program correlate.Correlation
	length  expr.Expr // the program's argument for the outputs of a call
	outputs int
	spectra gpudsp.Use
}

// blockLen returns a transform length of which most is output, and if it can one that
// a generated kernel holds.
func blockLen(taps, outputs int, caps device.Caps) int {
	atLeast := func(n int) int { return 1 << bits.Len(uint(n-1)) }
	n := min(atLeast(max(1024, 4*taps)), atLeast(outputs+taps-1), maxLen)
	for shorter := n; 3*shorter >= 4*taps; shorter /= 2 { // while a quarter is output
		if shorter <= caps.LongestGenerated {
			return shorter
		}
	}
	return n
}

// NewFilter returns a filter that makes the given number of outputs in a call.
func NewFilter(s *gpudsp.Stream, taps []complex64, outputs int, opts ...Option) (*Filter, error) {
	cfg, err := configure(config{}, opts)
	if err := errs.First(err, checkLength("taps", len(taps)), checkCounts(count{"outputs", outputs})); err != nil {
		return nil, failed("new filter", err)
	}
	m, b, p := plan.Start(s, "filter", nil), new(blocks), cfg.program()
	b.start(m, len(taps), outputs, cfg.scale, func(reference []complex64) {
		for j, tap := range taps {
			reference[len(taps)-1-j] = complex(real(tap), -imag(tap))
		}
	})
	dst, src := b.declare(p, op.FormatOf[complex64]())
	src.Length = b.length.Plus(b.n).Sub(src.Dist())
	if err := b.end(m, p, dst, src); err != nil {
		return nil, failed("new filter", err)
	}
	return &Filter{s, b}, nil
}

// start chooses the length of a block, and uploads the spectrum of a reference, which fill
// writes at the start of a block of zeroes.
func (b *blocks) start(m *plan.Maker, referenceLen, outputs int, scale float64, fill func([]complex64)) {
	b.n = blockLen(referenceLen, outputs, m.Caps())
	b.hop, b.outputs = b.n-referenceLen+1, outputs
	var reference []complex64
	if m.Try(func() (err error) { reference, err = hostmem.Make[complex64](b.n); return err }) {
		fill(reference)
		b.spectra = correlate.UploadSpectra(m, [][]complex64{reference}, scale).Use()
	}
}

// count returns how many blocks make some outputs.
func (b *blocks) count(outputs int) int { return (outputs + b.hop - 1) / b.hop }

// declare returns the blocks of src, which overlap, and those of dst, which keep the first lags of
// each as one signal. The caller sets the Length of src.
func (b *blocks) declare(p *op.Program, format op.Format) (dst, src op.Array) {
	rows := b.count(b.outputs)
	dst, src = p.OutputArray("dst", format, layout.Pack(rows, b.hop)).AnyDist(), p.InputArray("src", format, b.rowsOf(rows)).AnyDist()
	b.length = p.Scalar("outputs", expr.Int64)
	dst.Length = b.length
	return dst, src
}

// end correlates the blocks, after some links, and ends the making of the plan.
func (b *blocks) end(m *plan.Maker, p *op.Program, dst, src op.Array, before ...op.Link) error {
	b.program.Start(p, src, 1, before...).Store(dst)
	b.program.Dst, b.program.Routine = dst.Planes[0], m.Define(p)
	var whole plan.Call
	whole.Set(b.program.Rows, b.count(b.outputs))
	return b.finish(m, b.program.Routine, &whole)
}

// bind gives a call the views, which must have the given lengths, and the spectrum.
func (b *blocks) bind(call *plan.Call, dst, src gpudsp.Use, outputs, inputs int) {
	call.BindExactly(b.program.Dst, dst, "dst", outputs)
	call.BindExactly(b.program.Src, src, "src", inputs)
	call.RefuseOverlap(dst, src, false)
	call.Bind(b.program.Spectra, b.spectra)
	call.Set(b.program.Rows, b.count(outputs))
	call.Set(b.length, outputs)
}

func (f *Filter) state() *blocks {
	if f == nil || f.blocks == nil {
		return new(blocks)
	}
	return f.blocks
}

// InputLen returns the length that src must have.
func (f *Filter) InputLen() int { return f.OutputLen() + f.state().n - f.state().hop }

// OutputLen returns the length that dst must have.
func (f *Filter) OutputLen() int { return f.state().outputs }

// Execute queues the filtering of src into dst. They must not overlap.
func (f *Filter) Execute(dst gpudsp.MutView[complex64], src gpudsp.View[complex64]) error {
	return f.ExecuteRows(dst, src, f.OutputLen())
}

// ExecuteRows is Execute for the first outputs alone, as at the end of a recording.
func (f *Filter) ExecuteRows(dst gpudsp.MutView[complex64], src gpudsp.View[complex64], outputs int) error {
	if f == nil || f.blocks == nil {
		return failed("filter", core.Unset("filter"))
	}
	b := f.blocks
	var call plan.Call
	call.Refuse(checkRows("outputs", outputs, b.outputs))
	b.bind(&call, dst.Use(), src.Use(), outputs, outputs+b.n-b.hop)
	return failed("filter", b.program.Run(f.stream, &call))
}

// Backend is [Correlator.Backend].
func (f *Filter) Backend() cufft.Backend { return f.state().backend() }

// On is [Correlator.On].
func (f *Filter) On(s *gpudsp.Stream) *Filter {
	if f == nil {
		return nil
	}
	return &Filter{s, f.blocks}
}

// Close waits for the queued work, and releases the filter.
func (f *Filter) Close() error { return failed("close", f.state().plan.Close()) }
