// Package fuse runs your own element-wise expressions as a single kernel, on any device.
//
// Build an [Expr] from views. This only describes the work:
//
//	power := fuse.Of(a).Mul(fuse.Of(b).Conj()).Power()
//
// Then run it. [Eval] stores its values, and [Sum] and [ArgMax] reduce each of its rows.
// Each run reads the current contents of the views, and writes no intermediate values to
// memory. An expression can also run inside an FFT; see
// [github.com/gpudsp/gpudsp/cufft.WithLoadFunc].
//
// # Rows
//
// An expression's values form a matrix, stored row by row. [Of] reads a view that has an
// element for every position. [ByColumn] reads a view with one element per column, such as
// a window, and [ByRow] one with an element per row. The shape follows from the lengths of
// those views and of dst. Lengths that do not agree give [gpudsp.ErrLength].
//
// # Compiling
//
// A device compiles an expression on its first run, and keeps the 256 most recently used
// kernels. Expressions share a kernel if they differ only in their views, their lengths and
// their first ten constants. Building an expression allocates, and so does its first run.
// Later runs allocate nothing.
//
// # Limits and errors
//
// An expression may use [Of], [OfIQ], [ByColumn] and [ByRow] four times in all, and may have
// 200 operations. Div, Abs, Angle, [Sqrt], [Log], [Exp], [Decibels] and [Phasor] each count as
// eight, and a view or a constant as one. An Expr that is used twice counts once. Running an
// expression gives [gpudsp.ErrInvalid] if it exceeds these limits, or contains a zero Expr or
// a constant that is not finite.
//
// No expression can read or write outside its views. Overlaps, empty inputs, NaNs and CUDA
// graphs are treated as in package [vec].
package fuse
