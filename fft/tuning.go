package fft

import "runtime"

// tuning holds the numbers that trade memory against speed. BenchmarkTuning
// sweeps them.
type tuning struct {
	chunkBytes  int // the most that one copy or transform handles, unless a row is longer
	mappedBytes int // inputs up to this size are transformed in host memory; at most chunkBytes
	rowBudget   int // bytes of device memory for rows longer than a chunk, unless one is longer still
	lanes       int // in the whole engine
	directLanes int // for a call between two buffers, where the host copies nothing
}

func defaultTuning() tuning {
	return tuning{
		chunkBytes:  4 << 20,
		mappedBytes: 256 << 10,
		rowBudget:   256 << 20,
		lanes:       min(16, runtime.GOMAXPROCS(0)),
		directLanes: 3,
	}
}
