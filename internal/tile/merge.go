package tile

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/simd"
)

// A total is a value merged over a row so far.
type total struct {
	sum float64
	max uint64
}

// merge adds the steps that merge a tile into a row's totals, from number first on.
func (c *compiler) merge(e op.Effect, first int) {
	if power := c.plainPeak(e); power != nil {
		powers := c.inEachLane(c.value(power, false))
		if _, position := op.SignedPeakParts(e.Values[0]); position != nil {
			start := c.value(position, true)
			c.add(instruction{step: signedPeakInto(first, powers, start), uses: []*register{powers, start}}, eachTile)
		} else {
			c.add(instruction{step: peakInto(first, powers), uses: []*register{powers}}, eachTile)
		}
		return
	}
	if load := c.weightsOf(e); load != nil {
		c.correlate(e, load, first)
		return
	}
	for i := range e.Values {
		terms := c.inEachLane(c.value(e.Term(i), false))
		s := byType(e.Values[i].Type, sumInto[float32], sumInto[float64], nil, maxInto)(first+i, terms)
		c.add(instruction{step: s, uses: []*register{terms}}, eachTile)
	}
}

// weightsOf returns the load of an effect that sums [expr.Complex.Scale] by neighbouring Int8s or Float32s
// straight from memory. For any other effect it is nil.
func (c *compiler) weightsOf(e op.Effect) expr.Expr {
	if e.Kind != op.StoreSums || !e.When.Is(1) || len(e.Values) != 2 {
		return nil
	}
	re, im := e.Values[0], e.Values[1]
	if re.Op != expr.Mul || im.Op != expr.Mul || re.Type != expr.Float32 || re.Args[1] != im.Args[1] {
		return nil
	}
	load := unconverted(re.Args[1])
	if load.Op != expr.Load || load.Pair || load.Type != expr.Int8 && load.Type != expr.Float32 || !load.Args[1].Is(1) {
		return nil
	}
	if stride, linear := c.stride(load.Args[0]); !linear || stride != 1 {
		return nil
	}
	return load
}

// correlate adds one step for such an effect.
func (c *compiler) correlate(e op.Effect, load expr.Expr, first int) {
	re, im := c.inEachLane(c.value(e.Values[0].Args[0], false)), c.inEachLane(c.value(e.Values[1].Args[0], false))
	a, newStep := c.access(load.Buffer, load.Args[0], load.Args[1]), correlateInto[float32]
	if load.Type == expr.Int8 {
		newStep = correlateInto[int8]
	}
	c.add(instruction{uses: append(a.uses(), re, im), reads: a.buffer, step: newStep(first, re, im, a)}, eachTile)
}

func correlateInto[W int8 | float32](total int, re, im *register, a *access) step {
	set := simd.Best[float32]()
	return func(f *Frame) {
		weights := raw.Elements[W](f.Buffers[a.buffer.Slot])[a.first(f):]
		sumRe, sumIm := simd.Correlate(set, view[float32](f, re), view[float32](f, im), weights, raw.Elements[float32](f.spare))
		f.totals[total].sum += sumRe
		f.totals[total+1].sum += sumIm
	}
}

func sumInto[T simd.Float](total int, terms *register) step {
	set := simd.Best[T]()
	return func(f *Frame) { f.totals[total].sum += set.Sum(view[T](f, terms), raw.Elements[T](f.spare)) }
}

func maxInto(total int, terms *register) step {
	return func(f *Frame) { f.totals[total].max = max(f.totals[total].max, slices.Max(view[uint64](f, terms))) }
}

// plainPeak returns the power of an effect that finds the strongest of all its row's columns, or else nil.
func (c *compiler) plainPeak(e op.Effect) expr.Expr {
	if value, position := op.SignedPeakParts(e.Values[0]); value != nil && e.OfRow() && e.When.Is(1) {
		if stride, linear := c.stride(position); linear && stride == 1 {
			return value
		}
	}
	power, position := op.PeakParts(e.Values[0])
	if e.Kind != op.MaxesRow || power == nil || unconverted(position) != c.loop.Column || !e.When.Is(1) {
		return nil
	}
	return power
}

// peakInto makes one key for a tile.
func peakInto(total int, powers *register) step {
	set := simd.Best[float32]()
	return func(f *Frame) {
		x := view[float32](f, powers)
		at := simd.ArgMax(set, x, raw.Elements[float32](f.spare))
		f.totals[total].max = max(f.totals[total].max, uint64(math.Float32bits(x[at]))<<32|uint64(^uint32(f.column+at)))
	}
}

// signedPeakInto is peakInto for values of either sign. start has the position of the row's first column.
func signedPeakInto(total int, values, start *register) step {
	set := simd.Best[float32]()
	return func(f *Frame) {
		x := view[float32](f, values)
		at := simd.ArgMax(set, x, raw.Elements[float32](f.spare))
		key := uint64(op.Rank(x[at]))<<32 | uint64(^uint32(int(*f.word(start))+f.column+at))
		f.totals[total].max = max(f.totals[total].max, key)
	}
}

// storeTotals adds the step that ends a row for an effect whose totals start at number first.
func (c *compiler) storeTotals(e op.Effect, first int) {
	index := c.value(e.Index, false)
	c.add(instruction{uses: []*register{index}, step: func(f *Frame) {
		memory := f.Buffers[e.Buffer.Slot]
		for part, t := range f.totals[first:][:len(e.Values)] {
			switch at := int(*f.word(index))*len(e.Values) + part; {
			case e.Kind == op.MaxesRow:
				raw.Elements[uint64](memory)[at] = max(raw.Elements[uint64](memory)[at], t.max)
			case e.Kind == op.StoreMaxes:
				raw.Elements[uint64](memory)[at] = t.max
			case e.Kind == op.AddsRow:
				raw.Elements[float64](memory)[at] += t.sum
			case e.Buffer.Type == expr.Float32:
				raw.Elements[float32](memory)[at] = float32(t.sum)
			default:
				raw.Elements[float64](memory)[at] = t.sum
			}
		}
	}}, eachRow)
}
