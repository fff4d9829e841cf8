// Package gpudsp provides the devices, streams and memory for signal processing on
// a GPU or the CPU. The operations are in the packages cufft, fft, dsp, vec and gnss.
//
// A program calls [Open] to get a [Device], and makes a [Stream], which is a queue
// of work for that device. It copies samples to a [DeviceSlice] with [Upload]. Each
// operation reads a [View] of such a slice and writes a [MutView]. [Download] waits
// for the work and copies the results back. The CPU is a device too, so the same
// program runs without a GPU.
//
// # Safety
//
// A program that imports neither package driver nor unsafe, and runs no CUDA code
// of its own, cannot corrupt memory, read freed memory or cause a data race on a
// device. Misuse returns an error before anything is queued.
//
//   - Any goroutine may make any call.
//   - Close may be called at any time, in any order, and more than once. Queued
//     work still finishes, and later use gives [ErrClosed]. Anything that is never
//     closed is released after garbage collection.
//   - Waits between streams are automatic. Work waits for earlier writes to the
//     bytes that it uses, and a write also waits for earlier reads.
//   - You may reuse a Go slice as soon as the call that took it returns. To copy
//     without blocking, use a [PinnedSlice].
//   - Lengths count elements, and must be exact.
//   - Errors work with errors.Is and errors.As, and print a stack with %+v.
//
// Structs in this module may gain fields, so use field names in their literals.
package gpudsp
