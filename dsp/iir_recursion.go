package dsp

import (
	"math/big"
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
)

// fan is the number of samples in a run, and of a level's items in one of the next level.
const fan = 32

// A matrix's entry below 2^negligible counts as zero. Adding big.Floats takes time and memory in proportion to
// the difference of their exponents, which for decaying poles would double with each squaring.
const negligible = -4096

// A recursion is the program of an IIR filter, which works on all its samples at once. The filter is linear. So
// the state after some samples is what they would leave by themselves, plus a matrix times the state before them.
//
// The items of level 0 are runs of samples, and those of each later level are runs of items. Going up,
// it finds the state that each item leaves by itself. Going down, it replaces that with the true state before
// the item. Then each run is filtered from its own true state. The last run may be short, and is no item.
type recursion struct {
	*block
	sections, parts int
	// factors has five for each section, and then the matrix of each level. states has a row for each
	// number of a state, with a column for each item of each level.
	factors, states *expr.Buffer
	levels, items   int
}

// A level is where some items are, and how many a call has.
type level struct{ start, matrix, count expr.Expr }

func defineRecursion(p *op.Program, b *block, format op.Format, sections int) *recursion {
	doubles := op.FormatOf[float64]()
	b.dst, b.src, b.samples = p.Output("dst", format), p.Input("src", format), p.Scalar("samples", expr.Int64)
	b.history, b.next = p.Input("history", doubles), p.Output("next", doubles)
	r := &recursion{block: b, sections: sections, parts: format.Size() / 4, factors: p.Input("factors", doubles), states: p.Output("states", doubles)}

	// The settings let levels, and filters of every length, share their kernels.
	var starts []int
	for most := (b.maxInput - 1) / fan; most > 0 || starts == nil; most /= fan {
		starts, r.items = append(starts, r.items), r.items+(most/fan+1)*fan
	}
	r.levels = len(starts)
	levelOf := func(number int, name string) level {
		span := 1
		for range number + 1 {
			span *= fan
		}
		return level{
			expr.IntSetting(name+"_start", expr.Int64, starts[min(number, r.levels-1)]),
			expr.IntSetting(name+"_matrix", expr.Int64, 5*sections+number*4*sections*sections),
			b.samples.Plus(-1).Div(expr.IntSetting(name+"_span", expr.Int64, span)),
		}
	}
	items, runs := expr.IntSetting("items", expr.Int64, r.items), levelOf(0, "runs")
	place := func(l level, item expr.Expr, i int) expr.Expr { return item.Add(l.start.Add(items.Times(i))) }
	load := func(l level, item expr.Expr) []expr.Expr {
		return r.state(func(i int) expr.Expr { return r.states.At(place(l, item, i)) })
	}
	store := func(loop *op.Loop, l level, item expr.Expr, state []expr.Expr) {
		for i, e := range state {
			loop.Do(op.Store(r.states, place(l, item, i), e))
		}
	}
	member := func(of, k expr.Expr) expr.Expr { return of.Times(fan).Add(k.To(expr.Int64)) }
	rest := r.state(func(int) expr.Expr { return expr.Float(0).To(expr.Float64) })

	loop := p.Each("iir_runs", runs.count)
	store(loop, runs, loop.Column, expr.Iterate(expr.Int(fan), 4, rest, func(k expr.Expr, state []expr.Expr) []expr.Expr {
		_, next := r.step(member(loop.Column, k), state)
		return next
	}))
	for number := 1; number < r.levels; number++ {
		below, above := levelOf(number-1, "below"), levelOf(number, "above")
		loop = p.Each("iir_up", above.count)
		store(loop, above, loop.Column, expr.Iterate(expr.Int(fan), 1, rest, func(k expr.Expr, state []expr.Expr) []expr.Expr {
			return r.across(below, state, load(below, member(loop.Column, k)))
		}))
	}
	for number := r.levels; number > 0; number-- {
		below, above := levelOf(number-1, "below"), levelOf(number, "above")
		loop = p.Each("iir_down", above.count.Plus(1))
		before := load(above, loop.Column)
		if number == r.levels {
			before = r.state(func(i int) expr.Expr { return b.history.At(expr.Int(i)) })
		}
		// Past the call's items this reads what an earlier call left, which reaches only states that are not used.
		loop.Scan(below.count.Plus(1).Min(expr.Int(fan)).To(expr.Int32), before, func(k expr.Expr, state []expr.Expr) []expr.Expr {
			store(loop, below, member(loop.Column, k), state)
			return r.across(below, state, load(below, member(loop.Column, k)))
		})
	}
	filter := func(run, count expr.Expr, keep bool) {
		loop.Scan(count.To(expr.Int32), load(runs, run), func(k expr.Expr, state []expr.Expr) []expr.Expr {
			y, next := r.step(member(run, k), state)
			loop.Do(op.Store(b.dst, member(run, k), y...))
			for i := 0; i < len(next) && keep; i++ {
				loop.Do(op.Store(b.next, expr.Int(i), next[i]))
			}
			return next
		})
	}
	loop = p.Each("iir", runs.count)
	filter(loop.Column, expr.Int(fan), false)
	loop = p.Each("iir_last", expr.Index(expr.Int(1)))
	filter(runs.count, b.samples.Sub(runs.count.Times(fan)), true)
	p.Passes = []op.Pass{&op.Cascade{
		Dst: b.dst, Src: b.src, Len: b.samples, Factors: r.factors, Sections: sections, History: b.history, Next: b.next, Passes: p.Passes,
	}}
	return r
}

// stateLen returns the numbers in a state: two for each section, for each part of a sample in turn.
func (r *recursion) stateLen() int { return 2 * r.sections * r.parts }

func (r *recursion) state(number func(i int) expr.Expr) (state []expr.Expr) {
	for i := range r.stateLen() {
		state = append(state, number(i))
	}
	return state
}

// step filters sample i, in transposed direct form II.
func (r *recursion) step(i expr.Expr, state []expr.Expr) (outputs, next []expr.Expr) {
	var factors []expr.Expr
	for j := range 5 * r.sections {
		factors = append(factors, r.factors.At(expr.Int(j)))
	}
	for _, x := range op.Parts(r.src, op.Number(r.src, expr.True, i)) {
		x = x.To(expr.Float64)
		for f := range slices.Chunk(factors, 5) {
			y := x.MulAdd(f[0], state[0])
			next = append(next, y.MulAdd(f[3], x.MulAdd(f[1], state[1])), y.MulAdd(f[4], x.Mul(f[2])))
			x, state = y, state[2:]
		}
		outputs = append(outputs, x.To(expr.Float32))
	}
	return outputs, next
}

// across returns the state after an item, from the state before it and what it leaves by itself.
func (r *recursion) across(l level, before, own []expr.Expr) []expr.Expr {
	n := 2 * r.sections
	for row := range n {
		for column := range (row | 1) + 1 { // no section feeds an earlier one
			factor := r.factors.At(l.matrix.Plus(row*n + column))
			for part := 0; part < len(own); part += n {
				own[part+row] = before[part+column].MulAdd(factor, own[part+row])
			}
		}
	}
	return own
}

// factorsOf returns what the buffer of factors holds. Poles that lie close together make a matrix's powers
// lose many digits, so they are worked out with plenty.
func (r *recursion) factorsOf(sections []Section) (factors []float64) {
	for _, s := range sections {
		factors = append(factors, s.B0, s.B1, s.B2, -s.A1, -s.A2)
	}
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(256) }
	n := 2 * len(sections)
	dot := func(term func(k int) (a, b *big.Float)) *big.Float {
		sum := number(0)
		for k := range n {
			sum.Add(sum, number(0).Mul(term(k)))
		}
		if sum.MantExp(nil) < negligible {
			return number(0)
		}
		return sum
	}
	// A step with no input, from each state that has a single 1.
	matrix := make([]*big.Float, n*n)
	for column := range n {
		x := number(0)
		state := func(i int) *big.Float { return number(map[bool]float64{true: 1}[i == column]) }
		mulAdd := func(a *big.Float, f float64, c *big.Float) *big.Float { return c.Add(c, number(0).Mul(a, number(f))) }
		for i, s := range sections {
			y := mulAdd(x, s.B0, state(2*i))
			matrix[2*i*n+column], matrix[(2*i+1)*n+column] = mulAdd(y, -s.A1, mulAdd(x, s.B1, state(2*i+1))), mulAdd(y, -s.A2, mulAdd(x, s.B2, number(0)))
			x = y
		}
	}
	for range r.levels {
		for power := 1; power < fan; power *= 2 {
			square := make([]*big.Float, n*n)
			for i := range square {
				square[i] = dot(func(k int) (a, b *big.Float) { return matrix[i/n*n+k], matrix[k*n+i%n] })
			}
			matrix = square
		}
		for _, entry := range matrix {
			rounded, _ := entry.Float64()
			factors = append(factors, rounded)
		}
	}
	return factors
}
