// Package lower decides how a GPU runs the passes of a program: it turns a loop of package op, or a
// sweep of package sweep, into a kernel of package kir. It needs no device.
//
// [Loop] deals a loop's elements out to threads. [Sweep] makes one kernel that holds whole
// transforms in shared memory:
//
//   - The planner (planner.go) picks a [Variant]: the radices and the shape of a group of threads.
//     It takes what was measured where it can (tuned.go), and a cost model elsewhere.
//   - The data is placed in shared memory so that banks do not conflict (placement.go).
//     A line that is too long for it passes through in parts (exchange.go).
//   - The kernel is put together (sweep.go) from stages of butterflies (stage.go, twiddle.go), with the
//     sweep's maps inside the stages that they touch, and its sink (sink.go) inside the last.
//
// A transform of length R0*R1*… is decimated in frequency and in place. Stage q turns digit q of
// an element's position from time into frequency. The first stage reads global memory and the last
// writes it, both in order, because each gives neighbouring threads the digit that runs fastest on
// its side. Where lines lie across memory, that digit is the line.
// An inverse transform retraces the stages, so a correlation never sorts its spectrum.
package lower
