package safety

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	. "github.com/gpudsp/gpudsp/internal/devtest"
)

var (
	operations = flag.Int("operations", 0, "how many operations the soak does, in place of its default")
	within     = flag.Duration("within", 0, "the time after which the soak gives up, and checks what it has done")
)

// The soak is the model's run at full speed, on one set of pools. With -v it reports each of its laps,
// and its progress in between.
func TestSoak(t *testing.T) {
	Alone(t)
	if OnGPU && testing.Short() {
		t.Skip("the sanitizer has memory and threads of its own")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is so small that it would never rest
	const laps, progressEvery = 12, 10 * time.Second
	target := *operations
	if target == 0 {
		target = scaled(Size(3000, 1_000_000))
	}
	Each(t, func(e Env) {
		start := time.Now()
		w := newWorld(e, setting{seed: *firstSeed, goroutines: Size(4, 6), brisk: true, long: target >= 100_000, kernels: true})
		gauges, done, reported := gauges(e), 0, time.Now()
		report := func(readings string) {
			e.Logf("%8d operations in %5.1f s%s", done, time.Since(start).Seconds(), readings)
			reported = time.Now()
		}
		inTime := func() bool { return *within == 0 || time.Since(start) < *within }
		for lap := 1; lap <= laps && inTime(); lap++ {
			for done*laps < target*lap && inTime() {
				w.run(max(w.goroutines, min(target/laps/8, 10_000)))
				if _, done = w.trace.counts(); time.Since(reported) > progressEvery {
					report("")
				}
			}
			settle(e)
			readings := ""
			for _, g := range gauges {
				g.readings = append(g.readings, g.read())
				readings += fmt.Sprintf(", %d %s", g.readings[lap-1], g.name)
			}
			report(readings)
		}
		for _, g := range gauges {
			if growth := growth(g.readings); growth > g.limit {
				e.Errorf("%s grew by %d, want at most %d: %v", g.name, growth, g.limit, g.readings)
			}
		}
		w.finish()
		if done < target {
			e.Errorf("only %d of %d operations were done within %v", done, target, *within)
		}
	})
}

// growth compares the least of the late readings with the greatest of the early ones, since a leak raises
// all of the late ones and noise only some. It leaves out the first lap, which warms up.
func growth(readings []int64) int64 {
	const early, late = 2, 3
	if len(readings) < 1+early+late {
		return 0
	}
	return slices.Min(readings[len(readings)-late:]) - slices.Max(readings[1:][:early])
}
