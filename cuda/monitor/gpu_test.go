//go:build gpu

package monitor_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda/monitor"
)

// within checks that a figure is known, and in a range.
func within[T int | int64 | float64](t *testing.T, name string, f monitor.Figure[T], lo, hi T) {
	t.Helper()
	if !f.Known || f.Value < lo || f.Value > hi {
		t.Errorf("%s is %v, want %v to %v", name, f, lo, hi)
	}
}

// withinIfKnown is within for a figure that some GPUs lack.
func withinIfKnown[T int | float64](t *testing.T, name string, f monitor.Figure[T], lo, hi T) {
	t.Helper()
	if f.Known {
		within(t, name, f, lo, hi)
	}
}

func openGPU(t *testing.T) (*gpudsp.Device, *monitor.Monitor) {
	t.Helper()
	dev, err := gpudsp.Open("cuda")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	mon, err := monitor.Open(dev)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mon.Close() })
	return dev, mon
}

func TestRealGPUIsPlausible(t *testing.T) {
	const held = 1 << 30
	dev, mon := openGPU(t)
	stream := must(dev.NewStream())
	defer must(gpudsp.Alloc[uint8](stream, held)).Close()
	if err := stream.Sync(); err != nil {
		t.Fatal(err)
	}
	s, err := mon.Read()
	if err != nil {
		t.Error(err)
	}
	t.Logf("%v: %+v", dev, s)

	if !regexp.MustCompile(`^\d{3,}\.\d+`).MatchString(s.DriverVersion.Value) {
		t.Errorf("driver version %v", s.DriverVersion)
	}
	total := dev.Info().TotalMemory
	within(t, "total memory", s.MemoryTotalBytes, total-total/100, total+total/10)
	within(t, "used memory", s.MemoryUsedBytes, held, s.MemoryTotalBytes.Value)
	within(t, "free memory", s.MemoryFreeBytes, 0, s.MemoryTotalBytes.Value-s.MemoryUsedBytes.Value)
	within(t, "temperature", s.TemperatureCelsius, 5, 110)
	within(t, "SM clock", s.SMClockMHz, 100, 5000)
	within(t, "memory clock", s.MemoryClockMHz, 100, 30000)
	withinIfKnown(t, "maximum SM clock", s.MaxSMClockMHz, max(500, s.SMClockMHz.Value), 5000)
	withinIfKnown(t, "maximum memory clock", s.MaxMemoryClockMHz, 500, 30000)
	withinIfKnown(t, "GPU utilisation", s.GPUBusyPercent, 0, 100)
	withinIfKnown(t, "memory utilisation", s.MemoryBusyPercent, 0, 100)
	withinIfKnown(t, "power", s.PowerWatts, 1, 2000)
	withinIfKnown(t, "power limit", s.PowerLimitWatts, 10, 2000)
}

func TestRealMonitorOutlivesItsDevice(t *testing.T) {
	for range 2 { // NVML starts again after its last user has closed it
		dev, mon := openGPU(t)
		if err := dev.Close(); err != nil {
			t.Fatal(err)
		}
		if s, err := mon.Read(); err != nil || !s.MemoryTotalBytes.Known {
			t.Errorf("got %+v, %v", s, err)
		}
		if err := mon.Close(); err != nil {
			t.Error(err)
		}
		if _, err := mon.Read(); !errors.Is(err, gpudsp.ErrClosed) {
			t.Errorf("got %v, want ErrClosed", err)
		}
	}
}
