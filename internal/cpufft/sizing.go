package cpufft

import (
	"math"
	"runtime"
	"slices"
)

const (
	complexBytes = 16
	floatBytes   = 8

	// scratchBudget is the memory that a plan may spend on going parallel.
	scratchBudget = 512 << 20

	// workerSlack covers small structures and the allocator's rounding.
	workerSlack = 256 << 10

	// pointCost is the cost of transforming one point, in the units of workersFor.
	pointCost = 16

	// maxPoints keeps the arithmetic on lengths and bytes from overflowing. A
	// larger transform would take a good part of the address space.
	maxPoints = math.MaxInt / 128
)

// Footprint returns an upper bound on the bytes of tables and scratch held by a
// plan of the given shape (without the batch) and batch, complex or real and of
// either precision, made at the present GOMAXPROCS. It is [math.MaxInt64] for a
// shape too large to address.
func Footprint(shape []int, batch int) int64 {
	return max(newSizing(shape, batch, single).bytes, newSizing(shape, batch, double).bytes)
}

// A sizing says how much scratch a plan holds. The same one serves both domains.
type sizing struct {
	workers int
	grids   int // how many rows can be in progress at once
	sharers int // how many workers one row can keep busy
	bytes   int64
}

func newSizing(shape []int, batch int, p precision) sizing {
	points := 1
	for _, n := range shape {
		if n > maxPoints/points {
			return sizing{workers: 1, grids: 1, sharers: 1, bytes: math.MaxInt64}
		}
		points *= n
	}
	grid, worker := complexBytes*float64(points), workerBytes(shape, p)
	affordable := func(each float64) int { return min(runtime.GOMAXPROCS(0), 1+int(scratchBudget/each)) }
	longest := slices.Max(shape)

	s := sizing{
		grids:   min(workersFor(batch, points*pointCost), affordable(worker+grid)),
		sharers: min(workersFor(points/longest, longest*pointCost), affordable(worker)),
		bytes:   math.MaxInt64,
	}
	s.workers = max(s.grids, s.sharers)
	if bytes := float64(s.workers)*worker + float64(s.grids)*grid; bytes < math.MaxInt64 {
		s.bytes = int64(bytes)
	}
	return s
}

// workerBytes bounds the memory of one worker, with the tables that it shares.
func workerBytes(shape []int, p precision) float64 {
	bytes := workerSlack + floatBytes*float64(shape[len(shape)-1]) // the samples
	for _, n := range shape {
		bytes += kernelBytes(n, p) + complexBytes*float64(n) // a column, or a widened line
	}
	return bytes
}
