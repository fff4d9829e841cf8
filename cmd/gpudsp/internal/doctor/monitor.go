package doctor

import (
	"errors"
	"os"
	"strings"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda/monitor"
)

const nvmlAdvice = "NVML is optional, and gives a GPU's load, clocks and power. It comes with NVIDIA's driver, " +
	"in the package that has nvidia-smi. A container needs the driver capability \"utility\"."

// readMonitor returns a GPU's figures, or nil, and notes the state of NVML.
func (e *exam) readMonitor(d *gpudsp.Device) *Reading {
	m, err := monitor.Open(d)
	e.nvml.Path = loadedFile("libnvidia-ml.so")
	if err != nil {
		if e.nvml.Status, e.nvml.Detail = Failed, err.Error(); e.nvml.Path == "" && errors.Is(err, gpudsp.ErrNoDevice) {
			e.nvml.Status = Missing
		}
		e.advise(nvmlAdvice)
		return nil
	}
	defer m.Close()
	s, err := m.Read()
	if err != nil {
		e.nvml.Status, e.nvml.Detail = Failed, err.Error()
	} else if e.nvml.Status == Skipped {
		e.nvml.Status, e.nvml.Detail = OK, ""
	}
	e.nvml.Version = s.DriverVersion.Value
	return newReading(s)
}

func newReading(s monitor.Status) *Reading {
	return &Reading{
		MemoryUsedBytes: known(s.MemoryUsedBytes), MemoryFreeBytes: known(s.MemoryFreeBytes),
		GPUBusyPercent: known(s.GPUBusyPercent), MemoryBusyPercent: known(s.MemoryBusyPercent),
		SMClockMHz: known(s.SMClockMHz), MaxSMClockMHz: known(s.MaxSMClockMHz),
		MemoryClockMHz: known(s.MemoryClockMHz), MaxMemoryClockMHz: known(s.MaxMemoryClockMHz),
		TemperatureCelsius: known(s.TemperatureCelsius),
		PowerWatts:         known(s.PowerWatts), PowerLimitWatts: known(s.PowerLimitWatts),
		Throttle: known(monitor.Figure[string]{Value: s.Throttle.String(), Known: s.Throttle.Known}),
	}
}

func known[T any](f monitor.Figure[T]) *T {
	if !f.Known {
		return nil
	}
	return &f.Value
}

// loadedFile returns the path of a library that this process has loaded, or "".
func loadedFile(name string) string {
	mappings, _ := os.ReadFile("/proc/self/maps") // without it, the path is unknown
	for line := range strings.Lines(string(mappings)) {
		if _, path, _ := strings.Cut(line, "/"); strings.Contains(path, name) {
			return "/" + strings.TrimSpace(path)
		}
	}
	return ""
}
