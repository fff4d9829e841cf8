// Package cufft computes fast Fourier transforms of data on a device. Its interface
// follows NVIDIA's cuFFT, but it runs on every device, including the CPU. To transform
// ordinary Go slices, use package fft.
//
// A [Plan] fixes the transform's length, the number of transforms (the batch) and
// their [Layout] in memory. Make it once and run it many times. Each transform of a
// batch is called a row. A plan is safe for concurrent use, and checks lengths and
// overlaps before it queues any work.
//
// The forward transform of a row x of length n is
//
//	X[k] = sum over j of x[j] * exp(-2πi*j*k/n)
//
// and the inverse has the other sign. Neither is scaled by default, so a round trip
// multiplies by n.
//
// [RealPlan], [IQPlan] and [PlanarPlan] take real, integer and planar data. [Converter]
// and [Interleaver] change a layout or a type without a transform. On each type, the
// methods whose names end in Rows run only the first rows of the batch, and On moves
// the work to another stream or into a CUDA graph.
//
// [WithLoadFunc] and [WithStoreFunc] apply your own expression, such as a window, to each
// element as it is read or written. A [SpectrumPlan] stores a real number for each bin,
// such as its power.
//
// On CUDA, a plan uses either cuFFT or a kernel generated for it; see [Backend].
package cufft
