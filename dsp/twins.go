package dsp

import (
	_ "embed"

	"github.com/gpudsp/gpudsp/cuda"
)

// The functions here are the kernels of kernels.cu, for the CPU device. Each finds
// its number of rows from the length of a slice.

//go:embed kernels.cu
var kernelSource string

const (
	tileLen = 1024
	runLen  = 32
)

// tiles returns the launch that gives a block to each tile of some rows.
func tiles(rows, n int) cuda.Config {
	return cuda.Config{Grid: cuda.Dim{X: rows * ceilDiv(n, tileLen)}, Block: cuda.Dim{X: 256}}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func power(z complex64) float32 { return real(z)*real(z) + imag(z)*imag(z) }

func multiply(out []complex64, in, spectra cuda.Const[complex64], n32, references int32, first int64) {
	n := int(n32)
	for row := range len(out) / n {
		o := int(first) + row
		x, spectrum := in[o/int(references)*n:], spectra[o%int(references)*n:]
		for i := range n {
			out[row*n+i] = x[i] * spectrum[i]
		}
	}
}

func meanPower(out []float32, in cuda.Const[complex64], n32, average int32) {
	n := int(n32)
	for e := range out {
		var sum float32
		for k := range int(average) {
			sum += power(in[(e/n*int(average)+k)*n+e%n])
		}
		out[e] = sum / float32(average)
	}
}

func findPeaks(out []Peak, in cuda.Const[complex64], n int32) {
	for row := range out {
		for i, z := range in[row*int(n):][:n] {
			out[row] = max(out[row], newPeak(power(z), i))
		}
	}
}

func regroup(out []complex64, in cuda.Const[complex64], n, to, from int32, _, _ int64) {
	for row := 0; row*int(to) < len(out); row++ {
		dst := out[row*int(to):]
		dst = dst[:min(len(dst), int(n))]
		clear(dst[copy(dst, in[row*int(from):]):])
	}
}

// weigher returns the twin of the kernel weigh, for samples that parts takes apart.
func weigher[T Sample](parts func(s T, centre float32) (re, im float32)) any {
	return func(out []complex64, in cuda.Const[T], window cuda.Const[float32], n int32, hop int64, centre float32) {
		for row := range len(out) / int(n) {
			for i, s := range in[row*int(hop):][:n] {
				re, im := parts(s, centre)
				out[row*int(n)+i] = complex(re*window[i], im*window[i])
			}
		}
	}
}

func pairParts[S int8 | uint8 | int16](s [2]S, centre float32) (re, im float32) {
	return float32(s[0]) - centre, float32(s[1]) - centre
}

func realParts[S float32 | int8 | int16](s S, centre float32) (re, im float32) {
	return float32(s) - centre, 0
}

func weigh[T Sample]() any {
	switch any(*new(T)).(type) {
	case [2]int8:
		return weigher(pairParts[int8])
	case [2]uint8:
		return weigher(pairParts[uint8])
	case [2]int16:
		return weigher(pairParts[int16])
	case float32:
		return weigher(realParts[float32])
	case int8:
		return weigher(realParts[int8])
	case int16:
		return weigher(realParts[int16])
	}
	return weigher(func(s complex64, _ float32) (re, im float32) { return real(s), imag(s) })
}

func sumPower(sums []float64, in cuda.Const[complex64], n, frames int32) {
	for frame := range int(frames) {
		for i, z := range in[frame*int(n):][:n] {
			sums[i] += float64(power(z))
		}
	}
	sums[n] += float64(frames)
}

func divide(out []float32, sums cuda.Const[float64], n int32) {
	for i := range out {
		out[i] = float32(sums[i] / max(sums[n], 1))
	}
}
