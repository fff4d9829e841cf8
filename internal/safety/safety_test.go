package safety

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/gpudsp/gpudsp/driver"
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
	for _, tc := range []struct {
		name                     string
		goroutines, seeds, steps int
	}{
		{"solo", 1, 3, Size(2000, 20_000)},
		{"crowd", Size(4, 8), Size(3, 12), Size(3000, 50_000)},
	} {
		eachSeed(t, tc.name, tc.seeds, func(t *testing.T, seed uint64) {
			Each(t, func(e Env) {
				// A software GPU is slow to load kernels, so it leaves them to the soak.
				w := newWorld(e, setting{seed: seed, goroutines: tc.goroutines, kernels: OnGPU || !e.Imported()})
				w.run(scaled(tc.steps))
				w.finish()
			})
		})
	}
}

// A call that the driver fails may leave anything in its own results. All else must
// stay right, in order, and free of leaks.
func TestModelWithFailingDriver(t *testing.T) {
	if OnGPU {
		t.Skip("needs the stand-in")
	}
	for name, goroutines := range map[string]int{"solo": 1, "crowd": 4} {
		eachSeed(t, name, 3, func(t *testing.T, seed uint64) {
			CUDA(t, func(e Env) {
				w := newWorld(e, setting{seed: seed, goroutines: goroutines, failures: true, kernels: true})
				rng, rounds := Rand(seed), scaled(150)
				for range rounds {
					e.StandIn.FailCall(1+rng.IntN(30), driver.CUDA_ERROR_UNKNOWN)
					w.run(16)
				}
				e.StandIn.FailCall(0, driver.CUDA_ERROR_UNKNOWN)
				w.finish()
				if n := w.trace.outcomes[injected]; n < rounds/4 {
					e.Errorf("only %d of %d failures were reported", n, rounds)
				}
			})
		})
	}
}
