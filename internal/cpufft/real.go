package cpufft

import (
	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/simd"
)

// A realKernel goes between n real samples and n/2+1 bins. The samples' grid has no Im. An inverse
// ignores the imaginary parts at DC and Nyquist, and leaves its source as it is.
//
// An even length is a complex transform of half as many points, whose real parts are the even
// samples. An odd length is a complex transform with no imaginary parts.
type realKernel[T simd.Float] struct {
	set       *simd.Set[T]
	n, points int
	inner     kernel[T]

	width            int
	toBins, fromBins *simd.Mirror[T]
}

func (r *realKernel[T]) Needs() needs {
	n := r.inner.Needs()
	n.cost += 2 * vectorMoveCost * float64(r.points) / float64(r.set.Lanes)
	n.tables, n.scratch = n.tables+3*r.points, n.scratch+2*simd.Padded[T](r.points*n.width)
	return n
}

func (r *realKernel[T]) Prepare() {
	r.inner.Prepare()
	if r.width = r.inner.Needs().width; r.points == r.n {
		return
	}
	twiddle := func(k int) (re, im float64) {
		w := codelet.Root(k, r.n, -1)
		return real(w), imag(w)
	}
	r.toBins, r.fromBins = r.set.NewMirror(r.points, true, twiddle), r.set.NewMirror(r.points, false, twiddle)
}

func (r *realKernel[T]) Run(j *job[T], w *Worker[T], scratch []T) {
	x, rest := planes(scratch, r.points, r.width)
	inner := &w.halves
	for line := 0; line < j.lines; line += r.width {
		to, from := j.to+line*j.dst.Across, j.from+line*j.src.Across
		*inner = job[T]{dst: x, src: x, lines: min(r.width, j.lines-line), inverse: j.inverse}
		switch {
		case r.points == r.n:
			r.runOdd(j, to, from, w, rest)
		case j.inverse:
			for i := range inner.lines {
				r.fromBins.Run(j.src.Re[from+i*j.src.Across:], j.src.Down, x.Re[i*r.points:], x.Im[i*r.points:])
			}
			inner.dst, inner.to = asComplex(&j.dst), to
			r.inner.Run(inner, w, rest)
		default:
			inner.src, inner.from = asComplex(&j.src), from
			r.inner.Run(inner, w, rest)
			for i := range inner.lines {
				r.toBins.Run(j.dst.Re[to+i*j.dst.Across:], j.dst.Down, x.Re[i*r.points:], x.Im[i*r.points:])
			}
		}
	}
	*inner = job[T]{} // it must keep no memory alive
}

// asComplex returns real samples as half as many complex ones.
func asComplex[T simd.Float](g *simd.Grid[T]) simd.Grid[T] {
	return simd.Grid[T]{Re: g.Re, Im: g.Re[g.Down:], Paired: g.Down == 1, Down: 2 * g.Down, Across: g.Across}
}

// runOdd does the lines of the worker's inner job.
func (r *realKernel[T]) runOdd(j *job[T], to, from int, w *Worker[T], scratch []T) {
	inner, n, half := &w.halves, r.n, r.n/2+1
	for i := range inner.lines {
		re, im, at := inner.src.Re[i*n:][:n], inner.src.Im[i*n:][:n], from+i*j.src.Across
		if !j.inverse {
			copyStrided(re, 1, j.src.Re[at:], j.src.Down, n)
			clear(im)
			continue
		}
		readLine(r.set, re[:half], im[:half], &j.src, at)
		im[0] = 0
		for k := 1; k < half; k++ {
			re[n-k], im[n-k] = re[k], -im[k]
		}
	}
	r.inner.Run(inner, w, scratch)
	for i := range inner.lines {
		re, im, at := inner.dst.Re[i*n:][:n], inner.dst.Im[i*n:][:n], to+i*j.dst.Across
		if j.inverse {
			copyStrided(j.dst.Re[at:], j.dst.Down, re, 1, n)
			continue
		}
		im[0] = 0
		writeLine(r.set, &j.dst, at, re[:half], im[:half])
	}
}

func copyStrided[T simd.Float](dst []T, dstStep int, src []T, srcStep, n int) {
	if dstStep == 1 && srcStep == 1 {
		copy(dst[:n], src[:n])
		return
	}
	for i := range n {
		dst[i*dstStep] = src[i*srcStep]
	}
}
