package safety

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	. "github.com/gpudsp/gpudsp/internal/devtest"
	fused "github.com/gpudsp/gpudsp/internal/formula"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	scale     = flag.Float64("scale", 1, "multiplies the length of each run")
)

func TestMain(m *testing.M) {
	fused.SegmentLen = segmentLen
	os.Exit(Main(m))
}

func scaled(n int) int { return int(float64(n) * *scale) }

// eachSeed runs a subtest for each of n seeds.
func eachSeed(t *testing.T, name string, n int, test func(t *testing.T, seed uint64)) {
	for i := range uint64(n) {
		t.Run(fmt.Sprintf("%s/seed=%d", name, *firstSeed+i), func(t *testing.T) { test(t, *firstSeed+i) })
	}
}

// finish ends a run, in the way that its seed says, and makes sure that it was not idle.
func (w *world) finish() {
	w.checkAll()
	switch w.seed % 3 {
	case 0:
		w.closeAll()
	case 1:
		w.closeDevice()
	}
	w.loseAll()

	calls, operations := w.trace.counts()
	w.Logf("%d calls, %d operations done, %d words compared, %d of them telling; %v", calls, operations, w.compared.Load(), w.telling.Load(), w.trace.outcomes)
	w.Log("operations:", w.trace.verbs)
	if calls > 1000 && (operations < calls/10 || w.telling.Load() < w.compared.Load()/10) {
		w.Error("too little was done or checked")
	}
}

func TestModel(t *testing.T) {
	Alone(t)
	for _, tc := range []struct {
		name                     string
		goroutines, seeds, steps int
	}{
		{"solo", 1, 3, Size(2000, 20_000)},
		{"crowd", Size(4, 8), Size(3, 12), Size(3000, 50_000)},
	} {
		eachSeed(t, tc.name, tc.seeds, func(t *testing.T, seed uint64) {
			Each(t, func(e Env) {
				// A software GPU is slow to load kernels. It takes two of the runs, and leaves most kernels to the soak.
				software := e.Imported() && !OnGPU
				if software && (tc.goroutines == 1 || seed%3 == 2) {
					e.Skip("another seed stands for this one")
				}
				w := newWorld(e, setting{seed: seed, goroutines: tc.goroutines, kernels: !software})
				w.run(scaled(tc.steps))
				w.finish()
			})
		})
	}
}

// cuFFT uploads a plan's tables in the background, and may share tables and code between plans. So this
// runs plans at once, while others are being made and destroyed.
func TestPlanChurn(t *testing.T) {
	Alone(t)
	Queuing(t, func(e Env) {
		w := newWorld(e, setting{seed: *firstSeed, goroutines: 4, brisk: true})
		w.steps = append(slices.Repeat([]step{(*worker).transformOnce, (*worker).transform, (*worker).refresh}, 5), (*worker).collect)
		w.run(scaled(600))
		w.finish()
	})
}
