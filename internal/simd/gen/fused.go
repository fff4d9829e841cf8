package main

import "fmt"

// The routines here are a pass and a mover in one, so that arithmetic hides the waits for memory.
// They would make the assembly too large for every target, so only single precision on amd64 has them.

func (t *target) fuses() bool { return t.arch == "amd64" && t.size == 4 }

var (
	gatheringRadices  = []int{3, 4, 5, 6, 8, 10, 12, 16}
	scatteringRadices = []int{8, 10, 11, 16, 20}
)

// A form is how the rows of a grid hold their parts. Package simd numbers them alike.
type form int

const (
	planeForm form = iota
	pairForm
	swappedForm
	halfForm // swapped, and only the first half of the rows
	forms
)

func (f form) String() string { return [...]string{"Planes", "Pairs", "Swapped", "Half"}[f] }

// every returns the places that lie a register apart, from a base on.
func every(base, distance register) func(int) address {
	return func(j int) address {
		switch j {
		case 0:
			return at(base, 0)
		case 1, 2, 4, 8:
			return address{base: base, index: distance, scale: j}
		}
		return address{base: base, index: distance, multiple: j}
	}
}

func (f form) turn(z pair) pair {
	if f >= swappedForm {
		return pair{z.im, z.re}
	}
	return z
}

// farBytes is the length of a line from which it may have left the nearer caches.
const farBytes = 192 << 10

// fetchNext has a butterfly of a long line fetch the next vector of some of its rows, which lie a register apart. The next
// call takes those, which the processor cannot foresee. In a short line it would only cost time.
func (f form) fetchNext(r *routine, radix, some int, re, im, rows register) {
	bases, size := []register{re}, 2*r.bytes
	if f == planeForm {
		bases, size = []register{re, im}, r.bytes
	}
	var next []address
	for j := range some {
		for _, base := range bases {
			next = append(next, every(base, rows)(j).plus(size))
		}
	}
	p := amd64{r.target}
	r.write(p.from(rows, farBytes/radix/len(bases), p.fetch(size, next...)))
}

// gatheringPass is the first pass over the block a, of n butterflies with the twiddle factors b.
// It reads the rows at c and d, which lie m bytes apart.
func gatheringPass(t *target, radix int, f form) *routine {
	r := newRoutine(t, fmt.Sprintf("gather%v%d", f, radix))
	x, w, re, im, count, stride := r.arg("a"), r.arg("b"), r.arg("c"), r.arg("d"), r.arg("n"), r.arg("m")
	elements, rows := r.newRegister(), r.newRegister()
	r.write(t.printer.times(elements, count, 2*t.bytes) + amd64{t}.product(rows, count, stride))
	r.repeat(count, func() {
		if f != planeForm { // planes are scratch that has just been written
			f.fetchNext(r, radix, radix, re, im, rows)
		}
		r.run(butterflies(t, radix, func(g *graph, j int) pair {
			if g.disjoint = true; f == planeForm {
				return pair{g.load(every(re, rows)(j)), g.load(every(im, rows)(j))}
			}
			return f.turn(g.loadPairs(every(re, rows)(j)))
		}, toBlock(every(x, elements)).twiddled(w))...)
		r.advance(x, 2*t.bytes)
		r.advance(w, 2*(radix-1)*t.size)
		r.advanceBy(re, stride)
		r.advanceBy(im, stride)
	})
	return r
}

// scatteringPass is the last pass over the block a, of n butterflies whose starts the table b finds.
// It writes the rows at c and d, which lie m bytes apart.
func scatteringPass(t *target, radix int, f form) *routine {
	r := newRoutine(t, fmt.Sprintf("scatter%v%d", f, radix))
	block, table, re, im, count, stride := r.arg("a"), r.arg("b"), r.arg("c"), r.arg("d"), r.arg("n"), r.arg("m")
	x, rows := r.newRegister(), r.newRegister()
	r.write(amd64{t}.product(rows, count, stride))
	bins := radix
	if f == halfForm {
		bins = (radix + 1) / 2
	}
	r.repeat(count, func() {
		f.fetchNext(r, radix, bins, re, im, rows)
		r.write(amd64{t}.lookUp(x, block, table))
		r.run(butterflies(t, radix, fromBlock(neighbours(t, x)), func(g *graph, bin int, z pair) {
			if g.disjoint = true; f == planeForm {
				g.storePlanes([]address{every(re, rows)(bin), every(im, rows)(bin)}, z)
			} else if bin < bins {
				g.storePairs(every(re, rows)(bin), f.turn(z))
			}
		})...)
		r.advance(table, 8)
		r.advanceBy(re, stride)
		r.advanceBy(im, stride)
	})
	return r
}
