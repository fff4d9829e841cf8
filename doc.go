// Package gpudsp is safe, fast GPU signal processing for Go. This package holds
// devices, streams and memory; package cufft holds the transforms.
//
// [Open] a [Device], make a [Stream], and put data in a [DeviceSlice]. Work
// reads from a [View] of a slice and writes to a [MutView]. The CPU is a device
// too, with the same checks and the same results, so programs run anywhere.
//
// # The promise
//
// A program that imports neither package driver nor unsafe, and runs no CUDA
// code of its own, cannot corrupt memory, read freed memory or race on the GPU.
// Misuse returns an error before anything is queued.
//
//   - Any goroutine may make any call.
//   - Close may be called at any time, in any order, and more than once. Queued
//     work finishes first, and later use gives [ErrClosed]. What is never closed
//     is released after garbage collection.
//   - Streams order themselves. Work waits for earlier work on other streams
//     that wrote the bytes it uses, or read the bytes it writes.
//   - A caller's Go slice is never in use once a call has returned. Copies that
//     do not block go through a [PinnedSlice].
//   - Lengths are exact, and count elements.
//   - Errors work with errors.Is and errors.As, and print a stack with %+v.
//
// Structs in this module may gain fields, so name the fields in their literals.
package gpudsp
