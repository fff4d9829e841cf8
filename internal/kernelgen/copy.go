package kernelgen

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp/internal/layout"
)

const (
	copyThreads = 256
	// copyBytes is how much a thread reads or writes, whichever is more. It loads
	// all its elements before it stores one, which keeps the memory busy.
	copyBytes = 32
)

// A Copy moves each element from one port to the other. The two may be the same
// memory, in the same layout.
type Copy struct {
	In, Out Port
	// Mirror says that In is half of a Hermitian spectrum, with n/2+1 elements on
	// its last axis, and Out is all of it.
	Mirror bool
}

// Double reports whether the copy works in double precision.
func (c Copy) Double() bool { return c.In.Scalar == Float64 || c.Out.Scalar == Float64 }

// rowLen returns the number of elements in one row of a.
func rowLen(a layout.Array) int {
	n, _ := a[1:].Count()
	return n
}

// narrowIndex returns 32 bits where they are enough: they divide much faster.
func narrowIndex(arrays ...layout.Array) string {
	for _, a := range arrays {
		length, _ := a.Len()
		if count, _ := a.Count(); max(length, count, a[0].Stride) > math.MaxInt32 {
			return "unsigned long long"
		}
	}
	return "unsigned"
}

// mirror prints a function from the number of an element to that of the element
// at the opposite frequency, in an array of the given axes.
func (p *printer) mirror(axes layout.Array) {
	p.printf("__device__ __forceinline__ index mirror(index i) {\nindex opposite = 0;")
	inside := 1
	for _, a := range slices.Backward(axes) {
		p.printf("opposite += (index(%d) - i / index(%d) %% index(%[1]d)) %% index(%[1]d) * index(%[2]d);", a.N, inside)
		inside *= a.N
	}
	p.printf("return opposite;\n}\n")
}

// Code returns the kernel.
func (c Copy) Code() Code {
	var p printer
	p.prelude(narrowIndex(c.In.Array, c.Out.Array), c.Double())
	n := rowLen(c.Out.Array)
	code := Code{Threads: copyThreads, SharedBytes: copyThreads * scratchBytes(c.In, c.Out), perRow: n}
	each := copyBytes / max(c.In.Size(), c.Out.Size())
	code.perBlock = copyThreads * each

	// Packed copies of every shape are one kernel, with rows of one element.
	flat := c.In.Array.Packed() && c.Out.Array.Packed() && !c.Mirror && c.In.Callback.Name+c.Out.Callback.Name == ""
	if flat {
		c.In.Array, c.Out.Array = layout.Pack(1, 1), layout.Pack(1, 1)
		code.flat, n = true, 1
	}
	p.load(c.In, "*")
	p.store(c.Out, false)
	fetch := "load"
	if c.Mirror {
		fetch = "load_mirrored"
		last := c.Out.Array[len(c.Out.Array)-1].N
		p.mirror(c.Out.Array[1:])
		p.printf(`__device__ __forceinline__ value load_mirrored(const Port& in, index row, index i) {
const bool upper = i %% index(%d) >= index(%d);
if (upper) i = mirror(i);
value z = load(in, row, i / index(%[1]d) * index(%[2]d) + i %% index(%[1]d));
return {z.x, upper ? -z.y : z.y};
}
`, last, last/2+1)
	}
	p.printf(`extern "C" __global__ void __launch_bounds__(%d) %s(%s) {`, copyThreads, Entry, portParameters)
	p.ports(c.In, c.Out, 0)
	p.printf(`const index n = %d, total = (index)rows * n, first = (index)blockIdx.x * %d + threadIdx.x;
value z[%d];
#pragma unroll
for (int j = 0; j < %[3]d; j++) {
const index e = first + j * %d;
if (e < total) z[j] = %s(in, e / n, e %% n);
}
#pragma unroll
for (int j = 0; j < %[3]d; j++) {
const index e = first + j * %[4]d;
if (e < total) store(out, e / n, e %% n, z[j]);
}
}`, n, code.perBlock, each, copyThreads, fetch)
	code.Headers = p.defineCallbacks(c.In, c.Out)
	code.Source = p.String()
	return code
}

// Edges makes half a spectrum, in place, into one that a real signal could have.
// Only the bins at DC and Nyquist of the last axis can fail to be: each becomes
// the mean of itself and the conjugate of its mirror image. In one dimension that
// drops their imaginary parts. cuFFT's results for other spectra vary with the size.
type Edges struct {
	Port
	N int // the real side's last length
}

// Columns returns the bins of the last axis that have to be made symmetric.
func (e Edges) Columns() []int {
	if e.N%2 == 0 {
		return []int{0, e.N / 2}
	}
	return []int{0}
}

// Code returns the kernel, which takes the spectrum as both its source and its
// destination.
func (e Edges) Code() Code {
	leading := e.Array[1 : len(e.Array)-1]
	lines, columns := rowLen(e.Array[:len(e.Array)-1]), len(e.Columns())
	var p printer
	p.prelude("unsigned long long", e.Scalar == Float64)
	p.load(e.Port, "*")
	p.store(e.Port, false)
	p.mirror(leading)
	p.printf(`extern "C" __global__ void __launch_bounds__(%d) %s(%s) {`, copyThreads, Entry, portParameters)
	p.ports(e.Port, e.Port, 0)
	p.printf(`const index e = (index)blockIdx.x * %d + threadIdx.x;
const index column = e %% %d * %d, line = e / %[2]d %% %[4]d, row = e / %[2]d / %[4]d, opposite = mirror(line);
if (row >= rows || line > opposite) return;
const index here = line * %[5]d + column, there = opposite * %[5]d + column;
const value a = load(in, row, here), b = load(in, row, there);
const value mean = line == opposite ? value{a.x, 0} : value{a.x / 2 + b.x / 2, a.y / 2 - b.y / 2};
store(out, row, there, {mean.x, -mean.y});
store(out, row, here, mean);
}`, copyThreads, columns, e.N/2, lines, e.N/2+1)
	return Code{Source: p.String(), Threads: copyThreads, perRow: lines * columns, perBlock: copyThreads}
}
