//go:build linux || darwin

package simd

import (
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/gpudsp/gpudsp/internal/raw"
)

// A trial runs routines on buffers that each lie against a page which no access may touch.
type trial[T Float] struct {
	*testing.T
	*Set[T]
	rng    *rand.Rand
	atEnd  bool // the buffers end at that page, and else start there
	called map[int]bool
	mapped [][]byte
}

// guarded returns n small numbers.
func guarded[S int8 | uint8 | int16 | Float, T Float](c *trial[T], n int) []S {
	page, size := os.Getpagesize(), n*raw.SizeOf[S]()
	all, err := syscall.Mmap(-1, 0, (size/page+3)*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		c.Fatal(err)
	}
	c.mapped = append(c.mapped, all)
	open := all[page : len(all)-page]
	if err := syscall.Mprotect(open, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		c.Fatal(err)
	}
	if c.atEnd {
		open = open[len(open)-size:]
	}
	x := raw.First[S](open, n)
	for i := range x {
		x[i] = S(c.rng.IntN(4000) - 2000)
		if S(1)/2 > 0 {
			x[i] /= 125
		}
	}
	return x
}

func (c *trial[T]) numbers(n int) []T { return guarded[T](c, n) }

// near fails the test unless got is want, within the rounding of numbers of some size.
func (c *trial[T]) near(what string, got T, want, size float64) {
	c.Helper()
	if tolerance := map[int]float64{4: 1e-6, 8: 1e-14}[raw.SizeOf[T]()]; !(math.Abs(float64(got)-want) <= tolerance*size) {
		c.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// eachTrial runs the checks for each set, and fails unless they reach every one of its routines.
func eachTrial[T Float](t *testing.T, checks ...func(*trial[T])) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for _, set := range Sets[T]() {
		t.Run(set.Name, func(t *testing.T) {
			c := &trial[T]{T: t, Set: new(*set), rng: rand.New(rand.NewPCG(1, 2)), called: map[int]bool{}}
			c.watch()
			for _, c.atEnd = range []bool{false, true} {
				for _, check := range checks {
					check(c)
					for _, m := range c.mapped {
						if err := syscall.Munmap(m); err != nil {
							t.Fatal(err)
						}
					}
					c.mapped = nil
				}
			}
			for i, r := range set.routines {
				if r.call != nil && !c.called[i] {
					t.Errorf("no check reaches routine %d", i)
				}
			}
		})
	}
}

func TestRoutinesAreRightAndStayInBounds(t *testing.T) {
	t.Run("float32", func(t *testing.T) {
		eachTrial(t, checkMaps[float32], checkFunctions[float32], checkWidening, checkNarrowing, checkArgMax, checkPasses[float32], checkTwist[float32], checkGrids[float32], checkFused[float32], checkFilters, checkInterpolation, checkMirror[float32])
	})
	t.Run("float64", func(t *testing.T) {
		eachTrial(t, checkMaps[float64], checkFunctions[float64], checkConversions, checkPasses[float64], checkTwist[float64], checkGrids[float64], checkMirror[float64])
	})
}

// CI sets the variable to the sets that it knows the processor to have.
func TestExpectedSets(t *testing.T) {
	var names []string
	for _, s := range Sets[float32]() {
		names = append(names, s.Name)
	}
	got := strings.Join(names, " ")
	if t.Log(got); !strings.HasSuffix(got, "Go") || !strings.HasPrefix(got, os.Getenv("GPUDSP_TEST_SIMD")) {
		t.Errorf("the sets are %s", got)
	}
}

func TestAShortBufferPanics(t *testing.T) {
	for _, s := range Sets[float32]() {
		v, order := s.Lanes, s.NewOrder([]int{3, 2, 1, 0})
		enough, rows := make([]float32, 4096), func(n int) *Grid[float32] {
			x := make([]float32, n)
			return &Grid[float32]{Re: x, Im: x[1:], Paired: true, Down: 2 * v, Across: 2}
		}
		for name, call := range map[string]func(){
			"Add":      func() { s.Add(enough[:2*v], enough, enough[:2*v-1]) },
			"PowerAdd": func() { s.PowerAdd(enough[:v], enough[:2*v-1], enough) },
			"Product":  func() { s.Product(enough[:v], enough, enough, enough, enough[:2*v-1]) },
			"Zip":      func() { s.Zip(enough[:2*v-1], enough[:v], enough) },
			"Mix":      func() { s.Mix(enough[:2*v], enough[:2*v-1], enough, enough) },
			"Interpolate": func() {
				s.Interpolate(enough[:2*v], enough[:2*v+13], new(NewInterpolator(enough, 8, 1)), 0, 1, make([]Place, v))
			},
			"LastPass":       func() { s.LastPass(enough[:16*v-1], 4, 2) },
			"no butterflies": func() { s.LastPass(enough, 4, 0) },
			"TwiddledPass":   func() { s.TwiddledPass(enough, enough[:11], 4, 1, 2) },
			"Gather":         func() { s.Gather(enough, rows(8*v-1), 0, 4, v, false) },
			"Scatter":        func() { s.Scatter(rows(8*v), 0, enough[:8*v-1], &order, v, false) },
			"GatheringPass":  func() { s.GatheringPass(enough, enough, 4, 2, rows(16*v-1), 0, false) },
			"ScatteringPass": func() {
				s.ScatteringPass(rows(4096), 0, enough[:22*v-1], new(s.NewOrder([]int{3, 0, 0, 0, 0, 0, 0, 0})), 8, 1, false)
			},
		} {
			func() {
				defer func() {
					if recover() == nil && (v > 1 || name != "ScatteringPass") {
						t.Errorf("%s: %s did not panic", s.Name, name)
					}
				}()
				call()
			}()
		}
	}
}
