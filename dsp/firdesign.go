package dsp

import (
	"math"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
)

const (
	// maxDesignLen bounds a design's time and memory.
	maxDesignLen = 1 << 20
	// maxAttenuation, in decibels, is a little above the error of rounding taps to float32.
	maxAttenuation = 140
	// rectangularAttenuation is what a windowed sinc has with no window at all.
	rectangularAttenuation = 21
	// maxAttempts only bounds the search, which takes up to about ten.
	maxAttempts = 100
)

// Lowpass designs a low-pass FIR filter. Frequencies are in cycles a sample. The taps are odd in
// number and symmetric, with a gain of 1 at DC and one half at cutoff. The filter is down by
// attenuation decibels from cutoff+width/2 on.
//
// With a ripple of 10^(-attenuation/20), the gain is within two ripples of 1 up to cutoff-width/2.
// At cutoff it is within one ripple of a half, and within 0.01.
//
// The taps are those of SciPy's firwin, with the Kaiser window and the length that kaiserord gives,
// made odd. That estimate often falls short. So Lowpass measures the float32 taps, and asks
// kaiserord for more attenuation until they keep these promises.
//
// cutoff and width must be positive, cutoff+width/2 at most 0.5, and attenuation above 0 and at most
// 140, or the error is [gpudsp.ErrInvalid]. A width above 2*cutoff is narrowed to that. If the estimate, about
// (attenuation-8)/(14.4*width), is above 2^20 taps, the error is [gpudsp.ErrLength].
func Lowpass(cutoff, width, attenuation float64) ([]float32, error) {
	if !(cutoff > 0 && cutoff < 0.5) {
		return nil, failed("low-pass", core.Invalidf("the cutoff is %v, and must be between 0 and 0.5 cycles a sample", cutoff))
	}
	taps, err := passband{-cutoff, cutoff, width, attenuation}.design()
	return taps, failed("low-pass", err)
}

// Bandpass designs a band-pass FIR filter, as [Lowpass] designs its own. The gain is 1 midway from low to high, and one
// half at each. The filter is down by attenuation decibels up to low-width/2, which must not be
// negative, and from high+width/2 on. A width above high-low is narrowed to that.
//
// The taps are real, so they also pass the band from -high to -low.
func Bandpass(low, high, width, attenuation float64) ([]float32, error) {
	if !(low > 0 && low < high && high < 0.5) {
		return nil, failed("band-pass", core.Invalidf("the band is %v to %v, and must rise between 0 and 0.5 cycles a sample", low, high))
	}
	taps, err := passband{low, high, width, attenuation}.design()
	return taps, failed("band-pass", err)
}

// A passband is what a windowed sinc is asked for. That of a low-pass filter has low = -high.
type passband struct{ low, high, width, attenuation float64 }

func (b passband) check() error {
	const rounding = 1e-12 // so that 0.4 and 0.2, say, may end at 0.5
	switch {
	case !(b.width > 0):
		return core.Invalidf("the width is %v, and must be positive", b.width)
	case b.high+b.width/2 > 0.5+rounding:
		return core.Invalidf("the stopband starts at %v, which is past 0.5 cycles a sample", b.high+b.width/2)
	case b.low > 0 && b.low-b.width/2 < -rounding:
		return core.Invalidf("the lower stopband ends at %v, which is below 0", b.low-b.width/2)
	case !(b.attenuation > 0 && b.attenuation <= maxAttenuation):
		return core.Invalidf("the attenuation is %v dB, and must be above 0 and at most %d, the limit of float32 taps", b.attenuation, maxAttenuation)
	}
	return nil
}

func (b passband) design() ([]float32, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	b.width = min(b.width, b.high-b.low)
	aim := max(b.attenuation, rectangularAttenuation)
	if err := checkDesignLen(kaiserLen(aim, b.width)); err != nil {
		return nil, err
	}
	for range maxAttempts {
		taps := b.windowedSinc(int(kaiserLen(aim, b.width))|1, kaiserBeta(aim))
		excess, err := b.excess(taps)
		if err != nil {
			return nil, err
		}
		if excess <= 1 {
			return taps, nil
		}
		aim += math.Ceil(2*20*math.Log10(excess)) / 2 // the shortfall, in whole half decibels
	}
	return nil, core.Invalidf("float32 taps do not reach %v dB here", b.attenuation)
}

func checkDesignLen(n float64) error {
	if n > maxDesignLen {
		return errs.Errorf(gpudsp.ErrLength, "the filter needs %.4g taps, and may have %d", n, maxDesignLen)
	}
	return nil
}

// kaiserLen returns Kaiser's estimate of a filter's length.
func kaiserLen(attenuation, width float64) float64 {
	return math.Ceil((attenuation-7.95)/(2.285*2*math.Pi*width) + 1)
}

// kaiserBeta returns Kaiser's estimate of the window's parameter.
func kaiserBeta(attenuation float64) float64 {
	if attenuation > 50 {
		return 0.1102 * (attenuation - 8.7)
	}
	above := attenuation - rectangularAttenuation
	return 0.5842*math.Pow(above, 0.4) + 0.07886*above
}

// windowedSinc returns n taps with a gain of 1 in the middle of the band.
func (b passband) windowedSinc(n int, beta float64) []float32 {
	half, window, band, middle := make([]float64, n/2+1), kaiser(beta), b.high-b.low, (b.low+b.high)/2
	for i := range half {
		t := float64(i)
		half[i] = window(0.5+t/float64(n-1)) * sinc(band*t) * math.Cos(2*math.Pi*middle*t)
	}
	return mirror(half, 1/gainAt(half, middle))
}

// mirror returns symmetric taps, given those from the middle one on, and a factor for them.
func mirror(half []float64, scale float64) []float32 {
	taps, middle := make([]float32, 2*len(half)-1), len(half)-1
	for i, tap := range half {
		taps[middle+i] = float32(tap * scale)
		taps[middle-i] = taps[middle+i]
	}
	return taps
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// RootRaisedCosine designs the pulse whose spectrum is the square root of a raised cosine, cut to
// span symbols. The taps are symmetric, and their squares add up to 1. Their number is
// span*samplesPerSymbol rounded down to an even number, plus one.
//
// rolloff is 0 to 1, samplesPerSymbol at least 1 and span at least 1, or the error is
// [gpudsp.ErrInvalid]. More than 2^20 taps give [gpudsp.ErrLength].
func RootRaisedCosine(rolloff, samplesPerSymbol float64, span int) ([]float32, error) {
	const name = "root raised cosine"
	if !(rolloff >= 0 && rolloff <= 1 && samplesPerSymbol >= 1 && span >= 1) || math.IsInf(samplesPerSymbol, 0) {
		return nil, failed(name, core.Invalidf("the roll-off %v must be 0 to 1, and the samples a symbol %v and the span %d finite and at least 1", rolloff, samplesPerSymbol, span))
	}
	side := math.Floor(float64(span) * samplesPerSymbol / 2)
	if err := checkDesignLen(2*side + 1); err != nil {
		return nil, failed(name, err)
	}
	half, energy := make([]float64, int(side)+1), 0.0
	for i := range half {
		// The usual quotient is 0/0 at t = 1/(4*rolloff). This form of it has no such point.
		t := float64(i) / samplesPerSymbol
		edges := sinc(rolloff*t+0.25)*math.Cos(math.Pi*(t+0.25)) + sinc(rolloff*t-0.25)*math.Cos(math.Pi*(t-0.25))
		half[i] = (1-rolloff)*sinc((1-rolloff)*t) + rolloff*edges
		energy += 2 * half[i] * half[i]
	}
	return mirror(half, 1/math.Sqrt(energy-half[0]*half[0])), nil
}
