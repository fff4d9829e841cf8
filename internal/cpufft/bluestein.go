package cpufft

import (
	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/simd"
)

// bluestein computes a DFT of any length n as a convolution with a chirp, using
// jk = (j² + k² - (k-j)²)/2. The convolution is circular, of a convenient length m of at least 2n-1.
type bluestein[T simd.Float] struct {
	set   *simd.Set[T]
	n, m  int
	inner kernel[T]

	// These are pairs.
	chirp  []T // exp(-πik²/n)
	filter []T // the DFT of the conjugate chirp, over m
}

func (b *bluestein[T]) Needs() needs {
	n, both := b.inner.Needs(), 2*simd.Padded[T](b.m)
	n.cost, n.width = 2*n.cost+vectorMoveCost*float64(2*b.m+4*b.n)/float64(b.set.Lanes), 1
	n.tables += 2*simd.Padded[T](b.n) + both
	n.scratch += both
	return n
}

func (b *bluestein[T]) Prepare() {
	b.inner.Prepare()
	b.chirp, b.filter = simd.Aligned[T](2*b.n), simd.Aligned[T](2*b.m)
	square := 0 // k² mod 2n, so that the phase is exact however large k is
	for k := range b.n {
		w := codelet.Root(square, 2*b.n, -1)
		re, im := real(w), imag(w)
		b.chirp[2*k], b.chirp[2*k+1] = T(re), T(im)
		for _, at := range [...]int{k, (b.m - k) % b.m} {
			b.filter[2*at], b.filter[2*at+1] = T(re/float64(b.m)), T(-im/float64(b.m))
		}
		square = (square + 2*k + 1) % (2 * b.n)
	}
	filter := simd.Grid[T]{Re: b.filter, Im: b.filter[1:], Paired: true, Down: 2}
	b.inner.Run(&job[T]{dst: filter, src: filter, lines: 1}, new(Worker[T]), simd.Aligned[T](b.inner.Needs().scratch))
}

func (b *bluestein[T]) Run(j *job[T], w *Worker[T], scratch []T) {
	x, rest := planes(scratch, b.m, 1)
	inner, re, im := &w.convolution, x.Re[:b.n], x.Im[:b.n]
	*inner = job[T]{dst: x, src: x, lines: 1}
	outerRe, outerIm := re, im
	if j.inverse {
		outerRe, outerIm = im, re
	}
	for line := range j.lines {
		readLine(b.set, outerRe, outerIm, &j.src, j.from+line*j.src.Across)
		b.set.Product(re, im, re, im, b.chirp)
		clear(x.Re[b.n:])
		clear(x.Im[b.n:])
		inner.inverse = false
		b.inner.Run(inner, w, rest)
		b.set.Product(x.Re, x.Im, x.Re, x.Im, b.filter)
		inner.inverse = true
		b.inner.Run(inner, w, rest)
		b.set.Product(re, im, re, im, b.chirp)
		writeLine(b.set, &j.dst, j.to+line*j.dst.Across, outerRe, outerIm)
	}
}

// readLine fills two planes from the line that starts at some number of g.
func readLine[T simd.Float](set *simd.Set[T], re, im []T, g *simd.Grid[T], at int) {
	if g.Paired && g.Down == 2 {
		set.Unzip(re, im, g.Re[at:])
		return
	}
	for i := range re {
		re[i], im[i] = g.Re[at+i*g.Down], g.Im[at+i*g.Down]
	}
}

// writeLine undoes readLine.
func writeLine[T simd.Float](set *simd.Set[T], g *simd.Grid[T], at int, re, im []T) {
	if g.Paired && g.Down == 2 {
		set.Zip(g.Re[at:], re, im)
		return
	}
	for i := range re {
		g.Re[at+i*g.Down], g.Im[at+i*g.Down] = re[i], im[i]
	}
}
