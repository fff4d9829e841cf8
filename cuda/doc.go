// Package cuda runs your own CUDA kernels on gpudsp's views, and checks their arguments.
//
// [Compile] turns CUDA C into a [Module], and [Load] takes a module that is already
// compiled. [Kernel.Launch] checks each argument against the kernel's parameters, and
// then queues the kernel on a stream. [Capture] records copies, transforms and launches
// as a [Graph], which replays them in one call.
//
// The package needs a CUDA device, and gives errors.ErrUnsupported on any other. The
// exception is [Op], which pairs a kernel with a Go function for the CPU device.
//
// What a kernel does with its arguments is not checked: it can still write past the
// end of a view. Every type except [Params] is safe for concurrent use.
package cuda
