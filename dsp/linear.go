package dsp

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A Mode says which lags of a linear correlation are kept. The modes are those of SciPy's correlate.
type Mode int

// The modes, for an input of N samples and a reference of M.
const (
	Full  Mode = iota // all N+M-1 lags at which the two overlap, from 1-M on
	Same              // N lags, from -(M/2) on
	Valid             // the |N-M|+1 lags at which the longer covers the shorter, from 0 on, or from N-M if that is less
)

// lags returns the first lag that the mode keeps, and their number.
//
//nolint:unparam // the methods that use first are generic, which it does not see
func (mode Mode) lags(input, reference int) (first, n int) {
	switch {
	case input < 1 || reference < 1:
		return 0, 0
	case mode == Full:
		return 1 - reference, input + reference - 1
	case mode == Same:
		return -(reference / 2), input
	}
	return min(0, input-reference), max(input-reference, reference-input) + 1
}

// A LinearCorrelator slides a reference along a signal, as SciPy's correlate(src, reference, mode)
// does. It is a matched filter:
//
//	dst[k] = sum over i of src[i + k + FirstLag(len(src))] * conj(reference[i])
//
// where src is zero beyond its ends. So a copy of the reference that starts at sample j gives a peak
// at the lag j. Each call stands alone. A sample that is NaN or infinite spreads as in a [Filter].
type LinearCorrelator[T float32 | complex64] struct {
	stream *gpudsp.Stream
	linear *linear
}

// linear is what the handles to one linear correlator share.
type linear struct {
	blocks
	mode                   Mode
	referenceLen, maxInput int
	inputLen, firstLag     expr.Expr
}

// NewLinearCorrelator returns a correlator for inputs of up to maxInput samples. It takes
// [WithBackend] and [WithScale].
func NewLinearCorrelator[T float32 | complex64](s *gpudsp.Stream, reference []T, mode Mode, maxInput int, opts ...Option) (*LinearCorrelator[T], error) {
	const name = "new linear correlator"
	cfg, err := configure(config{}, opts)
	if err := errs.First(err, checkLength("the reference", len(reference)), checkCounts(count{"maxInput", maxInput})); err != nil {
		return nil, failed(name, err)
	}
	if mode < Full || mode > Valid {
		return nil, failed(name, core.Invalidf("unknown mode %d", int(mode)))
	}
	m, l := plan.Start(s, "linear correlator", nil), &linear{mode: mode, referenceLen: len(reference), maxInput: maxInput}
	_, longest := mode.lags(maxInput, len(reference))
	_, shortest := mode.lags(1, len(reference)) // which may have the more lags
	l.start(m, len(reference), max(longest, shortest), cfg.scale, func(padded []complex64) {
		switch reference := any(reference).(type) {
		case []complex64:
			copy(padded, reference)
		case []float32:
			for i, x := range reference {
				padded[i] = complex(x, 0)
			}
		}
	})

	p := cfg.program()
	dst, src := l.declare(p, op.FormatOf[T]())
	l.inputLen, l.firstLag = p.Scalar("inputs", expr.Int64), p.Scalar("first_lag", expr.Int64)
	src.Length = l.inputLen
	if err := l.end(m, p, dst, src, loadFrom(src, l.firstLag)); err != nil {
		return nil, failed(name, err)
	}
	return &LinearCorrelator[T]{s, l}, nil
}

// loadFrom returns a map that replaces each row of src by one that starts at an offset from it,
// and is zero outside the buffer.
func loadFrom(src op.Array, offset expr.Expr) op.Map {
	return func(_ expr.Complex, row, i expr.Expr) expr.Complex {
		index := i.To(expr.Int64).Add(row.To(expr.Int64).Mul(src.Dist()).Add(offset))
		sample := src.Planes[0].AtIf(index.To(expr.Uint64).Less(src.Length.To(expr.Uint64)), index)
		if src.Form == op.Real {
			return expr.Real(sample)
		}
		return sample.Parts()
	}
}

func (c *LinearCorrelator[T]) state() *linear {
	if c == nil || c.linear == nil {
		return new(linear)
	}
	return c.linear
}

// OutputLen returns the length that dst must have for an input of some length. It is 0 for an empty one.
func (c *LinearCorrelator[T]) OutputLen(inputLen int) int {
	_, n := c.state().mode.lags(inputLen, c.state().referenceLen)
	return n
}

// FirstLag returns the lag of dst[0] for an input of some length.
func (c *LinearCorrelator[T]) FirstLag(inputLen int) int {
	first, _ := c.state().mode.lags(inputLen, c.state().referenceLen)
	return first
}

// Execute queues the correlation of src, which may have any length up to maxInput. dst must not overlap it.
func (c *LinearCorrelator[T]) Execute(dst gpudsp.MutView[T], src gpudsp.View[T]) error {
	l := c.state()
	if l.plan == nil {
		return failed("correlate", core.Unset("linear correlator"))
	}
	var call plan.Call
	if src.Len() > l.maxInput {
		call.Refuse(errs.Errorf(gpudsp.ErrLength, "src has %d samples, and may have %d", src.Len(), l.maxInput))
	}
	first, outputs := l.mode.lags(src.Len(), l.referenceLen)
	l.bind(&call, dst.Use(), src.Use(), outputs, src.Len())
	if outputs == 0 {
		return failed("correlate", l.program.Check(c.stream, &call))
	}
	call.Set(l.inputLen, src.Len())
	call.Set(l.firstLag, first)
	return failed("correlate", l.program.Run(c.stream, &call))
}

// Backend returns [cufft.Generated] if generated kernels do the transforms, and else [cufft.Vendor].
func (c *LinearCorrelator[T]) Backend() cufft.Backend { return c.state().backend() }

// On returns the same correlator, queuing its work on another stream. See [Correlator.On].
func (c *LinearCorrelator[T]) On(s *gpudsp.Stream) *LinearCorrelator[T] {
	if c == nil {
		return nil
	}
	return &LinearCorrelator[T]{s, c.linear}
}

// Close waits for the queued work, and releases the correlator.
func (c *LinearCorrelator[T]) Close() error { return failed("close", c.state().plan.Close()) }
