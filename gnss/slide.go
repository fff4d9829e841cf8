package gnss

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
)

const (
	leastSliding = 4 // periods in an interval, below which sliding saves nothing
	slideClasses = 4 // of Dopplers in a group of threads, each for a warp of lags
)

// slides reports whether each interval's sum can be had from that of the edge before.
func (t timing) slides() bool {
	return t.secondary == nil && !t.pilot() && t.coherent >= leastSliding && t.components == 1
}

// defineSliding defines the sums where there is no secondary code. It slides an interval of K periods
// along, so that each edge costs one step:
//
//	sum[m] = turn × sum[m-1] + x[m] - turn^K × x[m-K]
//
// An element has one lag and all the Dopplers of a class, which share turn^K.
func (s *summer) defineSliding(p *op.Program) {
	l := p.Loop("sum", s.coarse.Mul(s.codes).Mul(s.classes), s.lags)
	col, class, zero := s.column(l.Row.Div(s.classes), l.Column), l.Row.Rem(s.classes), expr.Float(0).To(expr.Float32)
	leave, turns := s.turns.At(s.fine.Add(class)).Parts().Neg(), make([]expr.Complex, s.group)
	for g := range turns {
		turns[g] = s.turns.At(class.Add(s.classes.Times(g))).Parts()
	}
	// A state has the parts of each Doppler's sum, and then the power of each of its edges.
	step := func(state []expr.Expr, g int, change expr.Complex) expr.Complex {
		sum := expr.Complex{Re: state[2*g], Im: state[2*g+1]}.MulAdd(turns[g], change)
		state[2*g], state[2*g+1] = sum.Re, sum.Im
		return sum
	}
	state := expr.Iterate(expr.Int(s.coherent-1), 1, slices.Repeat([]expr.Expr{zero}, 2*s.group), func(m expr.Expr, state []expr.Expr) []expr.Expr {
		x := s.correlation(col, 0, m)
		for g := range turns {
			step(state, g, x)
		}
		return state
	})
	state = expr.Iterate(s.sums, 1, append(state, slices.Repeat([]expr.Expr{zero}, s.group*s.stride)...), func(j expr.Expr, state []expr.Expr) []expr.Expr {
		for e := range s.stride {
			old := j.Times(s.stride).Plus(e - 1)
			leaving := s.correlations.AtIf(old.Below(0).Not(), wide(old).Mul(col.pitch).Add(col.start)).Parts()
			change := leave.MulAdd(leaving, s.correlation(col, 0, old.Plus(s.coherent)))
			for g := range turns {
				power := &state[2*s.group+e*s.group+g]
				*power = (*power).Accumulate(step(state, g, change).Power())
			}
		}
		return state
	})
	for g := range turns {
		c := emptyCell()
		for e := range s.stride {
			c = c.add(state[2*s.group+e*s.group+g])
		}
		l.Do(s.report(col, class.Add(s.classes.Times(g)), c)...)
	}
	l.Schedule = s.slide
}

// slide is that loop, scheduled by hand for a GPU. A group of threads keeps three tiles in shared
// memory, each a stride of its lags, and fetches the next while it works on two.
// Tile j has the last periods of the edges' intervals number j, from j = -1 on.
func (s *summer) slide(t kir.Target) *kir.Kernel {
	b := kir.New(t, "slide", kir.Warp*slideClasses)
	lagTiles, classTiles := s.lags.Over(kir.Warp), s.classes.CeilOver(slideClasses)
	within := func(number, n expr.Expr) (outer, inner expr.Expr) {
		return b.Let("outer", number.Div(n.To(expr.Uint32))), b.Let("inner", number.Rem(n.To(expr.Uint32)).To(expr.Int32))
	}
	rest, lagTile := within(kir.Group, lagTiles)
	pair, classTile := within(rest, classTiles)
	warp, lane := within(kir.Thread, expr.Int(kir.Warp))
	col := s.column(pair.To(expr.Int32), b.Let("lag", lagTile.Times(kir.Warp).Add(lane)))
	wanted := b.Let("wanted", classTile.Times(slideClasses).Add(warp.To(expr.Int32)))
	class := b.Let("class", wanted.Min(s.classes.Plus(-1)))

	tiles := s.newTiles(b, col, warp.To(expr.Int32), lane)
	powers := s.slideAlong(b, tiles, class)
	var effects []op.Effect
	for g, edges := range powers {
		c := emptyCell()
		for _, power := range edges {
			c = c.add(power)
		}
		for _, e := range s.report(col, class.Add(s.classes.Times(g)), cell(b.LetAll("cell", c[:]...))) {
			effects = append(effects, e.If(wanted.Equal(class)))
		}
	}
	lower.Perform(b, effects...)

	k, groups := b.Finish(), wide(s.coarse).Mul(wide(s.codes)).Mul(wide(classTiles)).Mul(wide(lagTiles))
	k.MinGroups, k.Groups = 3, func(scalars []uint64, _ int) int { return groups.Eval(scalars) }
	return k
}

// slideAlong returns the power of each edge, for each Doppler of a class.
func (s *summer) slideAlong(b *kir.Builder, tiles *tiles, class expr.Expr) (powers [][]expr.Expr) {
	number := func(n int) expr.Expr { return expr.Int(n).To(expr.Int32) }
	unused := s.stride - s.coherent + 1 // the periods of tile -1 that come before the first
	tiles.fetch(number(-1), unused)
	tiles.share(number(0))
	tiles.fetch(number(0), 0)
	tiles.share(number(1))
	tiles.fetch(number(1), 0)
	b.Barrier()

	leave := b.LetComplex("leave", s.turns.At(s.fine.Add(class)).Parts().Neg())
	turns, sums := make([]expr.Complex, s.group), make([]expr.Complex, s.group)
	powers = make([][]expr.Expr, s.group)
	for g := range turns {
		turns[g], sums[g] = b.LetComplex("turn", s.turns.At(class.Add(s.classes.Times(g))).Parts()), b.VarComplex("sum", expr.Zero(expr.Float32))
		for range s.stride {
			powers[g] = append(powers[g], b.Var("power", expr.Float(0).To(expr.Float32)))
		}
	}
	step := func(change expr.Complex) {
		change = b.LetComplex("change", change)
		for g, sum := range sums {
			b.SetComplex(sum, sum.MulAdd(turns[g], change))
		}
	}
	b.For("e", number(unused), number(s.stride), number(1), 0, func(e expr.Expr) { step(tiles.at(number(0), e)) })

	before, now := b.Var("before", number(0)), b.Var("now", number(1))
	b.For("j", number(0), s.sums, number(1), 0, func(j expr.Expr) {
		for e := range s.stride {
			old := tiles.at(now, number(e-s.coherent))
			if e < s.coherent {
				old = tiles.at(before, number(e-s.coherent+s.stride))
			}
			step(leave.MulAdd(old, tiles.at(now, number(e))))
			for g, sum := range sums {
				b.Set(powers[g][e], powers[g][e].Accumulate(sum.Power()))
			}
		}
		free := b.Let("free", number(3).Sub(before).Sub(now))
		tiles.share(free)
		tiles.fetch(j.Plus(2), 0)
		b.Set(before, now)
		b.Set(now, free)
		b.Barrier()
	})
	return powers
}

// tiles move a column's periods through registers into shared memory. Each warp fetches some
// periods of a tile in a row.
type tiles struct {
	*summer
	b                 *kir.Builder
	shared            *expr.Buffer
	lane, mine, pitch expr.Expr      // mine is the warp's first period
	next              expr.Expr      // the index of that in the next tile
	fetched           []expr.Complex // the thread's share of a tile
}

func (s *summer) newTiles(b *kir.Builder, col column, warp, lane expr.Expr) *tiles {
	each := layout.CeilDiv(s.stride, slideClasses)
	t := &tiles{summer: s, b: b, lane: lane, mine: b.Let("mine", warp.Times(each)), pitch: b.Let("pitch", col.pitch)}
	t.shared = b.Shared("tiles", expr.Float32, true, 3*slideClasses*each*kir.Warp)
	t.next = b.Var("next", wide(t.mine.Plus(s.coherent-1-s.stride)).Mul(t.pitch).Add(col.start))
	for range each {
		t.fetched = append(t.fetched, b.VarComplex("fetched", expr.Zero(expr.Float32)))
	}
	return t
}

func (t *tiles) index(slot, period expr.Expr) expr.Expr {
	return slot.Times(slideClasses * len(t.fetched) * kir.Warp).Add(t.lane).Add(period.Times(kir.Warp))
}

func (t *tiles) at(slot, period expr.Expr) expr.Complex {
	return t.shared.At(t.index(slot, period)).Parts()
}

// fetch loads tile j, from some period on. After the last tile it loads that again, since a branch
// would move the loads to where they are waited for.
func (t *tiles) fetch(j expr.Expr, from int) {
	index := t.next
	for i, z := range t.fetched {
		period, wanted := t.mine.Plus(i), expr.True
		if from > 0 {
			wanted = period.Below(from).Not()
		}
		if t.stride%slideClasses != 0 {
			wanted = wanted.And(period.Below(t.stride))
		}
		t.b.SetComplex(z, t.correlations.AtIf(wanted, index).Parts())
		index = t.b.Let("index", index.Add(t.pitch))
	}
	t.b.Set(t.next, t.next.Add(expr.If(j.Plus(1).Less(t.sums), t.pitch.Times(t.stride), expr.Int(0))))
}

// share stores what was fetched in a slot.
func (t *tiles) share(slot expr.Expr) {
	for i, z := range t.fetched {
		t.b.Store(t.shared, t.index(slot, t.mine.Plus(i)), z.Re, z.Im)
	}
}
