package dsp

import (
	"math"

	"github.com/gpudsp/gpudsp/internal/core"
)

const (
	maxOrder = 64
	// leastCutoff keeps a section's poles far enough from 1 and -1 for a float64 to place them.
	leastCutoff = 1e-6
	// maxTimeConstant does the same for a single pole.
	maxTimeConstant = 1e9
)

// ButterworthLowpass designs a Butterworth filter whose gain is 1 at DC, and is down by 3 dB at
// cutoff, in cycles a sample. The order is 1 to 64, and cutoff lies at least 1e-6 inside 0 to 0.5.
// There is a section for every two orders, so one [IIR] takes a filter of up to order 32.
//
// It is the filter of SciPy's butter(order, cutoff, fs=1, output="sos"), with the poles in the same
// order. Each section here has a gain of 1, where SciPy puts the whole gain in the first.
func ButterworthLowpass(order int, cutoff float64) ([]Section, error) {
	sections, err := butterworth(order, cutoff, +1)
	return sections, failed("Butterworth low-pass", err)
}

// ButterworthHighpass designs a Butterworth filter whose gain is 0 at DC and 1 at 0.5 cycles a sample.
// Its arguments are those of [ButterworthLowpass].
func ButterworthHighpass(order int, cutoff float64) ([]Section, error) {
	sections, err := butterworth(order, cutoff, -1)
	return sections, failed("Butterworth high-pass", err)
}

// DCBlocker designs one section that removes DC. It is [ButterworthHighpass] of order 1. An offset
// dies away with a time constant of about 1/(2π*cutoff) samples.
func DCBlocker(cutoff float64) ([]Section, error) {
	sections, err := butterworth(1, cutoff, -1)
	return sections, failed("DC blocker", err)
}

// Deemphasis designs one section that has the step response of an RC low-pass filter, and a gain
// of 1 at DC. Its pole is exp(-1/timeConstant). The time constant is in samples, from 0.01 to
// 1e9: for broadcast FM it is the sample rate times 75e-6 in the Americas, and 50e-6 in Europe.
func Deemphasis(timeConstant float64) ([]Section, error) {
	const least = 0.01 // below which the section does nothing, as it would with a time in seconds
	if !(timeConstant >= least && timeConstant <= maxTimeConstant) {
		return nil, failed("de-emphasis", core.Invalidf("the time constant is %v, and must be from %g to %g samples", timeConstant, least, maxTimeConstant))
	}
	pole := math.Exp(-1 / timeConstant)
	return []Section{{B0: 1 - pole, A1: -pole}}, nil
}

// butterworth applies the bilinear transform to the analogue filter's poles, the most damped first.
// pass is the value of z at which the gain is 1. The zeros lie opposite.
func butterworth(order int, cutoff, pass float64) ([]Section, error) {
	if order < 1 || order > maxOrder {
		return nil, core.Invalidf("the order is %d, and must be 1 to %d", order, maxOrder)
	}
	if !(cutoff >= leastCutoff && cutoff <= 0.5-leastCutoff) {
		return nil, core.Invalidf("the cutoff is %v, and must be %g to %g cycles a sample", cutoff, leastCutoff, 0.5-leastCutoff)
	}
	var sections []Section
	warped := math.Tan(math.Pi * cutoff)
	if order%2 == 1 {
		a1 := (warped - 1) / (warped + 1)
		gain := (1 + pass*a1) / 2
		sections = append(sections, Section{B0: gain, B1: pass * gain, A1: a1})
	}
	for k := 1 + order%2; k < order; k += 2 {
		damping, square := 2*warped*math.Cos(math.Pi*float64(k)/float64(2*order)), warped*warped
		a0 := 1 + damping + square
		a1, a2 := 2*(square-1)/a0, (1-damping+square)/a0
		gain := (1 + pass*a1 + a2) / 4
		sections = append(sections, Section{gain, 2 * pass * gain, gain, a1, a2})
	}
	return sections, nil
}
