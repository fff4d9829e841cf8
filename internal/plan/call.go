package plan

import (
	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
)

// MaxBound is the most buffers that a caller binds.
const MaxBound = 7

// A Call is the arguments of one run of a program. A scalar that is not set is zero. A buffer may be
// left out if the call does not touch it. The zero value has none, and can live on the stack.
type Call struct {
	uses    [1 + MaxBound + 1]core.Use // between the plan's and the work area's
	slots   [MaxBound]uint8
	bound   int
	odd     uint
	scalars [op.MaxScalars]uint64
	err     error // the first that an argument gave
}

func (c *Call) shape() shape { return shape{[op.MaxCounts]uint64(c.scalars[:]), c.odd} }

// fill sets the arguments of the operation that the call has become.
func (c *Call) fill(a *device.Args, l core.Lease) {
	for i, slot := range c.slots[:c.bound] {
		a.Buffers[slot] = l.Mem(1 + i)
	}
	a.Scalars, a.Odd = c.scalars, c.odd
}

// Bind gives a buffer its memory, which for an output must be a MutView's.
func (c *Call) Bind(b *expr.Buffer, use gpudsp.Use) {
	u := core.Use(use)
	if b.Writable && u.Mode() != core.Write && u.Size() > 0 {
		c.Refuse(core.Invalidf("%s is written, and its view is only for reading", b.Name))
	}
	c.uses[1+c.bound], c.slots[c.bound] = u, uint8(b.Slot)
	if c.bound++; !b.Pair && !u.Aligned(2*b.Type.Size()) {
		c.odd |= 1 << b.Slot
	}
}

// BindExactly is Bind for a user's view, which must have n elements. name is its argument's.
func (c *Call) BindExactly(b *expr.Buffer, use gpudsp.Use, name string, n int) {
	if size := core.Use(use).Size(); size != n*b.ElementSize() && c.err == nil {
		c.err = errors.WithStack(&gpudsp.LengthError{Arg: name, Got: size / b.ElementSize(), Need: n})
	}
	c.Bind(b, use)
}

// BindPart is Bind for n elements of a view, from lo on.
func (c *Call) BindPart(b *expr.Buffer, use gpudsp.Use, lo, n int) {
	u, size := core.Use(use), b.ElementSize()
	if have := u.Size() / size; lo >= 0 && n >= 0 && n <= have-lo {
		u = u.Slice(lo*size, (lo+n)*size)
	} else if c.err == nil {
		c.err = errs.Errorf(gpudsp.ErrLength, "%d elements from %d on are not some of the %d of %s", n, lo, have, b.Name)
	}
	c.Bind(b, gpudsp.Use(u))
}

// Refuse records a reason not to run the call, unless it is nil or there is one already.
func (c *Call) Refuse(err error) { c.err = errs.First(c.err, err) }

// RefuseOverlap refuses a call whose dst and src overlap. With inPlace they may start together.
func (c *Call) RefuseOverlap(dst, src gpudsp.Use, inPlace bool) {
	if to, from := core.Use(dst), core.Use(src); to.Overlaps(from) && (!inPlace || !to.SameStart(from)) {
		c.Refuse(errs.Errorf(gpudsp.ErrOverlap, "dst overlaps src"))
	}
}

// Set gives an integer scalar its value.
func (c *Call) Set(scalar expr.Expr, n int) { c.scalars[scalar.Int] = uint64(n) }

// SetWord is Set for a Uint64.
func (c *Call) SetWord(scalar expr.Expr, word uint64) { c.scalars[scalar.Int] = word }

// SetFloat is Set for a float.
func (c *Call) SetFloat(scalar expr.Expr, x float64) {
	c.scalars[scalar.Int] = expr.FloatBits(scalar.Type, x)
}
