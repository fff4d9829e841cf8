// Package gorgonia shares GPU memory between gpudsp and gorgonia.org/cu, with
// no copy.
//
// Both must work in the GPU's primary context, so call [NewContext] where you
// would call cu.NewContext. Then:
//
//   - [Wrap] uses gorgonia's memory as a DeviceSlice, and does not free it on Close.
//   - [Adopt] does the same, but frees it on Close.
//   - [Lend] runs any gorgonia code on views, and waits for it.
//   - [Queue] puts gorgonia's launches on a gpudsp stream, and does not wait.
//
// Without its error checks, a transform in gorgonia's memory is:
//
//	ctx, _ := gorgonia.NewContext(dev)
//	ptr, _ := ctx.MemAlloc(8 * n)
//	ctx.MemcpyHtoD(ptr, unsafe.Pointer(&samples[0]), 8*n)
//	buf, _ := gorgonia.Wrap[complex64](stream, ptr, n)
//	plan.Forward(buf.MutView(), buf.View())
//	buf.Close() // waits for the transform
//	ctx.MemcpyDtoH(unsafe.Pointer(&samples[0]), ptr, 8*n)
//
// # Ordering
//
// CUDA does not order gorgonia's default stream against gpudsp's streams, and
// even its synchronous copies can return early. So Wrap, Adopt and Lend wait for
// all work in the context. CUDA forbids that wait while any stream captures a
// graph. Calls that a cu.BatchedContext still holds have not reached CUDA, and
// must be flushed first.
//
// Any goroutine may call these functions. Nothing checks what gorgonia does with
// a pointer, so gpudsp's promise of memory safety does not cover that code.
//
// # Building
//
// gorgonia.org/cu needs the headers of CUDA 12, links the driver at build time,
// and exits at start-up on a machine without a GPU. That is why this package is
// a module of its own.
package gorgonia
