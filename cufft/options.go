package cufft

import (
	"fmt"
	"math"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/op"
)

// Result is a result code of cuFFT. An error that came from cuFFT gives it to
// errors.As, and matches it in errors.Is.
type Result = driver.CufftResult

// Direction is the sign of a transform's exponent.
type Direction int

// The two directions.
const (
	Forward Direction = -1
	Inverse Direction = +1
)

// String returns "forward" or "inverse".
func (d Direction) String() string {
	switch d {
	case Forward:
		return "forward"
	case Inverse:
		return "inverse"
	}
	return fmt.Sprintf("Direction(%d)", int(d))
}

// A Backend is an implementation of the transform.
type Backend int

const (
	// Auto is Generated where that is faster and the batch is large enough to repay compiling it, and
	// Vendor elsewhere or if NVRTC is absent. Where either could be the faster, the first plan times both on
	// about 256 MiB of its own, and the kernel cache keeps a clear answer. On OpenCL and Vulkan Auto is always Generated.
	Auto Backend = iota
	// Vendor is cuFFT on CUDA, and the module's own FFT on the CPU device.
	// OpenCL and Vulkan have none.
	Vendor
	// Generated is kernels written for the plan, with the conversion, the scale and the
	// callbacks inside them. It serves every plan on a GPU, but for CUDA C callbacks on a real
	// transform or at a length with a prime factor above 31. Those, and the CPU device,
	// give errors.ErrUnsupported.
	Generated
)

// String returns the backend's name in lower case.
func (b Backend) String() string {
	if b < Auto || b > Generated {
		return fmt.Sprintf("Backend(%d)", int(b))
	}
	return [...]string{"auto", "vendor", "generated"}[b]
}

// An Option configures a plan.
type Option func(*config)

type config struct {
	backend             Backend
	forward, inverse    float64
	centre              float64
	centred             bool // whether an option set it
	inPlace             bool
	load, store         *Callback
	loadStep, storeStep *step
	workLimit           int
	area                *WorkArea
}

// WithBackend chooses the implementation of a transform. The default is [Auto].
// A converter has only one, and ignores it.
func WithBackend(b Backend) Option { return func(c *config) { c.backend = b } }

// WithScale multiplies the results of each direction by a factor. The default is 1
// for both, as in cuFFT and FFTW. NumPy's is 1 and 1/n. On a GPU any other than 1
// needs NVRTC, as does everything else that cuFFT does not do by itself.
func WithScale(forward, inverse float64) Option {
	return func(c *config) { c.forward, c.inverse = forward, inverse }
}

// WithCentre sets the integer value that counts as zero, in I and in Q. The default
// is 127.5 for uint8, and 0 for signed types. It is for integer input only.
func WithCentre(centre float64) Option { return func(c *config) { c.centre, c.centred = centre, true } }

// WithPadding lets a [RealPlan] run in place. Its real rows are padded to the size of
// its complex ones, 2*(n/2+1) numbers, so RealLen is 2*ComplexLen, and the two views
// may be the same memory through [gpudsp.ReinterpretMut]. Complex plans run in place
// with no option.
func WithPadding() Option { return func(c *config) { c.inPlace = true } }

// WithWorkLimit caps the plan's work area. The batch is split to fit, and if one
// transform needs more, the error is [gpudsp.ErrOutOfMemory].
//
// Without a limit, or with 0, cuFFT may use 2 GiB or half of the free memory, whichever is
// less. Rows that pass between gpudsp's own steps, such as generated kernels, are held to
// 256 MiB, and a higher limit does not raise that. One transform may exceed either default.
func WithWorkLimit(bytes int) Option { return func(c *config) { c.workLimit = bytes } }

// WithWorkArea makes the plan share w, where it would have a work area of its own.
func WithWorkArea(w *WorkArea) Option { return func(c *config) { c.area = w } }

func (c *config) scaleOf(dir Direction) float64 {
	if dir == Forward {
		return c.forward
	}
	return c.inverse
}

// configure applies the options, for a plan whose input has the given format.
func configure(opts []Option, in op.Format, real bool) (config, error) {
	c := config{forward: 1, inverse: 1, centre: in.Middle(), area: new(WorkArea)}
	for _, opt := range opts {
		if opt == nil {
			return c, core.Unset("an option")
		}
		opt(&c)
	}
	switch {
	case c.backend < Auto || c.backend > Generated:
		return c, core.Invalidf("unknown backend %d", int(c.backend))
	case math.IsNaN(0*c.forward + 0*c.inverse + 0*c.centre):
		return c, core.Invalidf("the scales %v and %v and the centre %v must be finite", c.forward, c.inverse, c.centre)
	case c.centred && !in.Integer():
		return c, core.Invalidf("WithCentre is for integer input")
	case c.inPlace && !real:
		return c, core.Invalidf("WithPadding is for real plans")
	case c.workLimit < 0:
		return c, core.Invalidf("the work limit is %d, and must not be negative", c.workLimit)
	case c.load != nil && c.loadStep != nil, c.store != nil && c.storeStep != nil:
		return c, core.Invalidf("a load or a store step is either a callback or an expression, and not both")
	case c.area == nil:
		return c, core.Unset("the work area")
	}
	return c, errs.First(c.load.check(), c.store.check())
}
