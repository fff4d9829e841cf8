package dsp

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/op"
)

// An Option configures an operation. One that does not apply to it is an error.
type Option struct {
	name  string
	apply func(*config)
}

type config struct {
	backend       cufft.Backend
	scale, centre float64
	shift         float64
	hop, average  int
	workLimit     int
}

// WithBackend chooses between generated kernels and the vendor's FFT with small kernels
// around it. On CUDA the default, [cufft.Auto], is the first wherever one kernel is enough, and for
// most batches of 2²¹ samples or more.
func WithBackend(b cufft.Backend) Option {
	return Option{"WithBackend", func(c *config) { c.backend = b }}
}

// WithScale multiplies each input sample by a factor, after the centre is taken off.
// So a power changes by its square.
func WithScale(scale float64) Option { return Option{"WithScale", func(c *config) { c.scale = scale }} }

// WithCentre sets the value that counts as zero in integer samples, in I and in Q. The
// default is 127.5 for uint8, and 0 for signed types. It is for integer samples only.
func WithCentre(centre float64) Option {
	return Option{"WithCentre", func(c *config) { c.centre = centre }}
}

// WithShift makes a [Resampler] shift its input in frequency, by so many cycles a sample, before
// it filters. To bring a signal at frequency f to zero, shift by -f. Divide hertz by the input's
// sample rate: any finite shift is accepted, and whole cycles have no effect.
func WithShift(shift float64) Option { return Option{"WithShift", func(c *config) { c.shift = shift }} }

// WithHop makes a [Correlator]'s input rows start hop samples apart, so that they can
// overlap. The default is their length.
func WithHop(hop int) Option { return Option{"WithHop", func(c *config) { c.hop = hop }} }

// WithWorkLimit caps the bytes of device memory that a [Correlator] works in, beside the
// spectra of its references and the tables of its transforms. Its rows then run in smaller chunks. If the limit is less
// than 32 bytes for each sample of a row, the error is [gpudsp.ErrOutOfMemory]. The
// default, 0, sets no limit.
func WithWorkLimit(bytes int) Option {
	return Option{"WithWorkLimit", func(c *config) { c.workLimit = bytes }}
}

// leastWorkLimit leaves room to align the parts of the smallest work area.
const leastWorkLimit = 4096

// program returns an empty program with the options that every operation takes.
func (c config) program() *op.Program {
	p := &op.Program{Backend: op.Backend(c.backend)}
	if c.workLimit > 0 {
		p.WorkLimit = max(c.workLimit, leastWorkLimit)
	}
	return p
}

// checkWorkLimit checks that a row of n samples fits.
func (c config) checkWorkLimit(n int) error {
	if need := 32 * n; c.workLimit != 0 && c.workLimit < need {
		return errs.Errorf(gpudsp.ErrOutOfMemory, "the work limit is %d bytes, and one row needs %d", c.workLimit, need)
	}
	return nil
}

// WithAverage makes each row of a [Spectrogram] the mean of this many frames. The
// default is 1. Past 256, each row is launched as a [PSD] of its own.
func WithAverage(frames int) Option {
	return Option{"WithAverage", func(c *config) { c.average = frames }}
}

// configure applies opts to the defaults in c. Every operation takes a backend and a
// scale, and also names the others that this one takes.
func configure(c config, opts []Option, also ...string) (config, error) {
	c.scale, c.average = 1, 1
	for _, opt := range opts {
		if opt.apply == nil {
			return c, core.Unset("an option")
		}
		if opt.name != "WithBackend" && opt.name != "WithScale" && !slices.Contains(also, opt.name) {
			return c, core.Invalidf("%s does not apply here", opt.name)
		}
		opt.apply(&c)
	}
	switch {
	case c.backend < cufft.Auto || c.backend > cufft.Generated:
		return c, core.Invalidf("unknown backend %d", int(c.backend))
	case c.workLimit < 0:
		return c, core.Invalidf("the work limit is %d, and must not be negative", c.workLimit)
	case math.IsNaN(0*c.scale + 0*float64(float32(c.centre))):
		return c, core.Invalidf("the scale %v and the centre %v must be finite", c.scale, c.centre)
	case math.IsNaN(0 * c.shift):
		return c, core.Invalidf("the shift is %v, and must be finite", c.shift)
	}
	return c, nil
}

// configureFor is configure for an operation on samples of some format.
func configureFor(f op.Format, opts []Option, also ...string) (config, error) {
	if f.Integer() {
		also = append(also, "WithCentre")
	}
	return configure(config{centre: f.Middle()}, opts, also...)
}
