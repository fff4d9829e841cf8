package gnss

import (
	"math"

	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/layout"
)

const (
	maxDopplers      = 1 << 20
	maxFine          = 1024
	maxChirps        = 4096
	leastLags        = 128
	maxLags          = 1 << 23
	maxPeriodSamples = 1 << 24
	// maxDrift is the most chips by which the code may move away from a hypothesis.
	maxDrift = 1.0 / 8
	// slack forgives rounding in a quotient that should be whole.
	slack = 1e-6
)

// A grid is the hypotheses of a search, and the numbers that follow from them.
//
// The samples are mixed down and resampled once for each coarse Doppler, and correlated
// one code period at a time. The fine Dopplers around that one differ only in how those
// correlations are turned before they are summed.
type grid struct {
	timing
	rate, ifHz float64
	// With a subcarrier, each of the signal's chips is some slices, and a chip here is one of those.
	chipRate, carrier float64
	lowestCarrier     float64 // of any code, with its offset
	chips, slices     int     // in a code period, and in one of the signal's chips
	period            float64 // in seconds

	lowest, highest, step float64 // of the Dopplers; the last may lie a little above highest
	dopplers              int
	// A coarse Doppler has classes×group fine ones. Those of a class, every classes-th,
	// differ by whole cycles in a coherent interval. Only sums that slide have groups of more than one.
	classes, group int

	chirps     []float64 // the Doppler rates
	falseAlarm float64

	lags               int // in a code period: a power of two
	firstLag, lagCount int // those in which a peak counts; they may wrap round
}

func newGrid(signal Signal, slices int, t timing, rate float64, c config) (*grid, error) {
	g := &grid{
		timing: t, falseAlarm: c.falseAlarm, rate: rate, ifHz: c.ifHz, carrier: signal.Carrier, period: signal.period(),
		chipRate: signal.ChipRate * float64(slices), chips: len(signal.Codes[0].Chips) * slices, slices: slices,
	}
	g.lowestCarrier = g.carrier
	for _, code := range signal.Codes {
		g.lowestCarrier = min(g.lowestCarrier, g.carrier+code.Offset)
	}
	switch least, most := max(g.chipRate/2, minChips/g.period), maxPeriodSamples/g.period; {
	case !(rate >= least && rate <= most):
		return nil, invalidf("the sample rate is %g Hz, and for %s must be from %g to %g", rate, signal.Name, least, most)
	case math.IsNaN(0 * c.ifHz):
		return nil, invalidf("the IF is %v, and must be finite", c.ifHz)
	case !(c.falseAlarm >= 1e-12 && c.falseAlarm <= 0.5):
		return nil, invalidf("the false-alarm rate is %v, and must be from 1e-12 to 0.5", c.falseAlarm)
	}
	return g, errs.First(g.setDopplers(c), g.setChirps(c), g.setLags(c))
}

func (g *grid) setChirps(c config) error {
	lo, hi, duration := c.lowestRate, c.highestRate, g.interval()*float64(g.sums)
	if limit := min(g.rate/2, g.carrier/100) / duration; !(-limit <= lo && lo <= hi && hi <= limit) {
		return invalidf("the Doppler rates are %g to %g Hz/s, and must ascend and lie within ±%g", lo, hi, limit)
	}
	// At the ends of the search, the nearest rate is then at most a quarter of a cycle off in an interval.
	steps := math.Ceil((hi-lo)*g.interval()*duration - slack)
	if steps >= maxChirps {
		return invalidf("%g to %g Hz/s is more than %d Doppler rates", lo, hi, maxChirps)
	}
	if g.chirps = []float64{(lo + hi) / 2}; steps > 1 {
		g.chirps = sample(int(steps)+1, func(i int) float64 { return lo + (hi-lo)*float64(i)/steps })
	}
	return nil
}

// dopplerLimit returns the Doppler past which the code stretches too much within a period.
// No code then stretches by more than 2%, whatever its offset.
func (g *grid) dopplerLimit() float64 {
	return min(g.rate/2, g.carrier/max(100, 2*float64(g.chips)), g.lowestCarrier/50)
}

func (g *grid) setDopplers(c config) error {
	limit := g.dopplerLimit()
	if !(-limit <= c.lowest && c.lowest <= c.highest && c.highest <= limit) {
		return invalidf("the Dopplers are %g to %g Hz, and must ascend and lie within ±%g", c.lowest, c.highest, limit)
	}
	if !(c.dopplerStep >= 0) || math.IsInf(c.dopplerStep, 0) {
		return invalidf("the Doppler step is %v, and must be positive", c.dopplerStep)
	}
	interval := g.interval()
	// What one coarse Doppler can serve: it loses at most 0.22 dB within a period.
	width := min(0.25/g.period, 2*maxDrift*g.carrier/g.chipRate/(interval*float64(g.sums)))
	g.lowest, g.highest, g.step = c.lowest, c.highest, min(c.dopplerStep, 1/interval)
	if g.step == 0 {
		g.step = min(0.25/interval, width)
	}
	perCycle := math.Ceil(1 / (g.step * interval) * (1 - slack))
	if g.coherent > 1 {
		g.step = 1 / (perCycle * interval)
	}
	steps := math.Ceil((g.highest-g.lowest)/g.step - slack)
	if !(steps < maxDopplers) {
		return invalidf("%g to %g Hz in steps of %g is more than %d Dopplers", g.lowest, g.highest, g.step, maxDopplers)
	}
	g.dopplers = int(steps) + 1
	g.classes, g.group = int(max(1, min(width/g.step+slack, float64(g.dopplers), maxFine))), 1
	if g.slides() && float64(g.classes) > perCycle {
		g.classes, g.group = int(perCycle), g.classes/int(perCycle)
	}
	return nil
}

func (g *grid) setLags(c config) error {
	chips := float64(g.chips)
	exponent := math.Round(math.Log2(max(min(g.periodSamples(), 8*chips/float64(g.slices)), 2*chips)))
	if c.delayStep != 0 {
		if !(c.delayStep >= 1.0/64 && c.delayStep <= 1) {
			return invalidf("the delay step is %v chips, and must be from 1/64 to 1", c.delayStep)
		}
		exponent = math.Ceil(math.Log2(chips / min(c.delayStep*float64(g.slices), 1)))
	}
	if g.lags = max(1<<int(exponent), leastLags); g.lags > maxLags {
		return invalidf("a code period would have %d delays, and may have %d: use a wider delay step", g.lags, maxLags)
	}
	g.lagCount = g.lags
	if c.delays != nil {
		lo, hi := c.delays[0], c.delays[1]
		if !(lo <= hi && max(-lo, hi) < 1<<52) {
			return invalidf("the delays are %g to %g samples, and must be finite and ascend: to wrap round the code, start below 0", lo, hi)
		}
		first, last := math.Floor(lo/g.lagStep()), math.Ceil(hi/g.lagStep())
		if lags := float64(g.lags); last-first+1 < lags {
			g.firstLag, g.lagCount = mod(int(math.Mod(first, lags)), g.lags), int(last-first)+1
		}
	}
	return nil
}

// interval returns the seconds of a coherent interval.
func (g *grid) interval() float64 { return g.period * float64(g.coherent) }

func (g *grid) periodSamples() float64 { return g.rate * float64(g.chips) / g.chipRate }

// driftingPeriod returns the samples in a code period of a satellite with the given
// offset of its carrier, and Doppler.
func (g *grid) driftingPeriod(offset, doppler float64) float64 {
	return g.periodSamples() / (1 + doppler/(g.carrier+offset))
}

// samples returns the whole samples in some code periods.
func (g *grid) samples(periods int) int { return int(float64(periods)*g.periodSamples() + slack) }

// periods is the inverse of samples.
func (g *grid) periods(samples int) int {
	periods := int(float64(samples+1) / g.periodSamples())
	if g.samples(periods) > samples {
		periods--
	}
	return periods
}

// longestStride is the stride in a recording with room to spare.
func (g *grid) longestStride() int { return g.stride(math.MaxInt) }

// lagStep returns the samples from one lag to the next.
func (g *grid) lagStep() float64 { return g.periodSamples() / float64(g.lags) }

// rowLen returns the length of a correlation's transform.
func (g *grid) rowLen() int {
	if g.aligned() {
		return 2 * g.lags
	}
	return g.lags
}

func (g *grid) fine() int   { return g.classes * g.group }
func (g *grid) coarse() int { return layout.CeilDiv(g.dopplers, g.fine()) }

// bins is dopplers, rounded up to whole coarse ones.
func (g *grid) bins() int { return g.coarse() * g.fine() }

func (g *grid) doppler(bin int) float64 { return g.lowest + float64(bin)*g.step }

// fineOffset returns the hertz from a coarse Doppler to one of its fine ones.
func (g *grid) fineOffset(f int) float64 { return (float64(f) - float64(g.fine()-1)/2) * g.step }

func (g *grid) coarseDoppler(c int) float64 { return g.doppler(c*g.fine()) - g.fineOffset(0) }

// turn returns what wiping off a carrier adds to the phase at each sample, in units of
// 2⁻⁶⁴ cycle. A product of that wraps as a phase does, so it never loses precision.
func (g *grid) turn(offset, doppler float64) uint64 {
	return phaseOf(math.Remainder(-(math.Remainder(g.ifHz, g.rate)+offset+doppler)/g.rate, 1))
}

// onEdge reports whether a cell is at an end of a range that has ends.
func (g *grid) onEdge(bin, lag int) bool {
	place := mod(lag-g.firstLag, g.lags)
	return g.dopplers > 1 && (bin == 0 || bin == g.dopplers-1) ||
		g.lagCount > 2 && g.lagCount < g.lags && (place == 0 || place == g.lagCount-1)
}

// outside reports whether a refined Doppler or delay lies beyond what was searched. A
// single Doppler stands for half the default step on each side, and a lag for half a lag.
func (g *grid) outside(doppler, delay float64) bool {
	reach := 0.0
	if g.dopplers == 1 {
		reach = 0.125 / g.interval()
	}
	middle := float64(g.firstLag) + float64(g.lagCount-1)/2
	return doppler < g.lowest-reach || doppler > g.highest+reach ||
		math.Abs(math.Remainder(delay/g.lagStep()-middle, float64(g.lags))) > float64(g.lagCount)/2
}
