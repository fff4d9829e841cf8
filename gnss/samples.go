package gnss

import (
	_ "embed"
	"math"
	"math/cmplx"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpudsp/gpudsp/cuda"
)

// The functions with lower-case names of kernels are those of samples.cu, for the CPU.

//go:embed samples.cu
var samplesSource string

const (
	lobes, perLobe = 3, 512 // of the resampling filter, on each side, and its table's entries for each
	taps           = 13     // the delays at which a detected satellite is despread
	parts          = 8      // of a code period, whose phases tell Dopplers that are whole cycles apart
)

// resamplingFilter returns one side of a Lanczos filter whose lobes are width samples
// wide, with a gain of 1.
func resamplingFilter(width float64) []float32 {
	filter := make([]float32, lobes*perLobe+1)
	for i := range filter {
		x := float64(i) / perLobe
		filter[i] = float32(sinc(x) * sinc(x/lobes) / width)
	}
	return filter
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// phaseOf returns from -0.5 to 0.5 cycle as a phase, which counts 2⁻⁶⁴ cycles.
func phaseOf(cycles float64) uint64 { return uint64(int64(cycles*(1<<63))) << 1 }

func phasor(phase uint64) complex128 { return cmplx.Rect(1, float64(int64(phase))*(math.Pi/(1<<63))) }

func scaled(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// scramble returns a number that looks random.
func scramble(i uint64) uint64 {
	for range 3 {
		i = (i^i>>29)*0x9e3779b97f4a7c15 + 1
	}
	return i
}

func level(x []complex64, counts []int32, n, runs int64) {
	for r := range runs {
		lo := r * n / runs
		run := x[lo : (r+1)*n/runs]
		var (
			mean      complex128
			meanPower float64
		)
		for _, z := range run {
			mean, meanPower = mean+complex128(z), meanPower+power(complex128(z))
		}
		mean, meanPower = scaled(mean, 1/float64(len(run))), meanPower/float64(len(run))
		switch variance := meanPower - power(mean); {
		case math.IsNaN(0 * meanPower):
			counts[1]++
		case variance > 1e-12*meanPower:
			counts[0]++
			scale := 1 / math.Sqrt(variance)
			for i, z := range run {
				run[i] = complex64(scaled(complex128(z)-mean, scale))
			}
		default:
			for i := range run {
				run[i] = complex64(phasor(scramble(uint64(lo) + uint64(i))))
			}
		}
	}
}

func baseband(out []complex64, x cuda.Const[complex64], turns cuda.Const[uint64], steps cuda.Const[float64], filter cuda.Const[float32], n, length, wrap int64, width float32) {
	const tile = 1024
	reach, scale, tiles := lobes*float64(width), perLobe/float64(width), ceilDiv(int(length), tile)
	parallel(len(turns)*tiles, func(job int) {
		row, from := int64(job/tiles), int64(job%tiles*tile)
		turn, step := turns[row], phasor(turns[row])
		for j := from; j < min(from+tile, length); j++ {
			place := float64(j%wrap) * steps[row]
			first, last := max(int64(math.Ceil(place-reach)), 0), min(int64(math.Floor(place+reach)), n-1)
			var sum complex128
			for i := last; i >= first; i-- {
				weight := filter[min(int(math.Abs(float64(i)-place)*scale+0.5), lobes*perLobe)]
				sum = sum*step + scaled(complex128(x[i]), float64(weight))
			}
			out[row*length+j] = complex64(sum * phasor(turn*uint64(first)))
		}
	})
}

func despread(out []complex64, x cuda.Const[complex64], replica cuda.Const[int8], starts cuda.Const[int64], n int64, turn uint64, period, spacing int32) {
	parallel(len(starts)*parts, func(job int) {
		start := starts[job/parts]
		lo, hi := partOf(start, job%parts, int(period), int(n))
		var sums [taps]complex128
		mixer, step := phasor(turn*uint64(lo)), phasor(turn)
		for i := lo; i < hi; i++ {
			z := complex128(x[i]) * mixer
			for t := range sums {
				sums[t] += scaled(z, float64(replica[i-start+int64(taps-1-t)*int64(spacing)]))
			}
			mixer *= step
		}
		for t, sum := range sums {
			out[job*taps+t] = complex64(sum)
		}
	})
}

func cancel(x []complex64, amplitudes cuda.Const[complex64], replica cuda.Const[int8], starts cuda.Const[int64], n int64, turn uint64, period, spacing, tap int32) {
	parallel(len(starts), func(m int) {
		start, end := starts[m], n
		if m+1 < len(starts) {
			end = starts[m+1]
		}
		z, step := complex128(amplitudes[m])*phasor(-turn*uint64(max(start, 0))), phasor(-turn)
		for i := max(start, 0); i < min(start+int64(period), end); i++ {
			x[i] -= complex64(scaled(z, float64(replica[i-start+int64(taps-1-tap)*int64(spacing)])))
			z *= step
		}
	})
}

// partOf returns the samples, of n, in one part of the code period that begins at start.
func partOf(start int64, part, period, n int) (lo, hi int64) {
	lo = max(start+int64(part*period/parts), 0)
	return lo, max(lo, min(start+int64((part+1)*period/parts), int64(n)))
}

// parallel calls do for each job from 0 up to n, on all cores.
func parallel(n int, do func(job int)) {
	var (
		wg   sync.WaitGroup
		next atomic.Int64
	)
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
				do(job)
			}
		})
	}
	wg.Wait()
}
