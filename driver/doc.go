// Package driver binds NVIDIA's driver API, cuFFT and NVRTC. It is raw and
// unsafe: a wrong argument corrupts memory, as it would in C. Most programs
// should use package gpudsp instead.
//
// [LoadCUDA], [LoadFFT] and [LoadNVRTC] open the libraries of CUDA 12 or 13 at
// run time, so building needs no toolkit. Loading needs cgo and Linux on amd64 or
// arm64. Elsewhere the package still builds, and those functions return [ErrNotFound].
//
// [CUDA], [FFT] and [NVRTC] have a method for each C function, named without
// the library's prefix. Types and constants keep their C names, so NVIDIA's
// manuals apply. A failure is a [*CallError] that wraps the result code, or a
// [*SymbolError] if the loaded library lacks the function. Any goroutine may
// call any method, as far as the C function allows it.
//
// # Contexts
//
// CUDA's current context belongs to a thread, and goroutines move between
// threads. [CUDA.With] and [FFT.With] return values that push a context, make
// the call and pop the context, all within one cgo call.
//
// # Pointers
//
// A successful call allocates nothing on the Go heap, because its pointer
// arguments do not escape. So memory that C uses after the call returns, as in
// asynchronous copies, [CUDA.MemHostRegister] and [FFT.XtSetJITCallback], must
// be pinned with [runtime.Pinner] or lie outside the Go heap and stacks. The
// same holds for memory that an argument reaches through a second pointer,
// whether in a struct, an array or a union. Nothing checks this.
//
// Strings are copied for the call, and end at their first NUL byte.
//
// A function pointer is the address of a C function. That function may call back
// into Go from one of CUDA's own threads, or during the call that it was passed
// to, but not during any other call.
package driver

//go:generate go run ../tools/gendriver
