package layout

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// collides lists every place and looks for a repeat.
func collides(a Array) bool {
	places := []int{0}
	for _, axis := range a {
		inner := places
		for i := 1; i < axis.N; i++ {
			for _, p := range inner {
				places = append(places, p+i*axis.Stride)
			}
		}
	}
	slices.Sort(places)
	count := len(places)
	return len(slices.Compact(places)) < count
}

func TestOverlapsMatchesBruteForce(t *testing.T) {
	const trials = 4000
	rng := rand.New(rand.NewPCG(1, 1))
	overlapping := 0
	for range trials {
		a := make(Array, 2+rng.IntN(3))
		for i := range a {
			a[i].N = 1 + rng.IntN(7)
		}
		count, _ := a.Count()
		for i := range a {
			a[i].Stride = 1 + rng.IntN(count) // about as many places as elements
		}
		before, want := slices.Clone(a), collides(a)
		if got := a.Overlaps(); got != want {
			t.Fatalf("%v: got %t, want %t", before, got, want)
		}
		if !slices.Equal(a, before) {
			t.Fatalf("%v became %v", before, a)
		}
		if want {
			overlapping++
		}
	}
	if overlapping < trials/5 || overlapping > trials*4/5 {
		t.Errorf("%d of %d layouts overlap: too few of one kind", overlapping, trials)
	}
}

func TestOverlapsKnownLayouts(t *testing.T) {
	// Three axes whose strides are the products of two of p, q and r collide
	// only if two of them are longer than the factor that they lack.
	const p, q, r = 1000003, 1000033, 1000037
	for _, tc := range []struct {
		name string
		a    Array
		want bool
	}{
		{"packed", Pack(1<<15, 1<<15, 1<<15, 1<<15), false},
		{"interleaved", Array{{1 << 30, 1}, {1 << 30, 1 << 30}}, false},
		{"interleaved, one row too many", Array{{1<<30 + 1, 1}, {1 << 30, 1 << 30}}, true},
		{"stride 3, dist 2", Array{{3, 2}, {1 << 40, 3}}, false},
		{"stride 3, dist 2, four rows", Array{{4, 2}, {1 << 40, 3}}, true},
		{"coprime", Array{{p, q * r}, {q, p * r}, {r + 5, p * q}}, false},
		{"coprime, too long", Array{{p + 1, q * r}, {q + 1, p * r}, {r, p * q}}, true},
		{"sum of three", Array{{2, 1 << 40}, {2, 1<<41 + 1}, {2, 1<<42 + 3}, {2, 7<<40 + 4}}, true},
		{"nearly a sum of three", Array{{2, 1 << 40}, {2, 1<<41 + 1}, {2, 1<<42 + 3}, {2, 7<<40 + 3}}, false},
	} {
		if got := tc.a.Overlaps(); got != tc.want {
			t.Errorf("%s: got %t, want %t", tc.name, got, tc.want)
		}
	}
}

// awkward returns four unrelated axes that each span about 2^bits places and
// are about as likely as not to overlap.
func awkward(rng *rand.Rand, bits float64) Array {
	var shares [4]float64
	total := 0.0
	for i := range shares {
		shares[i] = 0.2 + rng.Float64()
		total += shares[i]
	}
	a := make(Array, len(shares))
	for i, share := range shares {
		n := 2 + int(math.Exp2((bits-2)*share/total))
		most := int(math.Exp2(bits)) / n
		a[i] = Axis{N: n, Stride: most - rng.IntN(most/2)}
	}
	return a
}

func TestOverlapsAwkwardLayouts(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		a := awkward(rng, 12)
		want := collides(a)
		scale := 1 + rng.IntN(1<<48)
		for i := range a {
			a[i].Stride *= scale
		}
		if got := a.Overlaps(); got != want {
			t.Fatalf("%v: got %t, want %t", a, got, want)
		}
	}
}

func TestOverlapsFindsPlantedCollision(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 50 {
		// One step on the first axis goes as far as the far corner of the others.
		a := awkward(rng, 59)
		n, _ := a[1:].Len()
		a[0] = Axis{N: 2, Stride: n - 1}
		if !a.Overlaps() {
			t.Fatalf("%v: collision missed", a)
		}
	}
}

// BenchmarkOverlapsAwkward also reports its slowest layout.
func BenchmarkOverlapsAwkward(b *testing.B) {
	rng := rand.New(rand.NewPCG(4, 4))
	var worst time.Duration
	for b.Loop() {
		a := awkward(rng, 60.9)
		start := time.Now()
		a.Overlaps()
		worst = max(worst, time.Since(start))
	}
	b.ReportMetric(float64(worst.Nanoseconds()), "worst-ns")
}
