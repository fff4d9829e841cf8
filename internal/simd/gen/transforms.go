package main

import (
	"fmt"

	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/expr"
)

// The routines here work on blocks, which package simd describes.

// Any of these radices can come before the last, and so has a routine with twiddle factors.
var twiddledRadices = []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16}

// These can only be a transform's last.
var lastRadices = []int{15, 17, 19, 20, 23, 25, 29, 31, 32}

// An input gives point j of a butterfly, and an output takes a bin.
type (
	input  func(g *graph, j int) pair
	output func(g *graph, bin int, z pair)
)

func fromBlock(element func(int) address) input {
	return func(g *graph, j int) pair { return g.loadElement(element(j)) }
}

func toBlock(element func(int) address) output {
	return func(g *graph, bin int, z pair) { g.storeElement(element(bin), z) }
}

// twiddled first multiplies each bin from 1 on by the next pair at w.
func (out output) twiddled(w register) output {
	return func(g *graph, bin int, z pair) {
		if bin > 0 {
			z = g.product(z, g.broadcastPair(at(w, 2*(bin-1)*g.size)))
		}
		out(g, bin, z)
	}
}

// neighbours returns the elements from x on.
func neighbours(t *target, x register) func(int) address {
	return func(j int) address { return at(x, 2*j*t.bytes) }
}

// butterflies returns graphs that each do a forward DFT.
func butterflies(t *target, radix int, in input, out output) (graphs []*graph) {
	for _, nested := range []bool{false, true} {
		if nested && radix != 19 && radix != 31 {
			continue
		}
		g, values := newGraph(t), map[expr.Expr]*node{}
		name := func(n *node) expr.Expr {
			v := expr.NewVar("v", expr.Float64)
			values[v] = n
			return v
		}
		x := make([]expr.Complex, radix)
		for j := range x {
			z := in(g, j)
			x[j] = expr.Complex{Re: name(z.re), Im: name(z.im)}
		}
		codelet.New(radix, -1, nested).Apply(x, func(e expr.Expr) expr.Expr { return name(g.translate(e, values)) }, func(bin int, z expr.Complex) {
			out(g, bin, pair{g.translate(z.Re, values), g.translate(z.Im, values)})
		})
		graphs = append(graphs, g)
	}
	return graphs
}

// translate adds one step of a codelet.
func (g *graph) translate(e expr.Expr, values map[expr.Expr]*node) *node {
	switch a := e.Args; e.Op {
	case expr.Add:
		return g.do(add, values[a[0]], values[a[1]])
	case expr.Sub:
		return g.do(sub, values[a[0]], values[a[1]])
	case expr.MulAdd:
		return g.scaleAdd(a[0].Float, values[a[1]], values[a[2]])
	case expr.Mul:
		return g.do(mul, values[a[1]], g.constant(a[0].Float))
	case expr.Neg:
		return g.do(mul, values[a[0]], g.constant(-1))
	}
	return values[e]
}

// lastPass does n butterflies on neighbouring elements of the block a.
func lastPass(t *target, radix int) *routine {
	r := newRoutine(t, fmt.Sprint("last", radix))
	x := r.arg("a")
	r.repeat(r.arg("n"), func() {
		r.run(butterflies(t, radix, fromBlock(neighbours(t, x)), toBlock(neighbours(t, x)))...)
		r.advance(x, 2*radix*t.bytes)
	})
	return r
}

// twiddledPass does n groups of m butterflies on elements of the block a that lie m apart.
// b has the twiddle factors of one group.
func twiddledPass(t *target, radix int) *routine {
	r := newRoutine(t, fmt.Sprint("twiddled", radix))
	x, groups, count, w := r.arg("a"), r.arg("n"), r.arg("m"), r.newRegister()
	elements := r.newLadder(x, count, 2*t.bytes, radix)
	r.repeat(groups, func() {
		r.write(r.reload(w, "b") + r.reload(count, "m"))
		r.repeat(count, func() {
			r.climb(elements)
			r.run(butterflies(t, radix, fromBlock(elements.place), toBlock(elements.place).twiddled(w))...)
			r.advance(x, 2*t.bytes)
			r.advance(w, 2*(radix-1)*t.size)
		})
		r.write(t.printer.times(w, elements.steps[1], radix-1))
		r.advanceBy(x, w)
	})
	return r
}

// twist multiplies n square tiles of the block b, whose elements the table d finds, by the factors
// in c. It stores their transposes at a, m bytes apart. If it is factored, it multiplies each element by a pair at k too.
func twist(t *target, name string, factored bool) *routine {
	r := newRoutine(t, name)
	dst, block, w, table, stride := r.arg("a"), r.arg("b"), r.arg("c"), r.arg("d"), r.arg("m")
	common, square := none, 2*t.lanes()*t.bytes
	if factored {
		common = r.arg("k")
	}
	r.repeat(r.arg("n"), func() {
		if factored && t.fuses() { // the line is a long one, and the next call stores there
			r.write(amd64{t}.fetch(square, at(dst, square)))
		}
		r.runGraph(func(g *graph) {
			g.disjoint = true
			var parts [2][]*node
			for i := range t.lanes() {
				z := g.product(g.loadElement(address{base: block, table: table, entry: i}), g.loadElement(at(w, 2*i*t.bytes)))
				if factored {
					z = g.product(z, g.broadcastPair(at(common, 2*i*t.size)))
				}
				parts[0], parts[1] = append(parts[0], z.re), append(parts[1], z.im)
			}
			for part, rows := range parts {
				for i, column := range g.transpose(rows) {
					g.store(at(dst, (2*i+part)*t.bytes), column)
				}
			}
		})
		r.advanceBy(dst, stride)
		r.advance(w, square)
		r.advance(table, 8*t.lanes())
		if factored {
			r.advance(common, 2*t.bytes)
		}
	})
	return r
}
