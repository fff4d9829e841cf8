package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
)

// An Op is an operation that can be measured.
type Op string

// The operations.
const (
	FFT       Op = "fft"       // forward, complex64, out of place
	Correlate Op = "correlate" // circular, of each row with one reference
	PSD       Op = "psd"       // the mean power spectrum of int8 IQ frames that do not overlap
)

var allOps = []Op{FFT, Correlate, PSD}

// ParseOp returns the operation of a name.
func ParseOp(name string) (Op, error) {
	if op := Op(strings.ToLower(name)); slices.Contains(allOps, op) {
		return op, nil
	}
	return "", fmt.Errorf("%q is not one of fft, correlate and psd", name)
}

// A plan is a job that is ready to run on a device.
type plan struct {
	io.Closer
	backend cufft.Backend
	run     func(*operands) error
}

// newPlan plans a job with default options, or with the Vendor back end.
func newPlan(s *gpudsp.Stream, j job, vendor bool) (plan, error) {
	var (
		fftOptions []cufft.Option
		dspOptions []dsp.Option
	)
	if vendor {
		fftOptions = append(fftOptions, cufft.WithBackend(cufft.Vendor))
		dspOptions = append(dspOptions, dsp.WithBackend(cufft.Vendor))
	}
	switch j.op {
	case Correlate:
		p, err := dsp.NewCorrelator(s, reference(j.n), j.batch, dspOptions...)
		if err != nil {
			return plan{}, err
		}
		return plan{p, p.Backend(), func(o *operands) error { return p.Execute(o.dst, o.src) }}, nil
	case PSD:
		p, err := dsp.NewPSD[[2]int8](s, dsp.Hann(j.n), j.n, j.batch, dspOptions...)
		if err != nil {
			return plan{}, err
		}
		return plan{p, p.Backend(), func(o *operands) error { return p.Execute(o.power, o.frames) }}, nil
	default:
		p, err := cufft.NewC2CBatch(s, j.n, j.batch, fftOptions...)
		if err != nil {
			return plan{}, err
		}
		return plan{p, p.Backend(), func(o *operands) error { return p.Forward(o.dst, o.src) }}, nil
	}
}
