package cpufft

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// Limits on the relative L2 error. The single one allows for rounding once.
const (
	doubleTolerance = 1e-13
	singleTolerance = 6e-8
)

// guard fills the places that a transform must leave alone.
const guard = 12345

// setProcs sets GOMAXPROCS for the rest of the test.
func setProcs(tb testing.TB, n int) {
	old := runtime.GOMAXPROCS(n)
	tb.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func noise[C Complex](rng *rand.Rand, n int) []C {
	x := make([]C, n)
	for i := range x {
		x[i] = C(complex(rng.NormFloat64(), rng.NormFloat64()))
	}
	return x
}

func realNoise[R Real](rng *rand.Rand, n int) []R {
	x := make([]R, n)
	for i := range x {
		x[i] = R(rng.NormFloat64())
	}
	return x
}

func widen[C Complex](v C) complex128  { return complex128(v) }
func widenReal[R Real](v R) complex128 { return complex(float64(v), 0) }

func relErr(got, want []complex128) float64 {
	var diff, norm float64
	for i, w := range want {
		d := got[i] - w
		diff += real(d)*real(d) + imag(d)*imag(d)
		norm += real(w)*real(w) + imag(w)*imag(w)
	}
	return math.Sqrt(diff / norm)
}

// directDFT sums the definition along one axis of a packed array.
func directDFT(x []complex128, axis layout.Axis, sign int) []complex128 {
	roots := make([]complex128, axis.N)
	for k := range roots {
		roots[k] = cmplx.Rect(1, float64(sign)*2*math.Pi*float64(k)/float64(axis.N))
	}
	y := make([]complex128, len(x))
	for i := range y {
		k := i / axis.Stride % axis.N
		var sum complex128
		for j := range axis.N {
			sum += x[i+(j-k)*axis.Stride] * roots[j*k%axis.N]
		}
		y[i] = sum
	}
	return y
}

func directDFTOver(x []complex128, axes layout.Array, sign int) []complex128 {
	for _, axis := range axes {
		x = directDFT(x, axis, sign)
	}
	return x
}

// places lists where the elements of the first rows of a lie, in packed order.
func places(a layout.Array, rows int) []int {
	a = slices.Clone(a)
	a[0].N = rows
	list := []int{0}
	for _, axis := range a {
		var next []int
		for _, p := range list {
			for i := range axis.N {
				next = append(next, p+i*axis.Stride)
			}
		}
		list = next
	}
	return list
}

// extent is the least length of a slice that holds the given places.
func extent(at []int) int { return slices.Max(at) + 1 }

func pick[T any](x []T, at []int, convert func(T) complex128) []complex128 {
	picked := make([]complex128, len(at))
	for i, p := range at {
		picked[i] = convert(x[p])
	}
	return picked
}

// sameOutside reports whether x and y are equal everywhere but at the given places.
func sameOutside[T comparable](x, y []T, at []int) bool {
	x = slices.Clone(x)
	for _, p := range at {
		x[p] = y[p]
	}
	return slices.Equal(x, y)
}

func lengths(a layout.Array) []int {
	ns := make([]int, len(a))
	for i, axis := range a {
		ns[i] = axis.N
	}
	return ns
}

// halved returns the lengths of the spectrum of real samples.
func halved(ns []int) []int {
	ns = slices.Clone(ns)
	ns[len(ns)-1] = ns[len(ns)-1]/2 + 1
	return ns
}

// randomLengths returns a batch and one to three small lengths.
func randomLengths(rng *rand.Rand) []int {
	ns := make([]int, 2+rng.IntN(3))
	for i := range ns {
		ns[i] = 1 + rng.IntN(6)
	}
	return ns
}

// scattered nests the axes in a random order, with random gaps.
func scattered(rng *rand.Rand, ns []int) layout.Array {
	a, span := make(layout.Array, len(ns)), 1
	for _, i := range rng.Perm(len(ns)) {
		a[i] = layout.Axis{N: ns[i], Stride: span + rng.IntN(3)}
		span = a[i].N * a[i].Stride
	}
	return a
}

// overlapping picks small strides with no regard for collisions.
func overlapping(rng *rand.Rand, ns []int) layout.Array {
	a := make(layout.Array, len(ns))
	for i, n := range ns {
		a[i] = layout.Axis{N: n, Stride: 1 + rng.IntN(9)}
	}
	return a
}

// parallelCases are a batch and a shape, large enough to be shared among four
// workers: by rows, by lines, and each of those with a Bluestein kernel.
var parallelCases = [][]int{{1000, 16}, {14, 30, 42}, {1, 24, 26, 27}, {2, 1, 96, 180}, {70, 251}, {1, 251, 66}}
