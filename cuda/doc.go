// Package cuda runs your own CUDA kernels on gpudsp's views, with their
// arguments checked.
//
// [Compile] turns CUDA C into a [Module], and [Load] takes one that is already
// compiled. [Kernel.Launch] compares each argument with the kernel's parameters
// before anything runs, and orders the launch against other streams as every
// other call does. [Capture] records copies, transforms and launches into a
// [Graph] that replays with one call. An [Op] pairs a kernel with a Go function,
// so that it also runs on the CPU device, where the rest of this package gives
// errors.ErrUnsupported.
//
// What a kernel does with its arguments is not checked: it can still write past
// the end of a view. Everything here but [Params] is safe for concurrent use.
package cuda
