package fft

import (
	"fmt"
	"testing"
	"time"

	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// BenchmarkTuning shows what each tuning value is worth. Run it with
// -benchtime 1x. The best number of lanes for buffers is directLanes.
func BenchmarkTuning(b *testing.B) {
	for _, c := range []struct {
		memory string
		lanes  []int
	}{{"slices", []int{6, 8, 12, 16}}, {"buffers", []int{2, 3, 4, 8}}} {
		b.Run(c.memory, func(b *testing.B) {
			w := newWorkload(b, 4096, Size(32, 4096), c.memory == "buffers")
			t := defaultTuning()
			for _, t.chunkBytes = range []int{1 << 20, 2 << 20, 4 << 20, 8 << 20} {
				for _, t.lanes = range c.lanes {
					t.directLanes = t.lanes
					w.try(b, fmt.Sprintf("chunk=%dK/lanes=%d", t.chunkBytes>>10, t.lanes), t, Size(1, 2))
				}
			}
		})
	}
	for _, s := range [][2]int{{4096, 1}, {4096, 4}, {4096, 8}, {4096, 16}, {4096, 64}, {1023, 16}, {4099, 1}, {32768, 1}, {65536, 1}} {
		b.Run(fmt.Sprintf("%dx%d", s[0], s[1]), func(b *testing.B) {
			w, t := newWorkload(b, s[0], s[1], false), defaultTuning()
			t.mappedBytes = t.chunkBytes
			w.try(b, "mapped", t, Size(1, 30))
			t.mappedBytes = 0
			w.try(b, "copied", t, Size(1, 30))
		})
	}
}

// try measures the workload with another tuning. It keeps the engine, whose
// buffers are slow to make.
func (w workload) try(b *testing.B, name string, t tuning, reps int) {
	b.Run(name, func(b *testing.B) {
		e := w.engine
		Check(b, e.ClearCache())
		Check(b, e.lanes.close())
		e.tuning, e.lanes = t, newLanePool[complex64](e.device, t)
		var median time.Duration
		for b.Loop() {
			median = Median(b, reps, w.run)
		}
		b.ReportMetric(float64(median), "ns/op")
		w.check(b)
	})
}
