package monitor

import "fmt"

// A Figure is a value that not every GPU, driver or user account can read.
type Figure[T any] struct {
	Value T    // zero unless Known
	Known bool // the GPU reported it
}

// String returns the value as %v prints it, or "unknown".
func (f Figure[T]) String() string {
	if !f.Known {
		return "unknown"
	}
	return fmt.Sprint(f.Value)
}

// Status is one reading of a GPU.
type Status struct {
	DriverVersion Figure[string] // such as "580.65.06"

	// The total includes what the driver reserves for itself, so it can be more
	// than used plus free, and more than CUDA's total.
	MemoryTotalBytes Figure[int64]
	MemoryUsedBytes  Figure[int64]
	MemoryFreeBytes  Figure[int64]

	// Utilisation is a share of the driver's last sample period, which lasts up
	// to a second.
	GPUBusyPercent    Figure[int] // a kernel was running
	MemoryBusyPercent Figure[int] // memory was being read or written

	SMClockMHz        Figure[int] // of the multiprocessors
	MaxSMClockMHz     Figure[int]
	MemoryClockMHz    Figure[int]
	MaxMemoryClockMHz Figure[int]

	TemperatureCelsius Figure[int]     // of the chip
	PowerWatts         Figure[float64] // drawn by the board
	PowerLimitWatts    Figure[float64] // above which the driver lowers the clocks

	Throttle Figure[Throttle]
}
