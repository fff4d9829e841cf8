// Package vec does element-wise arithmetic, conversions and reductions, on any device.
//
// Each function queues its work on a stream, as [gpudsp.Copy] does. There is nothing to
// plan or close. A function's first call on a device compiles it, which on CUDA needs NVRTC.
// Later calls allocate nothing. The functions can be recorded in a CUDA graph.
//
// To do several steps in one pass over memory, use package [github.com/gpudsp/gpudsp/vec/fuse].
//
// # Lengths and overlaps
//
// All of a function's views have the same length, unless it says otherwise. A call with no
// elements does nothing. To work in place, pass the same memory as dst and as an input whose
// elements have the same size. Any other overlap with dst gives [gpudsp.ErrOverlap].
// A call that returns an error has queued nothing.
//
// # Numbers
//
// Arithmetic is in single precision. A NaN affects only its own element, or its own row in
// a reduction. A GPU may flush numbers below 1.2e-38 to zero.
package vec
