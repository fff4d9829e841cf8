package main

import (
	"math"
	"slices"
)

// An opcode is an operation on whole vectors.
type opcode int

const (
	load opcode = iota // a value in memory, which the allocator fetches when it is needed
	store
	move
	broadcast // one number to every lane
	widenInt8 // integers in memory to floats
	widenUint8
	widenInt16
	widenFloat32
	storeFloat32 // rounds doubles in their register, and stores them
	storeInt8    // narrows integers of 32 bits in their register, and stores them
	storeUint8
	storeInt16

	add
	sub
	mul
	div
	mulAdd // a*b + c
	mulSub // c - a*b
	round  // to the nearest whole number
	sqrt
	maximum
	minimum
	isNaN // this and the next two set all the bits of a lane, or none
	less
	equal
	blend // b where c is set, else a

	// These are for single precision alone.
	addInt32
	subInt32
	and
	fromInt32
	toInt32 // drops the fraction

	reverseInQuads
	reverseQuads

	// These shuffle two vectors within each quad, which is 128 bits.
	zipLow
	zipHigh
	unzipEven
	unzipOdd
	// These take every second quad of two vectors.
	evenQuads
	oddQuads
	permute // lane i is lane c[i] of a and b together
)

// A register is a general register, numbered alike on every target.
type register int

// The registers with a fixed use. Routines take theirs from firstFree on.
const (
	none register = iota
	temporary
	spills
	constants
	firstFree
	registers = 13
)

// An address is base + index*scale + offset.
type address struct {
	base, index   register
	scale, offset int
	// With a table, the index is its entry of that number.
	table register
	entry int
	// With a multiple, the index counts so many times.
	multiple int
	// A symbol, if there is one, is the whole address.
	symbol string
}

func (op opcode) stores() bool { return op == store || op >= storeFloat32 && op <= storeInt16 }

func at(base register, offset int) address { return address{base: base, offset: offset} }

func (a address) plus(offset int) address {
	a.offset += offset
	return a
}

// A node is one operation. Those that touch memory have an address.
type node struct {
	op   opcode
	args []*node
	at   address
}

// A pair is a vector of complex numbers.
type pair struct{ re, im *node }

// A graph is the straight-line body of a loop.
type graph struct {
	*target
	nodes     []*node // all but the loads, each after its arguments
	constants []float64
	fixed     map[address]*node
	// disjoint says that no store touches what is loaded.
	disjoint bool
}

func newGraph(t *target) *graph { return &graph{target: t, fixed: map[address]*node{}} }

func (g *graph) do(op opcode, args ...*node) *node { return g.access(op, address{}, args...) }

func (g *graph) access(op opcode, a address, args ...*node) *node {
	n := &node{op, args, a}
	g.nodes = append(g.nodes, n)
	return n
}

func (*graph) load(a address) *node { return &node{op: load, at: a} }

func (g *graph) store(a address, value *node) { g.access(store, a, value) }

// loadElement and storeElement are for an element of a block: its real parts, and then its imaginary ones.
func (g *graph) loadElement(a address) pair { return pair{g.load(a), g.load(a.plus(g.bytes))} }

func (g *graph) storeElement(a address, z pair) {
	g.store(a, z.re)
	g.store(a.plus(g.bytes), z.im)
}

// broadcastPair gives every lane one complex number.
func (g *graph) broadcastPair(a address) pair {
	return pair{g.access(broadcast, a), g.access(broadcast, a.plus(g.size))}
}

func (g *graph) loadFixed(a address) *node {
	if g.fixed[a] == nil {
		g.fixed[a] = g.load(a)
	}
	return g.fixed[a]
}

// constant returns a vector from the routine's table. Numbers that differ only by rounding share one.
func (g *graph) constant(c float64) *node {
	i := slices.IndexFunc(g.constants, func(known float64) bool { return math.Abs(known-c) <= 4e-15*math.Abs(c) })
	if i < 0 {
		i, g.constants = len(g.constants), append(g.constants, c)
	}
	return g.loadFixed(at(constants, i*g.bytes))
}

// scaleAdd returns c*a + b.
func (g *graph) scaleAdd(c float64, a, b *node) *node {
	if c < 0 {
		return g.do(mulSub, a, g.constant(-c), b)
	}
	return g.do(mulAdd, a, g.constant(c), b)
}

func (g *graph) product(z, w pair) pair {
	return pair{g.do(mulSub, z.im, w.im, g.do(mul, z.re, w.re)), g.do(mulAdd, z.im, w.re, g.do(mul, z.re, w.im))}
}

func (g *graph) negative(a *node) *node { return g.do(mul, a, g.constant(-1)) }

func (g *graph) magnitude(a *node) *node { return g.do(maximum, a, g.do(sub, g.constant(0), a)) }

// passingNaN returns the maximum or the minimum, and passes over a NaN.
func (g *graph) passingNaN(op opcode, a, b *node) *node {
	m := g.do(op, a, b)
	if g.maximumKeepsNaN {
		return g.do(blend, m, a, g.do(isNaN, b, b))
	}
	return m
}
