package cufft

import (
	stderrors "errors"
	"fmt"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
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
	// Auto picks the fastest one that can serve the layout.
	Auto Backend = iota
	// Vendor is cuFFT on a GPU, and gonum on the CPU device.
	Vendor
	// Generated is a kernel written for the layout. Where there is none,
	// planning gives errors.ErrUnsupported.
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
	backend Backend
}

// WithBackend chooses the implementation. The default is [Auto].
func WithBackend(b Backend) Option { return func(c *config) { c.backend = b } }

func configure(opts []Option) (config, error) {
	var c config
	for _, opt := range opts {
		if opt == nil {
			return c, core.Unset("an option")
		}
		opt(&c)
	}
	switch c.backend {
	case Auto, Vendor:
		return c, nil
	case Generated:
		return c, errs.Errorf(stderrors.ErrUnsupported, "no generated kernel serves this layout")
	}
	return c, core.Invalidf("unknown backend %d", int(c.backend))
}
