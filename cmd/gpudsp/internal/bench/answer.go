package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpudsp/gpudsp/dsp"
)

// tolerance is a relative RMS error, well above float32's rounding and well below a mistake.
const tolerance = 1e-4

// An answer is some rows of a job's result, in float64.
type answer struct {
	rows []int
	want [][]complex128
}

// solve returns the first, middle and last rows, or the whole of a power spectrum.
func solve(j job) answer {
	if j.op == PSD {
		return answer{[]int{0}, [][]complex128{meanPower(j)}}
	}
	a := answer{rows: slices.Compact([]int{0, j.batch / 2, j.batch - 1})}
	dft := newDFT(j.n)
	var filter []complex128
	if j.op == Correlate {
		filter = conjugate(dft(widen(reference(j.n))))
	}
	for _, row := range a.rows {
		want := dft(widen(noise(make([]complex64, j.n), row*j.n)))
		if j.op == Correlate {
			want = invert(dft, multiply(want, filter))
		}
		a.want = append(a.want, want)
	}
	return a
}

func meanPower(j job) []complex128 {
	dft, window, mean := newDFT(j.n), dsp.Hann(j.n), make([]complex128, j.n)
	add := func(row, times int) {
		x := make([]complex128, j.n)
		for i, iq := range frame(j, row) {
			x[i] = complex(float64(iq[0]), float64(iq[1])) * complex(float64(window[i]), 0)
		}
		for k, bin := range dft(x) {
			mean[k] += complex(power(bin)*float64(times)/float64(j.batch), 0)
		}
	}
	last := j.batch - 1
	for row := range min(framePeriod, last) {
		add(row, (last-row+framePeriod-1)/framePeriod)
	}
	add(last, 1)
	return mean
}

// compare returns the largest error among the rows that read gives.
func (a answer) compare(read func(row int) ([]complex64, error)) (worst float64, err error) {
	for i, row := range a.rows {
		got, err := read(row)
		if err != nil {
			return 0, err
		}
		var wrong, total float64
		for k, want := range a.want[i] {
			wrong += power(complex128(got[k]) - want)
			total += power(want)
		}
		if wrong == 0 {
			continue
		}
		e := math.Sqrt(wrong / total)
		if !(e <= tolerance) { // NaN fails too
			return 0, fmt.Errorf("wrong result: row %d has a relative error of %.2g, want at most %g", row, e, tolerance)
		}
		worst = max(worst, e)
	}
	return worst, nil
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func widen(x []complex64) []complex128 {
	wide := make([]complex128, len(x))
	for i, v := range x {
		wide[i] = complex128(v)
	}
	return wide
}
