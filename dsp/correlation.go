package dsp

import (
	"github.com/gpudsp/gpudsp/internal/correlate"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A result is what a correlation stores.
type result int

const (
	lags result = iota
	powers
	peaks
	results // their number
)

// defineCorrelation defines what a [Correlator] computes.
func defineCorrelation(m *plan.Maker, cfg config, r result, rows layout.Array, references int) (c correlate.Correlation) {
	p, outputs := cfg.program(), layout.Pack(rows[0].N*references, rows[1].N)
	var dst op.Array
	if r == peaks {
		c.Dst = p.Output("dst", op.FormatOf[uint64]())
		p.Clear(c.Dst, expr.Int(1))
	} else {
		dst = p.OutputArray("dst", [...]op.Format{lags: op.FormatOf[complex64](), powers: op.FormatOf[float32]()}[r], outputs)
		c.Dst = dst.Planes[0]
	}
	switch pipe := c.Start(p, p.InputArray("src", op.FormatOf[complex64](), rows).AnyDist(), references); r {
	case lags:
		pipe.Store(dst)
	case powers:
		pipe.Then(op.Power).Store(dst)
	case peaks:
		pipe.Then(op.Power).Peak(c.Dst)
	}
	c.Routine = m.Define(p)
	return c
}
