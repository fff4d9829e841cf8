package dsp

import (
	"math"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/correlate"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A Peak is the strongest lag of one correlation. Of two peaks the stronger is the
// greater number, and a NaN is greater than any other.
type Peak uint64

// Lag returns where the peak is. Of lags that are equally strong it is the first.
func (p Peak) Lag() int { return int(^uint32(p)) }

// Power returns the squared magnitude of the correlation there.
func (p Peak) Power() float32 { return math.Float32frombits(uint32(p >> 32)) }

// A Correlator computes circular correlations with one reference, or with several.
// For each row x of n samples, where n is the length of a reference,
//
//	dst[k] = sum over i of x[(i+k) mod n] * conj(reference[i])
//
// so a copy of the reference that starts at sample k gives a peak at lag k.
//
// A sample that is NaN or infinite spoils every lag of the rows that hold it, and no others.
type Correlator struct {
	stream *gpudsp.Stream
	bank   *bank
	chosen gpudsp.View[complex64] // the spectra of the references that it uses
}

// A bank is what the handles to one correlator share.
type bank struct {
	operation
	batch    int
	programs [results]correlate.Correlation // each is compiled on first use
}

// NewCorrelator returns a correlator for batch rows.
func NewCorrelator(s *gpudsp.Stream, reference []complex64, batch int, opts ...Option) (*Correlator, error) {
	return NewCorrelatorBank(s, [][]complex64{reference}, batch, opts...)
}

// NewCorrelatorBank returns a correlator that takes each row with each of the
// references, which have one length. A row is transformed only once. The result for
// row r and reference j is output row r*len(references) + j.
func NewCorrelatorBank(s *gpudsp.Stream, references [][]complex64, batch int, opts ...Option) (*Correlator, error) {
	c, err := newCorrelator(s, references, batch, opts)
	return c, failed("new correlator", err)
}

func newCorrelator(s *gpudsp.Stream, references [][]complex64, batch int, opts []Option) (*Correlator, error) {
	if len(references) < 1 || len(references) > math.MaxInt32 {
		return nil, errs.Errorf(gpudsp.ErrLength, "there are %d references, and must be at least 1", len(references))
	}
	n := len(references[0])
	for _, reference := range references {
		if len(reference) != n {
			return nil, errors.WithStack(&gpudsp.LengthError{Arg: "a reference", Got: len(reference), Need: n})
		}
	}
	cfg, err := configure(config{hop: n}, opts, "WithHop", "WithWorkLimit")
	err = errs.First(err, checkLength("the reference", n), checkCounts(count{"batch", batch}, count{"hop", cfg.hop}),
		checkCounts(count{"batch", batch}, count{"references", len(references)}, count{"n", n}), cfg.checkWorkLimit(n))
	if err != nil {
		return nil, err
	}

	m, b := plan.Start(s, "correlator", nil), &bank{operation: operation{n: n, hop: cfg.hop}, batch: batch}
	spectra := correlate.UploadSpectra(m, references, cfg.scale)
	for r := range results {
		b.programs[r] = defineCorrelation(m, cfg, r, b.rowsOf(batch), len(references))
	}
	var whole plan.Call
	whole.Set(b.programs[lags].Rows, batch)
	whole.Set(b.programs[lags].References, len(references))
	if err := b.finish(m, b.programs[lags].Routine, &whole); err != nil {
		return nil, err
	}
	return &Correlator{s, b, spectra}, nil
}

func (c *Correlator) state() *bank {
	if c == nil || c.bank == nil {
		return new(bank)
	}
	return c.bank
}

// InputLen returns the length that src must have.
func (c *Correlator) InputLen() int { return c.state().inputLen(c.state().batch) }

// OutputLen returns the length of dst for Execute and Power: n for each row and
// reference. Peaks has one element for each.
func (c *Correlator) OutputLen() int {
	if c == nil {
		return 0
	}
	return c.state().batch * c.chosen.Len()
}

// Select returns the same correlator with only its references lo up to hi, of which
// there must be one or more. The two share everything, as with [Correlator.On].
func (c *Correlator) Select(lo, hi int) (*Correlator, error) {
	if c == nil || c.bank == nil {
		return nil, failed("select", core.Unset("correlator"))
	}
	n := c.bank.n
	if have := c.chosen.Len() / n; lo < 0 || lo >= hi || hi > have {
		return nil, failed("select", errs.Errorf(gpudsp.ErrLength, "references %d up to %d are not some of the %d", lo, hi, have))
	}
	chosen, err := c.chosen.Slice(lo*n, hi*n)
	if err != nil {
		return nil, failed("select", err)
	}
	return &Correlator{c.stream, c.bank, chosen}, nil
}

// Execute queues the correlations of src, and writes every lag to dst. With one
// reference and rows that do not overlap, dst may be src.
func (c *Correlator) Execute(dst gpudsp.MutView[complex64], src gpudsp.View[complex64]) error {
	return c.ExecuteRows(dst, src, c.state().batch)
}

// Power is Execute that writes each lag's squared magnitude. Its first call compiles
// a kernel.
func (c *Correlator) Power(dst gpudsp.MutView[float32], src gpudsp.View[complex64]) error {
	return c.PowerRows(dst, src, c.state().batch)
}

// Peaks is Execute that writes only the strongest lag of each correlation. Its first
// call compiles a kernel.
func (c *Correlator) Peaks(dst gpudsp.MutView[Peak], src gpudsp.View[complex64]) error {
	return c.PeaksRows(dst, src, c.state().batch)
}

// ExecuteRows is Execute for the first rows of the batch. The views have the lengths
// that a batch of rows would.
func (c *Correlator) ExecuteRows(dst gpudsp.MutView[complex64], src gpudsp.View[complex64], rows int) error {
	return failed("correlate", c.run(lags, dst.Use(), src.Use(), rows))
}

// PowerRows is Power for the first rows of the batch.
func (c *Correlator) PowerRows(dst gpudsp.MutView[float32], src gpudsp.View[complex64], rows int) error {
	return failed("correlate", c.run(powers, dst.Use(), src.Use(), rows))
}

// PeaksRows is Peaks for the first rows of the batch.
func (c *Correlator) PeaksRows(dst gpudsp.MutView[Peak], src gpudsp.View[complex64], rows int) error {
	return failed("correlate", c.run(peaks, dst.Use(), src.Use(), rows))
}

// Backend returns [cufft.Generated] if generated kernels do the transforms, and else [cufft.Vendor].
func (c *Correlator) Backend() cufft.Backend { return c.state().backend() }

// On returns the same correlator, queuing its work on s. See [cufft.Plan.On].
func (c *Correlator) On(s *gpudsp.Stream) *Correlator {
	if c == nil {
		return nil
	}
	return &Correlator{s, c.bank, c.chosen}
}

// Close waits for the queued work, and releases the correlator.
func (c *Correlator) Close() error { return failed("close", c.state().plan.Close()) }

func (c *Correlator) run(r result, dst, src gpudsp.Use, rows int) error {
	b := c.state()
	if b.plan == nil {
		return core.Unset("correlator")
	}
	program, references, perRow := &b.programs[r], c.chosen.Len()/b.n, c.chosen.Len()
	if r == peaks {
		perRow = references
	}
	var call plan.Call
	call.Refuse(checkRows("rows", rows, b.batch))
	call.BindExactly(program.Dst, dst, "dst", rows*perRow)
	call.BindExactly(program.Src, src, "src", b.inputLen(rows))
	call.RefuseOverlap(dst, src, r == lags && references == 1 && b.hop == b.n)
	call.Bind(program.Spectra, c.chosen.Use())
	call.Set(program.Rows, rows)
	call.Set(program.References, references)
	return program.Run(c.stream, &call)
}
