package gnss

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPatternChanceMatchesASimulation(t *testing.T) {
	const trials = 200000
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ n, pattern, level float64 }{{2, 0.5, 9}, {10, 0.01, 18}, {10, 0.3, 28}, {10, 5, 200}, {40, 0.05, 58}} {
		// A pattern of that power is the same in each of n intervals, and noise has power 1.
		passed, sum, squares := 0.0, 0.0, 0.0
		for range trials {
			cell, pattern := 0.0, complex(random.NormFloat64(), random.NormFloat64())*complex(math.Sqrt(c.pattern), 0)
			for range int(c.n) {
				cell += power(pattern+complex(random.NormFloat64(), random.NormFloat64())) / 2
			}
			if sum, squares = sum+cell, squares+cell*cell; cell > c.level {
				passed++
			}
		}
		mean := sum / trials
		excess := max((squares/trials/(mean*mean)-1)*c.n-1, 1e-9)
		if got, want := patternChance(c.n, excess, c.level*c.n/mean), passed/trials; math.Abs(got/want-1) > 0.1 {
			t.Errorf("%+v: the chance is %.3g, and the simulation gives %.3g", c, got, want)
		}
	}
}

func TestPatternChanceStaysFinite(t *testing.T) {
	for _, n := range []float64{2, 14, 1000, 65536} {
		for excess := 1e-12; excess < 1e7; excess *= 10 {
			before := 1.0
			for ratio := 1.01; ratio < 1000; ratio *= 1.3 {
				chance := patternChance(n, excess, n*ratio)
				if !(chance >= 0 && chance <= before) {
					t.Fatalf("%v sums, excess %v, ratio %v: the chance is %v, after %v", n, excess, ratio, chance, before)
				}
				before = chance
			}
		}
	}
}
