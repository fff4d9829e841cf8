// Package layout is the arithmetic of strided arrays.
package layout

import (
	"math"
	"math/bits"
	"slices"
)

// Axis is one dimension: N elements, Stride elements apart. Both are at least 1.
type Axis struct{ N, Stride int }

// Array is a batch of arrays of rank 1 to 3. Axes[0] is the batch; the last
// axis varies fastest in packed order.
type Array []Axis

// Pack returns the packed array with the given lengths, whose product must
// fit an int.
func Pack(ns ...int) Array {
	a := make(Array, len(ns))
	stride := 1
	for i, n := range slices.Backward(ns) {
		a[i] = Axis{N: n, Stride: stride}
		stride *= n
	}
	return a
}

// Len returns the index of the last element plus one. If that does not fit an
// int, ok is false.
func (a Array) Len() (n int, ok bool) {
	n = 1
	for _, axis := range a {
		if n, ok = mulAdd(axis.N-1, axis.Stride, n); !ok {
			return 0, false
		}
	}
	return n, true
}

// Count returns the number of elements. If that does not fit an int, ok is false.
func (a Array) Count() (n int, ok bool) {
	n = 1
	for _, axis := range a {
		if n, ok = mulAdd(n, axis.N, 0); !ok {
			return 0, false
		}
	}
	return n, true
}

// Packed reports whether a is row-major with no gaps. The stride of an axis
// with one element does not matter.
func (a Array) Packed() bool {
	stride, ok := 1, true
	for _, axis := range slices.Backward(a) {
		if axis.N == 1 {
			continue
		}
		if !ok || axis.Stride != stride {
			return false
		}
		stride, ok = mulAdd(stride, axis.N, 0)
	}
	return true
}

// SameAs reports whether a and b have the same lengths and put each element in
// the same place. The stride of an axis with one element does not matter.
func (a Array) SameAs(b Array) bool {
	return slices.EqualFunc(a, b, func(x, y Axis) bool {
		return x.N == y.N && (x.N == 1 || x.Stride == y.Stride)
	})
}

// mulAdd returns x*y + z for non-negative arguments, and whether it fits an int.
func mulAdd(x, y, z int) (int, bool) {
	hi, lo := bits.Mul(uint(x), uint(y))
	if hi != 0 || lo > uint(math.MaxInt-z) {
		return 0, false
	}
	return int(lo) + z, true
}
