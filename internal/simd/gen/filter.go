package main

// The routines here are for FIR filters and correlators, in single precision. Three of them keep sums in
// registers through a loop, which a graph cannot say, so they name their registers themselves.

// The vector registers after the sums.
const firstOperand = 8

func filterRoutines(t *target) []*routine {
	if t.size != 4 {
		return nil
	}
	return []*routine{band(t), weigh(t), spin(t), correlate(t, "correlateInt8", widenInt8, 1), correlate(t, "correlate", move, t.size), mix(t), interpolate(t)}
}

func (r *routine) vector(in instruction) { r.write(r.printer.vector(in)) }

func (r *routine) fetch(dst int, from address) {
	r.vector(instruction{op: move, dst: dst, args: []operand{{inMemory: true, at: from}}})
}

func (r *routine) put(to address, from int) {
	r.vector(instruction{op: store, at: to, args: []operand{{vector: from}}})
}

// sumProducts runs step once, and then as many more times as a register says, which must be at
// least once. Step adds products of two registers to sums, which start at zero.
func (r *routine) sumProducts(more register, step func(add func(sum, a, b int))) {
	step(func(sum, a, b int) {
		r.vector(instruction{op: mul, dst: sum, args: []operand{{vector: a}, {vector: b}}})
	})
	r.repeat(more, func() {
		step(func(sum, a, b int) {
			r.vector(instruction{op: mulAdd, dst: sum, args: []operand{{vector: a}, {vector: b}, {vector: sum}}})
		})
	})
}

// distance returns a register with the bytes from a pointer to a parameter.
func (r *routine) distance(from register, to string) register {
	d, scratch := r.arg(to), spills
	r.write(r.printer.times(scratch, from, -1) + r.printer.addScaled(d, d, scratch, 1))
	return d
}

// band sets four elements at a to sums over n+1 elements of the block b. Each of those has four factors at c.
func band(t *target) *routine {
	r := newRoutine(t, "band")
	to, block, taps := r.arg("a"), r.arg("b"), r.arg("c")
	r.sumProducts(r.arg("n"), func(add func(sum, a, b int)) {
		re, im := firstOperand, firstOperand+1
		r.fetch(re, at(block, 0))
		r.fetch(im, at(block, t.bytes))
		for i := range 4 {
			tap := im + 1 + i
			r.vector(instruction{op: broadcast, dst: tap, at: at(taps, i*t.size)})
			add(2*i, re, tap)
			add(2*i+1, im, tap)
		}
		r.advance(block, 2*t.bytes)
		r.advance(taps, 4*t.size)
	})
	for i := range 8 {
		r.put(at(to, i*t.bytes), i)
	}
	return r
}

// weigh sets two vectors in each of four rows, of which a and k are the first two. Each is a sum of n+1 products: of
// numbers that lie m bytes apart, in rows of which b and d are the first two, and of the next two vectors at c.
func weigh(t *target) *routine {
	r := newRoutine(t, "weigh")
	from, upper, window, stride := r.arg("b"), r.newRegister(), r.arg("c"), r.arg("m")
	row := func(i int, lower, apart register) address {
		return address{base: []register{lower, upper}[i/2], index: []register{none, apart}[i%2], scale: 1}
	}
	hop := r.distance(from, "d")
	r.write(r.printer.addScaled(upper, from, hop, 2))
	r.sumProducts(r.arg("n"), func(add func(sum, a, b int)) {
		for v := range 2 {
			r.fetch(firstOperand, at(window, v*t.bytes))
			for i := range 4 {
				r.fetch(firstOperand+1+i, row(i, from, hop).plus(v*t.bytes))
				add(2*i+v, firstOperand+1+i, firstOperand)
			}
		}
		r.advance(window, 2*t.bytes)
		r.advanceBy(from, stride)
		r.advanceBy(upper, stride)
	})
	to := r.arg("a")
	pitch := r.distance(to, "k")
	r.write(r.printer.addScaled(upper, to, pitch, 2))
	for i := range 8 {
		r.put(row(i/2, to, pitch).plus(i%2*t.bytes), i)
	}
	return r
}

// correlate sets the element at a to sums over n+1 pairs of vectors: of the planes at b and c, times the weights at d. Those
// have some size, and read brings them into a register.
func correlate(t *target, name string, read opcode, size int) *routine {
	r := newRoutine(t, name)
	to, planes, weights := r.arg("a"), []register{r.arg("b"), r.arg("c")}, r.arg("d")
	r.sumProducts(r.arg("n"), func(add func(sum, a, b int)) {
		for v := range 2 {
			if from := at(weights, v*t.lanes()*size); read == move {
				r.fetch(firstOperand, from)
			} else {
				r.vector(instruction{op: read, dst: firstOperand, at: from})
			}
			for i, plane := range planes {
				r.fetch(firstOperand+1+i, at(plane, v*t.bytes))
				add(2*v+i, firstOperand+1+i, firstOperand)
			}
		}
		r.advance(planes[0], 2*t.bytes)
		r.advance(planes[1], 2*t.bytes)
		r.advance(weights, 2*t.lanes()*size)
	})
	for i := range 2 {
		r.vector(instruction{op: add, dst: i, args: []operand{{vector: i}, {vector: 2 + i}}})
		r.put(at(to, i*t.bytes), i)
	}
	return r
}

// spin multiplies each of n elements of the block a by the next pair at b, and by the element at c.
func spin(t *target) *routine {
	return mapRoutine(t, "spin", []int{2 * t.bytes, 2 * t.size, 0}, func(g *graph, p []address) {
		by := g.product(g.broadcastPair(p[1]), g.loadElement(p[2]))
		g.storeElement(p[0], g.product(g.loadElement(p[0]), by))
	})
}

// mix is spin from the pairs at b to those at a, with its factors at c and d.
func mix(t *target) *routine {
	return mapRoutine(t, "mix", []int{2 * t.bytes, 2 * t.bytes, 2 * t.size, 0}, func(g *graph, p []address) {
		by := g.product(g.broadcastPair(p[2]), g.loadElement(p[3]))
		g.storePairs(p[0], g.product(g.loadPairs(p[1]), by))
	})
}

// tapsAtOnce is as in package simd.
const tapsAtOnce = 8

// interpolate adds, to each pair of n times two vectors at a, the sum of tapsAtOnce pairs of b times as many of c. The
// table d says for each how many bytes into b and c those start.
func interpolate(t *target) *routine {
	return mapRoutine(t, "interpolate", []int{2 * t.bytes, 0, 0, 16 * t.lanes()}, func(g *graph, p []address) {
		products := func(result int) (sum *node) {
			for offset := 0; offset < 2*tapsAtOnce*t.size; offset += t.bytes {
				x := g.load(address{base: p[1].base, table: p[3].base, entry: 2 * result, offset: offset})
				tap := g.load(address{base: p[2].base, table: p[3].base, entry: 2*result + 1, offset: offset})
				if sum == nil {
					sum = g.do(mul, x, tap)
				} else {
					sum = g.do(mulAdd, x, tap, sum)
				}
			}
			return sum
		}
		// Quad q of sums[i] has the real parts of result 2q+i and of the one a vector later, and then their imaginary parts.
		var sums [2]*node
		for i := range sums {
			var quads []*node
			for result := i; result < t.lanes()/2; result += 2 {
				a, b := products(result), products(result+t.lanes()/2)
				quads = append(quads, g.do(add, g.do(zipLow, a, b), g.do(zipHigh, a, b)))
			}
			sums[i] = g.sumQuads(quads)
		}
		for i, op := range []opcode{unzipEven, unzipOdd} {
			to := p[0].plus(i * t.bytes)
			g.store(to, g.do(add, g.do(op, sums[0], sums[1]), g.load(to)))
		}
	})
}
