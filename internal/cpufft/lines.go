package cpufft

import "github.com/gpudsp/gpudsp/internal/layout"

// A place says where the elements of one line lie in a slice.
type place struct{ start, stride int }

// locate finds a line along the last axis of a. The index counts the lines of
// one row of the batch in packed order.
func locate(a layout.Array, row, index int) place {
	last := len(a) - 1
	start := row * a[0].Stride
	for i := last - 1; i > 0; i-- {
		start += index % a[i].N * a[i].Stride
		index /= a[i].N
	}
	return place{start, a[last].Stride}
}

func gather[C Complex](line []complex128, src []C, at place) {
	for i := range line {
		line[i] = complex128(src[at.start+i*at.stride])
	}
}

func scatter[C Complex](dst []C, line []complex128, at place) {
	for i, v := range line {
		dst[at.start+i*at.stride] = C(v)
	}
}

func gatherReal[R Real](line []float64, src []R, at place) {
	for i := range line {
		line[i] = float64(src[at.start+i*at.stride])
	}
}

func scatterReal[R Real](dst []R, line []float64, at place) {
	for i, v := range line {
		dst[at.start+i*at.stride] = R(v)
	}
}

// swapParts exchanges real and imaginary parts. Done before and after a forward
// transform, it gives the inverse, and unlike conjugation it makes no -0.
func swapParts(line []complex128) {
	for i, v := range line {
		line[i] = complex(imag(v), real(v))
	}
}
