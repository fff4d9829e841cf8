package cpufft

import (
	"math"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// orderedEnds counts the stores that come before their row is fully loaded.
type orderedEnds struct {
	lines         int32
	loads         []atomic.Int32
	stores, early atomic.Int32
}

func (o *orderedEnds) load(_ *worker, _ []complex128, row, _ int) { o.loads[row].Add(1) }

func (o *orderedEnds) store(_ *worker, _ []complex128, row, _ int) {
	o.stores.Add(1)
	if o.loads[row].Load() != o.lines {
		o.early.Add(1)
	}
}

// A real plan in place, whose two slices share their bytes, depends on this order.
func TestRowIsReadBeforeItIsWritten(t *testing.T) {
	setProcs(t, 4)
	for _, ns := range parallelCases {
		a := layout.Pack(ns...)
		lines := a[0].Stride / ns[len(ns)-1]
		o := &orderedEnds{lines: int32(lines), loads: make([]atomic.Int32, ns[0])}
		e := newEngine(o, a, realDomain, double)
		e.run(ns[0])
		if len(e.workers) != 4 {
			t.Errorf("%v: %d workers, want 4", ns, len(e.workers))
		}
		if stores, early := int(o.stores.Load()), o.early.Load(); stores != ns[0]*lines || early != 0 {
			t.Errorf("%v: %d stores, %d of them early; want %d, none early", ns, stores, early, ns[0]*lines)
		}
	}
}

// allocates reports whether every one of many calls allocates. Some may, while
// the runtime fills its caches of goroutines and starts its threads.
func allocates(call func()) bool {
	var before, after runtime.MemStats
	for range 200 {
		runtime.ReadMemStats(&before)
		call()
		runtime.ReadMemStats(&after)
		if after.Mallocs == before.Mallocs {
			return false
		}
	}
	return true
}

func TestCallsDoNotAllocate(t *testing.T) {
	for _, procs := range []int{1, 4} {
		setProcs(t, procs)
		for _, ns := range [][]int{{2, 8}, {20, 251}, {1, 64, 80}} {
			a, half := layout.Pack(ns...), layout.Pack(halved(ns)...)
			n, _ := a.Len()
			x, samples := make([]complex64, n), make([]float32, n)
			p, r := New[complex64](a, a), NewReal[float32, complex64](a, half)
			if allocates(func() {
				p.Execute(x, x, ns[0], +1)
				r.Forward(x, samples, ns[0])
				r.Inverse(samples, x, ns[0])
			}) {
				t.Errorf("%v on %d cores: calls allocate", ns, procs)
			}
		}
	}
}

func TestFootprintBoundsAPlan(t *testing.T) {
	setProcs(t, 4)
	for _, ns := range [][]int{{1, 1}, {9, 1 << 16}, {9, 20011}, {1, 2 * 20011}, {1, 300, 400}, {5, 10007, 2, 3}, {2, 16368}} {
		for _, d := range []domain{complexDomain, realDomain} {
			for _, p := range []precision{single, double} {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				e := newEngine(nil, layout.Pack(ns...), d, p)
				e.prepare()
				runtime.ReadMemStats(&after)
				used, bound := int64(after.TotalAlloc-before.TotalAlloc), e.size.bytes
				if used > min(bound, Footprint(ns[1:], ns[0])) || bound > 3*used+4*workerSlack {
					t.Errorf("%v in domain %d, precision %d: used %d bytes, bound %d", ns, d, p, used, bound)
				}
			}
		}
	}
}

func TestFootprintOfHugePlans(t *testing.T) {
	setProcs(t, 16)
	for _, shape := range [][]int{{math.MaxInt}, {1 << 22, 1 << 21, 1 << 21}, {maxPoints}} {
		if got := Footprint(shape, math.MaxInt); got < maxPoints*64 {
			t.Errorf("%v: got %d", shape, got)
		}
	}
	shape := []int{1 << 22}
	if extra := Footprint(shape, math.MaxInt) - Footprint(shape, 1); extra <= 0 || extra > scratchBudget {
		t.Errorf("a large batch adds %d bytes, want some, and at most %d", extra, scratchBudget)
	}
}
