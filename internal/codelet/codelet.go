// Package codelet derives butterflies: the straight-line arithmetic of short DFTs. Each starts as
// an expression graph (butterfly.go), which is simplified to fused multiply-adds (simplify.go).
package codelet

import (
	"sync"

	"github.com/gpudsp/gpudsp/internal/expr"
)

// MaxRadix keeps a butterfly within the 255 registers of a GPU's thread.
const MaxRadix = 66

// A Codelet is a butterfly that is ready to be written out.
type Codelet struct{ program program }

// New returns the DFT of a radix, with the given sign of its exponent. nested trades a third
// of the arithmetic of radix 19 and 31 for registers.
func New(radix, sign int, nested bool) Codelet {
	b := butterfly{radix, sign, nested}
	c, ok := known.Load(b)
	if !ok {
		c = Codelet{simplify(b.graph())}
		known.Store(b, c)
	}
	return c.(Codelet)
}

// known has the codelets that New has made, by their butterflies.
var known sync.Map

// NewReal is New for real samples. With a sign of -1 it takes the real parts of its inputs, and gives
// the bins up to radix/2. With +1 it takes those bins, as if the rest were zero, and gives real parts.
func NewReal(radix, sign int, nested bool) Codelet {
	return Codelet{simplify(butterfly{radix, sign, nested}.realGraph())}
}

// Inputs returns how many complex numbers it takes.
func (c Codelet) Inputs() int { return c.program.inputs / 2 }

// Instructions returns the number of its steps.
func (c Codelet) Instructions() int { return len(c.program.steps) }

// Apply goes through the steps, and passes each to let, which returns what stands for its result.
// It hands each bin to emit as soon as that is ready, which frees its registers early.
func (c Codelet) Apply(x []expr.Complex, let func(expr.Expr) expr.Expr, emit func(k int, z expr.Complex)) {
	p := c.program
	var registers []expr.Expr
	for _, z := range x {
		registers = append(registers, z.Re, z.Im)
	}
	readyAfter := map[int][]int{}
	for k := range len(p.outputs) / 2 {
		last := max(p.outputs[2*k].register, p.outputs[2*k+1].register)
		readyAfter[last] = append(readyAfter[last], k)
	}
	for r := range p.inputs + len(p.steps) {
		if r >= p.inputs {
			registers = append(registers, let(p.steps[r-p.inputs].of(registers)))
		}
		for _, k := range readyAfter[r] {
			emit(k, expr.Complex{Re: p.outputs[2*k].of(registers), Im: p.outputs[2*k+1].of(registers)})
		}
	}
}

func (s step) of(registers []expr.Expr) expr.Expr {
	switch s.factor {
	case 1:
		return registers[s.a].Add(registers[s.b])
	case -1:
		return registers[s.a].Sub(registers[s.b])
	}
	return expr.Float(s.factor).MulAdd(registers[s.b], registers[s.a])
}

func (t term) of(registers []expr.Expr) expr.Expr {
	switch t.factor {
	case 0:
		return expr.Float(0).To(registers[t.register].Type)
	case 1:
		return registers[t.register]
	case -1:
		return registers[t.register].Neg()
	}
	return expr.Float(t.factor).Mul(registers[t.register])
}
