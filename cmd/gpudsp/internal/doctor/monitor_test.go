package doctor

import (
	"encoding/json"
	"testing"

	"github.com/gpudsp/gpudsp/cuda/monitor"
)

func TestReadingShowsOnlyKnownFigures(t *testing.T) {
	r := newReading(monitor.Status{
		MemoryUsedBytes: monitor.Figure[int64]{Value: 3 << 29, Known: true},
		GPUBusyPercent:  monitor.Figure[int]{Known: true},
		Throttle:        monitor.Figure[monitor.Throttle]{Value: monitor.ThrottlePowerLimit, Known: true},
	})
	if got, want := r.text(), "1.5 GiB used, 0% busy, throttle: power limit"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	const want = `{"memory_used_bytes":1610612736,"gpu_busy_percent":0,"throttle":"power limit"}`
	if got, err := json.Marshal(r); string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}
