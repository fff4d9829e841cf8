// Package op says what an operation computes, once for every device. It does not say how.
//
// A [Program] has buffers and scalars, which each call provides, and passes that run in order.
// A pass is a [Loop], which does something at each element of some rows; a [Pipeline], which
// takes rows through maps and Fourier transforms; or a [Clear]. The two filters of a [Signal], a
// [Baseband] and a [Cascade] are defined by those. Their arithmetic is written in package expr. Package plan runs programs, and
// docs/architecture.md has an example.
package op

import (
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// The slots of a call. Package route takes a few of the buffers and scalars for itself.
const (
	MaxBuffers = 11
	MaxScalars = 12
	// MaxCounts is how many of the scalars, the first, are kept for counts.
	MaxCounts = 2
)

// Backend says what does a program's transforms. Its values are those of cufft.Backend.
type Backend int

// The backends.
const (
	Auto      Backend = iota
	Vendor            // the device's FFT library, between loops
	Generated         // kernels that are written for the pipeline
)

// A Program is one operation on a stream. Its zero value is empty.
type Program struct {
	Passes  []Pass
	Backend Backend
	// WorkLimit caps the bytes of the work area. Zero leaves that to the device.
	WorkLimit int

	buffers, scalars, counts int
}

// A Pass is a [*Loop], a [*Pipeline], a [*Polyphase], a [*FilterBank], a [*Baseband], a [*Cascade] or a [Clear].
type Pass interface{ pass() }

func (*Loop) pass()       {}
func (*Pipeline) pass()   {}
func (*Polyphase) pass()  {}
func (*FilterBank) pass() {}
func (*Baseband) pass()   {}
func (*Cascade) pass()    {}
func (Clear) pass()       {}

// Clear sets a buffer to zero, in the calls where When is not zero.
type Clear struct {
	Buffer *expr.Buffer
	When   expr.Expr
}

// Clear adds a [Clear].
func (p *Program) Clear(buffer *expr.Buffer, when expr.Expr) {
	p.Passes = append(p.Passes, Clear{buffer, when})
}

// Input declares a buffer that is only read.
func (p *Program) Input(name string, f Format) *expr.Buffer {
	return &expr.Buffer{Name: name, Type: f.Scalar, Pair: f.Form == Interleaved, Slot: take(&p.buffers, MaxBuffers)}
}

// Output declares a buffer that may be read and written.
func (p *Program) Output(name string, f Format) *expr.Buffer {
	b := p.Input(name, f)
	b.Writable = true
	return b
}

// InputArray declares the buffers of an array that is only read.
func (p *Program) InputArray(name string, f Format, axes layout.Array) Array {
	return newArray(p.Input, name, f, axes)
}

// OutputArray declares the buffers of an array that may be read and written.
func (p *Program) OutputArray(name string, f Format, axes layout.Array) Array {
	return newArray(p.Output, name, f, axes)
}

// Scalar declares a number that each call sets.
func (p *Program) Scalar(name string, t expr.Type) expr.Expr {
	return expr.NewScalar(name, t, MaxCounts+take(&p.scalars, MaxScalars-MaxCounts))
}

// Count declares a scalar that a pipeline's number of rows may depend on. A device prepares
// anew when a call changes one.
func (p *Program) Count(name string, t expr.Type) expr.Expr {
	return expr.NewScalar(name, t, take(&p.counts, MaxCounts))
}

func take(used *int, slots int) int {
	if *used == slots {
		panic("op: a program has too many arguments")
	}
	*used++
	return *used - 1
}
