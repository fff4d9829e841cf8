package cpufft

import (
	"fmt"
	"math"
	"math/bits"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// transformer returns a call that runs a packed batch, and has been run once.
type transformer func(ns ...int) func()

func complexTransformer(ns ...int) func() {
	a := layout.Pack(ns...)
	n, _ := a.Len()
	p, dst, src := New[complex64](a, a), make([]complex64, n), make([]complex64, n)
	p.Execute(dst, src, ns[0], -1)
	return func() { p.Execute(dst, src, ns[0], -1) }
}

// realTransformer goes there and back.
func realTransformer(ns ...int) func() {
	a := layout.Pack(ns...)
	n, _ := a.Len()
	p, bins, samples := NewReal[float32, complex64](a, layout.Pack(halved(ns)...)), make([]complex64, n), make([]float32, n)
	p.Forward(bins, samples, ns[0])
	return func() {
		p.Forward(bins, samples, ns[0])
		p.Inverse(samples, bins, ns[0])
	}
}

func BenchmarkExecute(b *testing.B) {
	for _, ns := range [][]int{{1, 1024}, {256, 1024}, {256, 1023}, {1, 10007}, {1, 512, 512}, {1, 64, 64, 64}} {
		b.Run(fmt.Sprint(ns), func(b *testing.B) {
			call := complexTransformer(ns...)
			b.ReportAllocs()
			for b.Loop() {
				call()
			}
		})
	}
}

// fastest returns the least time of several calls, in seconds.
func fastest(call func()) float64 {
	best := math.Inf(1)
	for runs, begin := 0, time.Now(); runs < 3 || time.Since(begin) < 2*time.Millisecond; runs++ {
		start := time.Now()
		call()
		best = min(best, time.Since(start).Seconds())
	}
	return best
}

// BenchmarkWorstLength reports the worst ratio of the time for an awkward length
// to the time for the next power of two above twice that length.
func BenchmarkWorstLength(b *testing.B) {
	awkward := []int{
		61, 67, 127, 131, 251, 509, 1021, 2039, 4093, 8191, 10007, 65521, 65537, // primes
		61 * 61, 127 * 127, 181 * 181, 251 * 251, 31 * 31 * 31, 37 * 41 * 43, // products of primes
		2 * 127, 2 * 4093, 3 * 2729, 127 << 6, 251 << 8, 509 << 7, // multiples of a prime
	}
	for _, tc := range []struct {
		name    string
		prepare transformer
	}{{"complex", complexTransformer}, {"real", realTransformer}} {
		b.Run(tc.name, func(b *testing.B) {
			worst, at := 0.0, 0
			for b.Loop() {
				for _, n := range awkward {
					power := 1 << bits.Len(uint(2*n))
					if ratio := fastest(tc.prepare(1, n)) / fastest(tc.prepare(1, power)); ratio > worst {
						worst, at = ratio, n
					}
				}
			}
			b.ReportMetric(worst, "worst-ratio")
			b.ReportMetric(float64(at), "worst-length")
		})
	}
}
