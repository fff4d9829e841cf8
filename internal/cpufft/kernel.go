package cpufft

import "github.com/gpudsp/gpudsp/internal/simd"

// A kernel transforms lines of one length. Once it is prepared, it is safe for concurrent use.
type kernel[T simd.Float] interface {
	// Needs costs nothing, since it is asked before memory is found for the tables.
	Needs() needs
	Prepare()
	Run(j *job[T], w *Worker[T], scratch []T)
}

// needs describe a kernel. The sizes count numbers.
type needs struct {
	cost  float64 // of a line, in instructions
	width int     // how many lines it takes at once
	// helper is the scratch for each core that helps with one line, or 0 if none can.
	tables, scratch, helper int
}

// A job is some lines, which are columns of two grids. The first starts so many numbers into each.
type job[T simd.Float] struct {
	dst, src simd.Grid[T]
	to, from int
	lines    int
	inverse  bool
}

// planes returns the grid of some lines of n points in scratch, and the rest of that.
func planes[T simd.Float](scratch []T, n, lines int) (simd.Grid[T], []T) {
	half := simd.Padded[T](n * lines)
	return simd.Grid[T]{Re: scratch[:n*lines], Im: scratch[half:][:n*lines], Down: 1, Across: n}, scratch[2*half:]
}
