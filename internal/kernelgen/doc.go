// Package kernelgen turns the description of a transform or a copy into CUDA C.
// It is pure Go, and needs no device.
//
// An [FFT] becomes a kernel in separate passes:
//
//   - The planner (plan.go) picks a [Variant]: the radices and the block's shape.
//     It takes what was measured where it can (tuned.go), and a cost model elsewhere.
//   - Each radix becomes an expression graph (butterfly.go), which is simplified to
//     fused multiply-adds (simplify.go) and printed (print.go).
//   - The data is placed in shared memory so that banks do not conflict (banks.go).
//   - The kernel is put together (kernel.go) from a load step, stages (stage.go) and a
//     store step. A [Copy] is the same two steps (port.go) with nothing between.
//
// A transform of length R0*R1*… is decimated in frequency and in place. Stage q
// turns digit q of an element's position from time into frequency. The first stage
// reads global memory and the last writes it, both in order, because each gives
// neighbouring threads the digit that runs fastest on its side. A correlation
// multiplies after the last stage and then retraces the stages, so it never sorts
// its spectrum.
package kernelgen
