// Package simd has the CPU's vector routines: AVX2, AVX-512 and NEON in generated assembly, and
// plain Go for the rest. It is the only package that calls assembly. Assembly checks no bounds, so
// each method here does that first, and panics as an index out of range would.
//
// The routines for transforms (block.go, grid.go) and filters (filter.go) work on blocks. A block holds one transform in each lane.
// Its element j is a vector of the real parts of their points j, and then a vector of the
// imaginary parts. The other routines (maps.go, functions.go) work on plain slices.
package simd

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/gpudsp/gpudsp/internal/raw"
)

//go:generate go run ./gen

// Float is a type of number that has routines.
type Float interface{ float32 | float64 }

// MaxRadix is the longest butterfly.
const MaxRadix = 32

// The numbers of the routines. Those of a pass add its radix, or its radix times forms and then a form.
const (
	addRoutine = iota
	subRoutine
	mulRoutine
	divRoutine
	mulAddRoutine
	squaresAddRoutine
	powerAddRoutine
	mulSubRoutine
	maxRoutine
	minRoutine
	argMaxRoutine
	ifLessRoutine
	sqrtRoutine
	roundRoutine
	logRoutine
	expRoutine
	atan2Routine
	narrowInt8Routine
	narrowUint8Routine
	narrowInt16Routine
	narrowInt8PairsRoutine
	narrowUint8PairsRoutine
	narrowInt16PairsRoutine
	absRoutine
	negRoutine
	sinPiRoutine
	cosPiRoutine
	fillRoutine
	sumRoutine
	productRoutine
	zipRoutine
	unzipRoutine
	widenInt8Routine
	widenUint8Routine
	widenInt16Routine
	widenInt8PairsRoutine
	widenUint8PairsRoutine
	widenInt16PairsRoutine
	toDoubleRoutine
	toSingleRoutine
	untangleRoutine
	tangleRoutine
	twistRoutine
	factoredTwistRoutine
	gatherPairsRoutine
	gatherPlanesRoutine
	scatterPairsRoutine
	scatterPlanesRoutine
	gatherPairedLinesRoutine
	gatherPlaneLinesRoutine
	scatterPairedLinesRoutine
	scatterPlaneLinesRoutine
	bandRoutine
	weighRoutine
	spinRoutine
	correlateInt8Routine
	correlateRoutine
	mixRoutine
	interpolateRoutine
	twiddledRoutines
	lastRoutines       = twiddledRoutines + MaxRadix + 1
	gatheringRoutines  = lastRoutines + MaxRadix + 1
	scatteringRoutines = gatheringRoutines + forms*(MaxRadix+1)
	routines           = scatteringRoutines + forms*(MaxRadix+1)
)

type assembly func(a, b, c, d, k unsafe.Pointer, n, m int)

// A listing is what the generator wrote for one instruction set and precision.
type listing [routines]struct {
	call      assembly
	cost      int // of one round of its loop, in instructions
	constants []float64
}

// An extension is an instruction set that this processor has.
type extension struct {
	name           string
	bytes          int // in a vector
	single, double *listing
}

// A Set is the routines of one instruction set. It is safe for concurrent use.
type Set[T Float] struct {
	Name string
	// Lanes is how many numbers a vector holds, which is a power of two. It is 1 for plain Go.
	Lanes int

	shift    int // the logarithm of Lanes
	routines [routines]struct {
		call      assembly // nil in plain Go
		cost      int
		constants unsafe.Pointer // a vector of each
	}
	butterflies [MaxRadix + 1]goButterfly[T]
}

var (
	singles = sync.OnceValue(newSets[float32])
	doubles = sync.OnceValue(newSets[float64])
)

// Sets returns those that this processor can run, from the widest down to plain Go.
func Sets[T Float]() []*Set[T] {
	if raw.SizeOf[T]() == 4 {
		return any(singles()).([]*Set[T])
	}
	return any(doubles()).([]*Set[T])
}

// Best returns the widest set.
func Best[T Float]() *Set[T] { return Sets[T]()[0] }

func newSets[T Float]() (sets []*Set[T]) {
	for _, e := range extensions() {
		s, listed := &Set[T]{Name: e.name, Lanes: e.bytes / raw.SizeOf[T]()}, e.single
		if s.shift = bits.TrailingZeros(uint(s.Lanes)); raw.SizeOf[T]() == 8 {
			listed = e.double
		}
		for i, r := range listed {
			s.routines[i].call, s.routines[i].cost = r.call, r.cost
			if r.constants != nil {
				vectors := Aligned[T](len(r.constants) * s.Lanes)
				for j := range vectors {
					vectors[j] = T(r.constants[j/s.Lanes])
				}
				s.routines[i].constants = first(vectors)
			}
		}
		sets = append(sets, s)
	}
	return append(sets, &Set[T]{Name: "Go", Lanes: 1, butterflies: goButterflies[T]()})
}

// Alignment is the size of the widest vector, and of a cache line.
const Alignment = 64

// Padded rounds a number of elements up to whole cache lines.
func Padded[T Float | byte](n int) int {
	line := Alignment / raw.SizeOf[T]()
	return (n + line - 1) &^ (line - 1)
}

// Aligned returns n zeroes, of a type with no pointers, that start at a multiple of [Alignment] bytes.
func Aligned[T any](n int) []T {
	size := raw.SizeOf[T]()
	all := make([]T, n+Alignment/size)
	skip := int(-uintptr(first(all))%Alignment) / size
	return all[skip : skip+n : skip+n]
}

func first[T any](x []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(x)) }

// reach returns the start of x, which must have at least n elements. n must be positive.
func reach[T any](x []T, n int) unsafe.Pointer {
	_ = x[n-1]
	return first(x)
}
