package dsp_test

import (
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// upfirdn is the definition of a resampler.
func upfirdn(taps []float32, x []complex128, up, down int, shift float64) []complex128 {
	y := make([]complex128, (len(x)*up+down-1)/down)
	for i, z := range x {
		z *= cmplx.Rect(1, 2*math.Pi*math.Mod(shift*float64(i), 1))
		for m := (i*up + down - 1) / down; m < len(y) && m*down-i*up < len(taps); m++ {
			y[m] += complex(float64(taps[m*down-i*up]), 0) * z
		}
	}
	return y
}

type resamplerCase struct {
	taps, up, down, maxInput int
	shift                    float64
}

func checkResampler[In dsp.Sample, Out float32 | complex64](e Env, c resamplerCase) (usesFFT bool) {
	e.Helper()
	longest := min(c.maxInput, 120000) // of the calls here
	x, values := centred[In](uint64(c.taps), 3*longest+c.taps/c.up)
	taps := randomTaps(uint64(c.down), c.taps)
	r := Must(dsp.NewResampler[In, Out](e.Stream, taps, c.up, c.down, c.maxInput, dsp.WithShift(c.shift), dsp.WithScale(0.5)))
	for j := range taps {
		taps[j] /= 2
	}
	checkBlock(e, fmt.Sprintf("%T %+v", r, c), r, x, longest, upfirdn(taps, values, c.up, c.down, c.shift))
	return dsp.UsesFFT(r)
}

var resamplerTypes = []func(Env, resamplerCase) bool{
	checkResampler[complex64, complex64], checkResampler[[2]uint8, complex64], checkResampler[int8, complex64], checkResampler[[2]int16, complex64],
	checkResampler[float32, complex64], checkResampler[[2]int8, complex64], checkResampler[float32, float32], checkResampler[int16, float32],
}

const firstRealOutput = 6

func TestResampler(t *testing.T) {
	Computing(t, func(e Env) {
		for _, c := range []struct {
			types   int
			usesFFT bool
			resamplerCase
		}{
			{1, false, resamplerCase{129, 1, 10, 12000, -0.17}}, {0, false, resamplerCase{601, 24, 25, 6000, 0}},
			{6, false, resamplerCase{33, 6, 4, 5000, 0}}, {2, false, resamplerCase{3, 7, 1, 3000, 0.3}},
			// On a GPU these have their taps compiled in.
			{0, false, resamplerCase{129, 1, 10, 1 << 20, 0.17}}, {6, false, resamplerCase{101, 11, 12, 1 << 20, 0}},
			// There these have no tile that fits, and the last has none on the CPU.
			{4, false, resamplerCase{9000, 1000, 999, 2500, 0}}, {3, false, resamplerCase{300, 1, 50001, 120000, 0.01}},
			{7, true, resamplerCase{1500, 3, 1, 2000, 0}}, {1, true, resamplerCase{801, 1, 2, 2000, 0.4}},
		} {
			if usesFFT := resamplerTypes[c.types](e, c.resamplerCase); usesFFT != c.usesFFT {
				e.Errorf("%+v: it chose the other way", c)
			}
		}
	})
}

func TestRandomResamplers(t *testing.T) {
	Computing(t, func(e Env) {
		rng, cases := Rand(5), Size(3, 60)
		if e.Kind == "cpu" {
			cases = 150
		}
		spread := func(most float64) int { return int(math.Pow(most, rng.Float64())) }
		for i := range cases {
			c, types := resamplerCase{spread(3000), spread(40), spread(60), spread(5000), 0}, rng.IntN(len(resamplerTypes))
			if types < firstRealOutput && i%2 == 0 {
				c.shift = 4*rng.Float64() - 2
			}
			resamplerTypes[types](e, c)
		}
	})
}

// steady returns taps and twice as many samples that are all alike, so that the errors of a sum lean one way.
func steady(n int) (taps, x []float32) {
	return slices.Repeat([]float32{0.1}, n), slices.Repeat([]float32{0.7}, 2*n)
}

func TestALongSumKeepsItsAccuracy(t *testing.T) {
	Computing(t, func(e Env) {
		// On a GPU the first has a tile. The second has none on any device.
		for _, c := range []struct{ taps, down int }{{3000, 31}, {1_000_003, 500_000}} {
			taps, x := steady(c.taps)
			r := Keep(e, Must(dsp.NewResampler[float32, float32](e.Stream, taps, 1, c.down, len(x))))
			near(e, fmt.Sprint(c), feed(e, r, x, len(x)), upfirdn(taps, Values(x), 1, c.down, 0), 4e-6)
		}
		taps, x := steady(32700)
		b := Keep(e, Must(dsp.NewChannelizer[float32](e.Stream, taps, 2, 9001, len(x))))
		near(e, "channels", feed(e, b, x, len(x)), channels(taps, Values(x), 2, 9001), 4e-6)
	})
}

// The resampler is moved on a million calls, by the code that moves it after a real one.
func TestThePhaseDoesNotDrift(t *testing.T) {
	Computing(t, func(e Env) {
		const calls, each, n = 1 << 20, 3 * (1<<22 + 1), 600 // each is whole periods
		taps, x := randomTaps(1, 20), Noise[complex64](2, n)

		for _, shift := range []float64{0.1, -1e-7 / 3} {
			r := Keep(e, Must(dsp.NewResampler[complex64, complex64](e.Stream, taps, 2, 3, n, dsp.WithShift(shift))))
			for range calls {
				dsp.Skip(r, each)
			}
			exact := new(big.Rat).SetFloat64(shift)
			exact.Mul(exact, big.NewRat(calls*each, 1))
			turns, _ := exact.SetFrac(new(big.Int).Mod(exact.Num(), exact.Denom()), new(big.Int).Set(exact.Denom())).Float64()
			want := upfirdn(taps, Widen(x), 2, 3, shift)
			for m := range want {
				want[m] *= cmplx.Rect(1, 2*math.Pi*turns)
			}
			near(e, fmt.Sprint("a shift of ", shift), feed(e, r, x, 100, n-100), want, 1e-6)
		}
	})
}
