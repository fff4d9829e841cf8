package dsp

import (
	"math"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// maxLen bounds a transform, so that a place in one fits the kernels' ints.
const maxLen = 1 << 30

// An operation is what every type of this package has.
type operation struct {
	plan      *plan.Plan // nil if it is unset
	generated bool
	n, hop    int // the length of a transform, and the samples from one's input to the next
}

// finish prepares a routine for some call, and ends the making of the plan.
func (o *operation) finish(m *plan.Maker, r *plan.Routine, c *plan.Call) (err error) {
	m.Prepare(r, c)
	o.plan, err = m.Finish()
	o.generated = err == nil && r.Generated()
	return err
}

func (o *operation) backend() cufft.Backend {
	if o.generated {
		return cufft.Generated
	}
	return cufft.Vendor
}

// rowsOf returns where the inputs of some transforms lie.
func (o *operation) rowsOf(rows int) layout.Array {
	return layout.Array{{N: rows, Stride: o.hop}, {N: o.n, Stride: 1}}
}

// inputLen returns the samples that they take.
func (o *operation) inputLen(rows int) int { return max(0, (rows-1)*o.hop+o.n) }

// checkRows checks the argument, with the given name, that selects part of a batch.
func checkRows(name string, rows, batch int) error {
	if rows < 1 || rows > batch {
		return errs.Errorf(gpudsp.ErrLength, "%s is %d, and must be 1 to %d", name, rows, batch)
	}
	return nil
}

// checkLength checks the length of a transform.
func checkLength(what string, n int) error {
	if n < 1 || n > maxLen {
		return errs.Errorf(gpudsp.ErrLength, "%s has %d samples, and must have 1 to %d", what, n, maxLen)
	}
	return nil
}

// A count is a number that has to be at least 1.
type count struct {
	name  string
	value int
}

// checkCounts also checks that an array of as many elements as their product could exist.
func checkCounts(counts ...count) error {
	var axes layout.Array
	for _, c := range counts {
		if c.value < 1 {
			return errs.Errorf(gpudsp.ErrLength, "%s is %d, and must be at least 1", c.name, c.value)
		}
		axes = append(axes, layout.Axis{N: c.value, Stride: 1})
	}
	if product, ok := axes.Count(); !ok || product > math.MaxInt/32 {
		return errs.Errorf(gpudsp.ErrLength, "the input or output is too large: its size in bytes overflows an int")
	}
	return nil
}

func failed(operation string, err error) error { return errs.Failed("dsp", operation, err) }
