package main

import "fmt"

// unzip returns the even lanes of a and b together, and the odd ones.
func (g *graph) unzip(a, b *node) (even, odd *node) {
	if g.permutes {
		return g.permuted("even", a, b), g.permuted("odd", a, b)
	}
	a, b = g.crossQuads(a, b)
	return g.do(unzipEven, a, b), g.do(unzipOdd, a, b)
}

// zip undoes unzip.
func (g *graph) zip(even, odd *node) (a, b *node) {
	if g.permutes {
		return g.permuted("low", even, odd), g.permuted("high", even, odd)
	}
	return g.crossQuads(g.do(zipLow, even, odd), g.do(zipHigh, even, odd))
}

func (g *graph) reverse(z pair) pair {
	for _, part := range []**node{&z.re, &z.im} {
		if *part = g.do(reverseInQuads, *part); g.bytes > quadBytes {
			*part = g.do(reverseQuads, *part)
		}
	}
	return z
}

// loadPairs and storePairs are for interleaved numbers.
func (g *graph) loadPairs(a address) (z pair) {
	z.re, z.im = g.unzip(g.load(a), g.load(a.plus(g.bytes)))
	return z
}

func (g *graph) storePairs(a address, z pair) {
	z.re, z.im = g.zip(z.re, z.im)
	g.storeElement(a, z)
}

func (g *graph) crossQuads(a, b *node) (even, odd *node) {
	if g.bytes == quadBytes {
		return a, b
	}
	return g.do(evenQuads, a, b), g.do(oddQuads, a, b)
}

// sumQuads takes as many vectors as one has quads. Quad i of the result is the sum of the quads of vector i.
func (g *graph) sumQuads(vectors []*node) *node {
	if len(vectors) == 1 {
		return vectors[0]
	}
	var halved []*node
	for i := 0; i < len(vectors); i += 2 {
		even, odd := g.crossQuads(vectors[i], vectors[i+1])
		halved = append(halved, g.do(add, even, odd))
	}
	return g.sumQuads(halved)
}

// permutations give the source of each lane, for a target that permutes.
var permutations = []struct {
	name   string
	source func(lane, lanes int) int
}{
	{"even", func(i, _ int) int { return 2 * i }},
	{"odd", func(i, _ int) int { return 2*i + 1 }},
	{"low", func(i, n int) int { return i%2*n + i/2 }},
	{"high", func(i, n int) int { return i%2*n + i/2 + n/2 }},
}

func (g *graph) permuted(name string, a, b *node) *node {
	return g.do(permute, a, b, g.loadFixed(address{symbol: fmt.Sprint(name, "<>(SB)")}))
}

// transpose returns the columns of a square matrix. It transposes each square of one quad's
// width, and then the matrix of those squares.
func (g *graph) transpose(rows []*node) []*node {
	width := quadBytes / g.size
	var squares [][]*node
	for lo := 0; lo < len(rows); lo += width {
		square := rows[lo : lo+width]
		for rounds := width; rounds > 1; rounds /= 2 {
			var next []*node
			for i := range width / 2 {
				next = append(next, g.do(zipLow, square[i], square[i+width/2]), g.do(zipHigh, square[i], square[i+width/2]))
			}
			square = next
		}
		squares = append(squares, square)
	}
	columns := make([]*node, len(rows))
	for i := range width {
		var quads []*node
		for _, square := range squares {
			quads = append(quads, square[i])
		}
		for rounds := len(quads); rounds > 1; rounds /= 2 {
			next, half := make([]*node, len(quads)), len(quads)/2
			for j := range half {
				next[j], next[half+j] = g.crossQuads(quads[2*j], quads[2*j+1])
			}
			quads = next
		}
		for j, column := range quads {
			columns[j*width+i] = column
		}
	}
	return columns
}
