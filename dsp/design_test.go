package dsp_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// The tables in this file are from SciPy 1.10.1. Each test gives the calls to scipy.signal.

func within[T float32 | float64](t *testing.T, what string, got []T, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g T, w float64) bool { return math.Abs(float64(g)-w) <= tolerance }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// windowedSinc designs a low-pass filter if low is 0.
func windowedSinc(low, high, width, attenuation float64) []float32 {
	if low == 0 {
		return Must(dsp.Lowpass(high, width, attenuation))
	}
	return Must(dsp.Bandpass(low, high, width, attenuation))
}

// In these cases Kaiser's estimate is enough.
//
// n, beta = kaiserord(attenuation, 2*width); n |= 1
// firwin(n, high or [low, high], window=("kaiser", beta), pass_zero=not low, fs=1)[[0, n//4, n//2-1, n//2]]
func TestWindowedSincsMatchSciPy(t *testing.T) {
	for _, c := range []struct {
		low, high, width, attenuation float64
		n                             int
		taps                          []float64
	}{
		{0, 0.2, 0.15, 30, 13, []float64{0.0204364968, -0.0513752664, 0.297199293, 0.401077911}},
		{0, 0.2, 0.2, 45, 15, []float64{0.00241440869, -0.0413701209, 0.292132647, 0.399801178}},
		{0, 0.1, 0.05, 60, 75, []float64{-0.000166758671, -0.00478675616, 0.186687304, 0.199935108}},
		{0, 0.05, 0.01, 80, 503, []float64{-1.04733907e-06, 0.000896129722, 0.0983554399, 0.0999979711}},
		{0.15, 0.3, 0.05, 60, 75, []float64{0.00015721991, -0.00115653979, 0.0451059732, 0.299853469}},
	} {
		h := windowedSinc(c.low, c.high, c.width, c.attenuation)
		if len(h) != c.n {
			t.Errorf("%v: got %d taps", c, len(h))
			continue
		}
		within(t, fmt.Sprint(c), []float32{h[0], h[c.n/4], h[c.n/2-1], h[c.n/2]}, c.taps, 3e-8)
	}
}

// firGain returns the magnitude of the response at a frequency.
func firGain(taps []float32, frequency float64) float64 {
	sum, z := 0i, cmplx.Rect(1, 2*math.Pi*frequency)
	for _, tap := range taps {
		sum = sum*z + complex(float64(tap), 0)
	}
	return cmplx.Abs(sum)
}

func TestWindowedSincsKeepTheirPromises(t *testing.T) {
	rng := Rand(1)
	between := func(lo, hi float64) float64 { // often at an end
		return lo + (hi-lo)*min(max(1.4*rng.Float64()-0.2, 0), 1)
	}
	for i := range 300 {
		width, attenuation := 0.45*math.Pow(20, -rng.Float64()), between(1, 140)
		low, high, unity := 0.0, between(width/4, 0.5-width/2), 0.0
		if i%2 == 1 && high > width {
			low = between(width/2, high-width/2)
			unity = (low + high) / 2
		}
		h, ripple := windowedSinc(low, high, width, attenuation), math.Pow(10, -attenuation/20)
		holds := func(from, to, want, tolerance float64) {
			for j, points := 0, 1+int((to-from)*50*float64(len(h))); j <= points && from <= to; j++ {
				f := from + (to-from)*float64(j)/float64(points)
				if got := firGain(h, f); !(math.Abs(got-want) <= tolerance) {
					t.Fatalf("%v to %v, width %v, %v dB: the gain at %v is %v, want %v ± %.3g", low, high, width, attenuation, f, got, want, tolerance)
				}
			}
		}
		holds(unity, unity, 1, 2e-7)
		holds(high, high, 0.5, min(ripple, 0.01))
		holds(high+width/2, 0.5, 0, ripple)
		if low == 0 {
			holds(0, high-width/2, 1, 2*ripple)
		} else {
			holds(0, low-width/2, 0, ripple)
			holds(low, low, 0.5, min(ripple, 0.01))
			holds(low+width/2, high-width/2, 1, 2*ripple)
		}
		reversed := slices.Clone(h)
		slices.Reverse(reversed)
		estimate := (max(attenuation, 40) - 8) / (14.36 * min(width, 2*(high-unity)))
		if len(h)%2 == 0 || !slices.Equal(h, reversed) || float64(len(h)) > 1.4*estimate+4 {
			t.Errorf("%v to %v, width %v, %v dB: the %d taps are even, too many or not symmetric", low, high, width, attenuation, len(h))
		}
	}
}

// The definition is the inverse Fourier transform of the spectrum. The first cases have taps
// where the textbook's formula is 0/0.
func TestRootRaisedCosineHasItsSpectrum(t *testing.T) {
	for _, c := range []struct {
		rolloff, samples float64
		span, n          int
	}{{0.25, 4, 6, 25}, {1, 8, 3, 25}, {0.35, 2.5, 11, 27}, {0, 3, 4, 13}, {0.5, 1, 1, 1}} {
		const points = 20000
		want, energy := make([]float64, c.n), 0.0
		for i := range want {
			for j := range points {
				f, spectrum := (float64(j)+0.5)/points*(1+c.rolloff)/2, 1.0 // in cycles a symbol
				if past := f - (1-c.rolloff)/2; past > 0 {
					spectrum = math.Cos(math.Pi / 2 * past / c.rolloff)
				}
				want[i] += spectrum * math.Cos(2*math.Pi*f*float64(i-c.n/2)/c.samples)
			}
			energy += want[i] * want[i]
		}
		for i := range want {
			want[i] /= math.Sqrt(energy)
		}
		within(t, fmt.Sprint(c), Must(dsp.RootRaisedCosine(c.rolloff, c.samples, c.span)), want, 1e-7)
	}
}

// multiplied returns the product of the sections' numerators, and their denominators in order.
func multiplied(sections []dsp.Section) (numerator, denominators []float64) {
	numerator = []float64{1}
	for _, s := range sections {
		product := make([]float64, len(numerator)+2)
		for i, b := range numerator {
			product[i], product[i+1], product[i+2] = product[i]+b*s.B0, product[i+1]+b*s.B1, b*s.B2
		}
		numerator, denominators = product, append(denominators, s.A1, s.A2)
	}
	return numerator, denominators
}

// butter(order, cutoff, "low" or "high", fs=1, output="sos"), and for the last
// cont2discrete(([1], [3.6, 1]), 1, "zoh"), without its delay of one sample.
func TestSectionsMatchSciPy(t *testing.T) {
	for i, c := range []struct {
		got []dsp.Section
		sos [][5]float64
	}{
		{Must(dsp.DCBlocker(0.01)), [][5]float64{{0.9695312529087, -0.9695312529087, 0, -0.9390625058175, 0}}},
		{Must(dsp.ButterworthLowpass(4, 0.1)), [][5]float64{
			{0.004824343357716, 0.009648686715432, 0.004824343357716, -1.048599576363, 0.2961403575617}, {1, 2, 1, -1.320913430819, 0.6327387928853}}},
		{Must(dsp.ButterworthLowpass(5, 0.3)), [][5]float64{
			{0.1083737025875, 0.216747405175, 0.1083737025875, 0.1583844403245, 0}, {1, 2, 1, 0.3492860258607, 0.1303133232759}, {1, 1, 0, 0.477654773094, 0.5457233155095}}},
		{Must(dsp.ButterworthHighpass(3, 0.05)), [][5]float64{
			{0.7294407226391, -0.7294407226391, 0, -0.7265425280054, 0}, {1, -2, 1, -1.647552215704, 0.7323389172728}}},
		{Must(dsp.ButterworthHighpass(6, 0.002)), [][5]float64{
			{0.9760157392944, -1.952031478589, 0.9760157392944, -1.97585937903, 0.9760153968985}, {1, -2, 1, -1.982228929793, 0.9823854506141}, {1, -2, 1, -1.993359026162, 0.993516425839}}},
		{Must(dsp.Deemphasis(3.6)), [][5]float64{{0.2425348716, 0, 0, -0.7574651284, 0}}},
	} {
		var want []dsp.Section
		for _, row := range c.sos {
			want = append(want, dsp.Section{B0: row[0], B1: row[1], B2: row[2], A1: row[3], A2: row[4]})
		}
		numerator, denominators := multiplied(c.got)
		wantNumerator, wantDenominators := multiplied(want)
		within(t, fmt.Sprint("numerator ", i), numerator, wantNumerator, 1e-10)
		within(t, fmt.Sprint("denominators ", i), denominators, wantDenominators, 1e-10)
	}
}

func TestButterworthIsStableAndHasItsResponse(t *testing.T) {
	for order := 1; order <= 64; order++ {
		for _, cutoff := range []float64{1e-6, 0.01, 0.25, 0.4, 0.5 - 1e-6} {
			for sign, design := range map[float64]func(int, float64) ([]dsp.Section, error){1: dsp.ButterworthLowpass, -1: dsp.ButterworthHighpass} {
				for _, f := range []float64{cutoff / 2, cutoff, (cutoff + 0.5) / 2} {
					got, z := 1+0i, cmplx.Rect(1, -2*math.Pi*f)
					for _, s := range Must(design(order, cutoff)) {
						if !(s.A2 < 1 && math.Abs(s.A1) < 1+s.A2) {
							t.Fatalf("order %d at %v: %v is unstable", order, cutoff, s)
						}
						got *= (complex(s.B0, 0) + z*(complex(s.B1, 0)+z*complex(s.B2, 0))) / (1 + z*(complex(s.A1, 0)+z*complex(s.A2, 0)))
					}
					want := 1 / math.Sqrt(1+math.Pow(math.Tan(math.Pi*f)/math.Tan(math.Pi*cutoff), sign*2*float64(order)))
					within(t, fmt.Sprint("order ", order, ", cutoff ", cutoff, ", at ", f), []float64{cmplx.Abs(got)}, []float64{want}, 1e-3)
				}
			}
		}
	}
}

// get_window(name, 6, fftbins=False)[:3]
func TestSymmetricWindowsMatchSciPy(t *testing.T) {
	for name, c := range map[string]struct {
		window func(int) []float32
		w      [3]float64
	}{
		"hann": {dsp.Hann, [3]float64{0, 0.3454915, 0.9045085}}, "hamming": {dsp.Hamming, [3]float64{0.08, 0.39785218, 0.91214782}},
		"blackman": {dsp.Blackman, [3]float64{0, 0.20077014, 0.84922986}}, "blackmanharris": {dsp.BlackmanHarris, [3]float64{6e-05, 0.10301149, 0.79383351}},
		"flattop": {dsp.FlatTop, [3]float64{-0.000421051, -0.067714252, 0.60687215}},
		"kaiser":  {func(n int) []float32 { return dsp.Kaiser(n, 8.6) }, [3]float64{0.001332514, 0.20105487, 0.84941619}},
	} {
		w := c.w
		for n, want := range map[int][]float64{-1: {}, 0: {}, 1: {1}, 2: {w[0], w[0]}, 3: {w[0], 1, w[0]}, 6: {w[0], w[1], w[2], w[2], w[1], w[0]}, math.MaxInt: {}} {
			within(t, fmt.Sprint(name, " ", n), dsp.Symmetric(c.window, n), want, 1e-7)
		}
	}
	within(t, "no window", dsp.Symmetric(nil, 5), nil, 0)
}

func TestBadDesignsAreRefused(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -0.1} {
		for _, err := range []error{
			Err(dsp.Lowpass(bad, 0.1, 60)), Err(dsp.Lowpass(0.1, bad, 60)), Err(dsp.Lowpass(0.1, 0.1, bad)),
			Err(dsp.Bandpass(bad, 0.3, 0.1, 60)), Err(dsp.Bandpass(0.1, bad, 0.1, 60)), Err(dsp.Bandpass(0.1, 0.3, bad, 60)), Err(dsp.Bandpass(0.1, 0.3, 0.1, bad)),
			Err(dsp.RootRaisedCosine(bad, 4, 6)), Err(dsp.RootRaisedCosine(0.3, bad, 6)),
			Err(dsp.ButterworthLowpass(2, bad)), Err(dsp.ButterworthHighpass(2, bad)), Err(dsp.DCBlocker(bad)), Err(dsp.Deemphasis(bad)),
		} {
			Refused(t, err, gpudsp.ErrInvalid, "dsp: ")
		}
	}
	for text, err := range map[string]error{
		"cutoff is 0,": Err(dsp.Lowpass(0, 0.1, 60)), "width is 0": Err(dsp.Lowpass(0.1, 0, 60)), "past 0.5": Err(dsp.Lowpass(0.45, 0.2, 60)),
		"at most 140": Err(dsp.Lowpass(0.1, 0.1, 141)), "must rise": Err(dsp.Bandpass(0.3, 0.2, 0.01, 60)), "below 0": Err(dsp.Bandpass(0.01, 0.2, 0.1, 60)),
		"span 0": Err(dsp.RootRaisedCosine(0.3, 4, 0)), "order is 0": Err(dsp.ButterworthLowpass(0, 0.1)), "order is 65": Err(dsp.ButterworthHighpass(65, 0.1)),
		"cutoff is 0.5": Err(dsp.DCBlocker(0.5)), "constant is 0": Err(dsp.Deemphasis(0)), "1e+09 samples": Err(dsp.Deemphasis(75e-6)),
	} {
		Refused(t, err, gpudsp.ErrInvalid, text)
	}
	for _, err := range []error{
		Err(dsp.Lowpass(0.1, 1e-6, 60)), Err(dsp.Lowpass(0.1, 5e-324, 60)), Err(dsp.Lowpass(1e-9, 0.1, 60)),
		Err(dsp.Bandpass(0.1, 0.1+1e-9, 0.1, 60)), Err(dsp.RootRaisedCosine(0.3, 4, math.MaxInt)),
	} {
		Refused(t, err, gpudsp.ErrLength, "taps")
	}
}
