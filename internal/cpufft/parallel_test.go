package cpufft

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestParallelForCoversEachIndexOnce(t *testing.T) {
	setProcs(t, 4)
	var wg sync.WaitGroup
	for _, n := range []int{0, 1, 2, 3, 33, 1000, 100003} {
		for _, cost := range []int{0, 1, 1000, math.MaxInt} {
			wg.Go(func() {
				visits := make([]int, n)
				ParallelFor(n, cost, func(lo, hi int) {
					if lo >= hi {
						t.Errorf("n %d, cost %d: empty range at %d", n, cost, lo)
					}
					for i := lo; i < hi; i++ {
						visits[i]++
					}
				})
				if i := slices.IndexFunc(visits, func(v int) bool { return v != 1 }); i >= 0 {
					t.Errorf("n %d, cost %d: index %d visited %d times", n, cost, i, visits[i])
				}
			})
		}
	}
	wg.Wait()
}

func TestParallelForRunsSmallJobsInOnePiece(t *testing.T) {
	setProcs(t, 4)
	var calls atomic.Int32
	if ParallelFor(1000, 2, func(_, _ int) { calls.Add(1) }); calls.Load() != 1 {
		t.Errorf("%d calls, want 1", calls.Load())
	}
}

func TestParallelForUsesEveryCore(t *testing.T) {
	const cores = 4
	setProcs(t, cores)
	var arrived sync.WaitGroup
	arrived.Add(cores)
	ParallelFor(cores, grain, func(_, _ int) {
		arrived.Done()
		arrived.Wait() // deadlocks unless all the calls run at once
	})
}

func TestParallelForDoesNotAllocate(t *testing.T) {
	setProcs(t, 4)
	if allocates(func() { ParallelFor(64, grain, func(_, _ int) {}) }) {
		t.Error("calls allocate")
	}
}
