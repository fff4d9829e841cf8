// Package exact has bins of Fourier transforms that are good to the last digit of a float64, for
// tests of accuracy. Each is summed from the definition.
package exact

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A sum carries its rounding error, so a reference is good to the last digit.
type sum struct{ sum, lost float64 }

func (e *sum) addProduct(a, b float64) {
	p := float64(a * b) // the conversion stops a compiler from fusing it with the sum
	next := e.sum + p
	back := next - e.sum
	e.sum, e.lost = next, e.lost+(e.sum-(next-back))+(p-back)+math.FMA(a, b, -p)
}

// unitCircle returns exp(2πik/n) for each k, from angles of at most an eighth of a turn.
func unitCircle(n int) []complex128 {
	circle := make([]complex128, n)
	for k := range circle {
		switch {
		case 2*k > n:
			circle[k] = complex(real(circle[n-k]), -imag(circle[n-k]))
		case 8*k <= n:
			sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(n))
			circle[k] = complex(cos, sin)
		case 8*k <= 3*n:
			sin, cos := math.Sincos(math.Pi * float64(n-4*k) / float64(2*n))
			circle[k] = complex(sin, cos)
		default:
			sin, cos := math.Sincos(math.Pi * float64(n-2*k) / float64(n))
			circle[k] = complex(-cos, sin)
		}
	}
	return circle
}

// A Sample is noise that either precision holds, and some bins of its transform.
type Sample struct {
	N, Sign int
	X       []float64 // real and imaginary parts in turn
	bins    map[int]complex128
}

// New returns a seeded sample of some shape. That of real noise has a forward transform,
// and bins of its first half.
func New(shape []int, bins int, isReal bool) Sample {
	stored := slices.Clone(shape)
	if last := len(shape) - 1; isReal {
		stored[last] = shape[last]/2 + 1
	}
	n, of := product(shape), product(stored)
	rng, circle := rand.New(rand.NewPCG(uint64(n), 1)), unitCircle(n)
	s := Sample{n, 1 - 2*rng.IntN(2), make([]float64, 2*n), map[int]complex128{}}
	if isReal {
		s.Sign = -1
	}
	for i := range s.X {
		if !isReal || i%2 == 0 {
			s.X[i] = float64(2*rng.Float32() - 1)
		}
	}
	for i := range min(bins, of) {
		k := of - 1 - i // at least the last, and all of a short one
		if i > 0 && of > bins {
			k = rng.IntN(of)
		}
		steps := make([]int, len(shape))
		for axis := range shape {
			steps[axis] = k / product(stored[axis+1:]) % stored[axis] * (n / shape[axis])
		}
		s.bins[k] = s.bin(circle, shape, steps)
	}
	return s
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

// addTurned adds (x + iy) times a point of the circle to the parts of a complex sum.
func addTurned(re, im *sum, x, y float64, point complex128) {
	re.addProduct(x, real(point))
	re.addProduct(y, -imag(point))
	im.addProduct(x, imag(point))
	im.addProduct(y, real(point))
}

// bin sums the bin whose phase moves on by so many places of the circle with each step along an axis. It takes
// the last axis in runs, which share their points, since a long circle is in no cache.
func (s Sample) bin(circle []complex128, shape, steps []int) complex128 {
	point := func(turn int) complex128 { return complex(real(circle[turn]), float64(s.Sign)*imag(circle[turn])) }
	last := len(shape) - 1
	points, further := make([]complex128, min(shape[last], 1024)), 0
	for j := range points {
		points[j], further = point(further), (further+steps[last])%s.N
	}
	var re, im sum
	x := s.X
	var walk func(axis, turn int)
	walk = func(axis, turn int) {
		if axis < last {
			for range shape[axis] {
				walk(axis+1, turn)
				turn = (turn + steps[axis]) % s.N
			}
			return
		}
		for run := range slices.Chunk(x[:2*shape[last]], 2*len(points)) {
			var runRe, runIm sum
			for j, p := range points[:len(run)/2] {
				addTurned(&runRe, &runIm, run[2*j], run[2*j+1], p)
			}
			addTurned(&re, &im, runRe.sum, runIm.sum, point(turn))
			addTurned(&re, &im, runRe.lost, runIm.lost, point(turn))
			turn = (turn + further) % s.N
		}
		x = x[2*shape[last]:]
	}
	walk(0, 0)
	return complex(re.sum+re.lost, im.sum+im.lost)
}

// Error returns the L2 error of a transform at the sample's bins, relative to the size that a bin has
// on average. got has real and imaginary parts in turn.
func Error[T float32 | float64](s Sample, got []T) float64 {
	var wrong, energy float64
	for k, want := range s.bins {
		wrong += math.Pow(float64(got[2*k])-real(want), 2) + math.Pow(float64(got[2*k+1])-imag(want), 2)
	}
	for _, x := range s.X {
		energy += x * x
	}
	return math.Sqrt(wrong / float64(len(s.bins)) / energy)
}
