package gnss

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpudsp/gpudsp/internal/hostmem"
)

// segment is how many coherent intervals are taken to keep their phase, but for its sign.
const segment = 16

// A despreading is a detected satellite, despread at the sample rate: each code period that
// the samples touch, in parts, at several delays around the search's.
type despreading struct {
	*grid
	offset, searched float64 // the offset and the Doppler of the carrier that is wiped off
	delay            float64 // from which the starts were counted: a whole number
	length           int     // of the samples
	noise            float64 // its power in a sample
	starts           []int64 // of the periods, from the one before delay on
	despread         []complex64
	single, joined   []interval // what turned and intervals last returned, whose room they use again

	// What refine finds.
	edge    int
	further float64 // Doppler
	fit
}

// A fit is where the replica matches best.
type fit struct {
	tap    int
	origin float64 // it matches from here on, and then once in each true period
	top    float64 // the amplitude there
}

// newDespreading returns a despreading whose periods start at about some delay, which is a whole number.
func newDespreading(g *grid, offset, doppler, delay float64, length int, noise float64) (d *despreading, err error) {
	d = &despreading{grid: g, offset: offset, searched: doppler, delay: delay, length: length, noise: noise}
	period := g.driftingPeriod(offset, doppler)
	d.delay -= math.Round(period * math.Floor(delay/period))
	for m := 0; math.Round(d.delay+float64(m-1)*period) < float64(length); m++ {
		d.starts = append(d.starts, int64(math.Round(d.delay+float64(m-1)*period)))
	}
	d.single, d.joined = make([]interval, len(d.starts)), make([]interval, len(d.starts))
	d.despread, err = hostmem.Make[complex64](len(d.starts) * parts * taps)
	return d, err
}

// An interval is a coherent sum, divided by the root of its samples so that noise has
// the same power in each.
type interval struct {
	sum     complex128
	samples float64
}

// turned returns the sum of each period at one tap, with a further Doppler taken off. The next call overwrites them.
func (d *despreading) turned(tap int, hz float64) []interval {
	periods, period := d.single, d.samples(1)
	perSample, partLen := -2*math.Pi*hz/d.rate, d.driftingPeriod(d.offset, d.searched)/parts
	mixer, step := cmplx.Rect(1, perSample*(float64(d.starts[0])+partLen/2)), cmplx.Rect(1, perSample*partLen*parts)
	var within [parts]complex128 // the turns from a period's first part
	for part := range within {
		within[part] = cmplx.Rect(1, perSample*partLen*float64(part))
	}
	for m, start := range d.starts {
		sums, sum := d.despread[m*parts*taps+tap:], complex128(0)
		if start >= 0 && start+int64(period) <= int64(d.length) {
			for part, turn := range &within {
				sum += complex128(sums[part*taps]) * turn
			}
			sum *= mixer
		} else { // a part may be cut short, with its middle elsewhere
			for part := range parts {
				lo, hi := partOf(start, part, period, d.length)
				sum += complex128(sums[part*taps]) * cmplx.Rect(1, perSample*float64(lo+hi)/2)
			}
		}
		periods[m], mixer = interval{sum, float64(d.covered(start))}, mixer*step
	}
	return periods
}

// covered returns how many of the samples are in the period that begins at start.
func (d *despreading) covered(start int64) int64 {
	return max(min(start+int64(d.samples(1)), int64(d.length))-max(start, 0), 0)
}

// intervals joins periods into coherent intervals, none of which crosses a symbol's edge. The next call overwrites them.
func (d *despreading) intervals(periods []interval, edge int) []interval {
	joined := d.joined[:0]
	var now interval
	cycle := d.cycle()
	for m, place := 0, mod(-edge, cycle); m < len(periods); m++ {
		now.sum += scaled(periods[m].sum, d.sign(place))
		now.samples += periods[m].samples
		if place++; place == cycle {
			place = 0
		}
		ends := place%d.coherent == 0
		if d.pilot() {
			ends = m > 0 && m%d.coherent == 0 // period 0 is only what comes before the first whole one
		}
		if (ends || m == len(periods)-1) && now.samples > 0 {
			joined = append(joined, interval{scaled(now.sum, 1/math.Sqrt(now.samples)), now.samples})
			now = interval{}
		}
	}
	return joined
}

func energy(intervals []interval) (sum float64) {
	for _, in := range intervals {
		sum += power(in.sum)
	}
	return sum
}

// likelihood is the energy that a carrier of steady phase explains, whatever its signs.
// Squaring takes those off, and so joins the intervals into a much sharper peak.
func likelihood(intervals []interval) float64 {
	sum := energy(intervals)
	for ; len(intervals) > 0; intervals = intervals[min(segment, len(intervals)):] {
		var squares complex128
		for _, in := range intervals[:min(segment, len(intervals))] {
			squares += in.sum * in.sum
		}
		sum += cmplx.Abs(squares)
	}
	return sum
}

// bestEdge returns where symbols start, given a tap and a further Doppler, and the
// energy that the intervals then have.
func (d *despreading) bestEdge(tap int, hz float64) (edge int, most float64) {
	edges := d.cycle()
	if d.secondary == nil && d.pilot() {
		edges = 1
	} else if d.secondary == nil && edges%d.coherent == 0 {
		edges = d.coherent
	}
	periods := d.turned(tap, hz)
	energies := sample(min(edges, len(periods)+len(d.secondary)), func(edge int) float64 { return energy(d.intervals(periods, edge)) })
	return floats.MaxIdx(energies), floats.Max(energies)
}

// bestTap returns the tap with the greatest value, of those within a step of the search's delay.
func (d *despreading) bestTap(value func(tap int) float64) int {
	reach := min(int(math.Ceil(d.lagStep()/float64(d.tapSpacing()))), taps/2-1)
	first := taps/2 - reach
	return first + floats.MaxIdx(sample(2*reach+1, func(i int) float64 { return value(first + i) }))
}

// bestLobe returns the further Doppler around which to refine. A wrong edge with a wrong
// Doppler can keep half of the power, and win where the right one is off the grid.
func (d *despreading) bestLobe() float64 {
	if d.coherent == 1 || d.secondary == nil && d.sums > 2 {
		return 0 // there is no such lobe, or random data evens it out
	}
	const margin = 1.1                                                 // that another lobe must win by, so that noise does not move a weak satellite
	half, spacing := 3*min(d.coherent, maxCoherent), 0.25/d.interval() // to 3/4 of a cycle in a period, or 15 in an interval
	energies := sample(2*half+1, func(i int) float64 {
		_, most := d.bestEdge(d.tap, float64(i-half)*spacing)
		return most
	})
	if best := floats.MaxIdx(energies); energies[best] > margin*energies[half] {
		return float64(best-half) * spacing
	}
	return 0
}

// bestDoppler returns the further Doppler near around, given where symbols start.
func (d *despreading) bestDoppler(edge int, around float64) float64 {
	reach := 1 / d.interval() // the search may be this far off with few sums, or wide steps
	if d.sums > 2 {
		reach = min(max(d.step, reach/2), reach)
	}
	spacing := 1 / (4 * d.interval() * float64(min(d.sums+1, segment)))
	half := int(math.Ceil(reach / spacing))
	values := sample(2*half+1, func(i int) float64 {
		return likelihood(d.intervals(d.turned(d.tap, around+float64(i-half)*spacing), edge))
	})
	best := floats.MaxIdx(values)
	place := float64(best - half)
	if best > 0 && best < 2*half { // the top of a parabola
		place += (values[best+1] - values[best-1]) / (2 * (2*values[best] - values[best-1] - values[best+1]))
	}
	return around + place*spacing
}

// amplitude returns the satellite's amplitude at a tap.
func (d *despreading) amplitude(tap int) float64 { return d.amplitudeIn(d.turned(tap, d.further)) }

func (d *despreading) amplitudeIn(periods []interval) float64 {
	intervals, samples := d.intervals(periods, d.edge), 0.0
	for _, in := range intervals {
		samples += in.samples
	}
	return math.Sqrt(max(energy(intervals)-d.noise*float64(len(intervals)), 0) / max(samples, 1))
}

// truePeriod returns the samples in a period at the refined Doppler.
func (d *despreading) truePeriod() float64 { return d.driftingPeriod(d.offset, d.searched+d.further) }

// locate measures the periods from lo up to hi.
func (d *despreading) locate(lo, hi int) fit {
	amplitude := func(tap int) float64 {
		periods := d.turned(tap, d.further)
		clear(periods[:lo])
		clear(periods[hi:])
		return d.amplitudeIn(periods)
	}
	tap := d.bestTap(amplitude)
	shift, top := apex(amplitude(tap-1), amplitude(tap), amplitude(tap+1))

	// The taps measure from the starts, which were rounded and drift with the search's Doppler.
	var origin, samples float64
	for m := lo; m < hi; m++ {
		covered := float64(d.covered(d.starts[m]))
		origin, samples = origin+covered*(float64(d.starts[m])-float64(m-1)*d.truePeriod()-d.delay), samples+covered
	}
	return fit{tap, origin/max(samples, 1) + d.delay + (float64(tap-taps/2)+shift)*float64(d.tapSpacing()), top}
}

// refine returns the satellite's Doppler, its delay in samples, and its C/N0 in hertz.
func (d *despreading) refine() (doppler, delay, cn0 float64) {
	// At about a sample to a chip, the middle tap can miss the satellite altogether.
	d.tap = d.bestTap(func(tap int) float64 {
		_, most := d.bestEdge(tap, 0)
		return most
	})
	around := d.bestLobe()
	d.edge, _ = d.bestEdge(d.tap, around)
	d.further = d.bestDoppler(d.edge, around)
	if again, _ := d.bestEdge(d.tap, d.further); again != d.edge {
		d.edge, d.further = again, d.bestDoppler(again, around)
	}
	d.fit = d.locate(0, len(d.starts))
	period := d.truePeriod()
	delay = d.origin + d.replicaDelay() + (d.periodSamples()-period)/2 // the replica is not stretched, so it fits in the middle of a period
	return d.searched + d.further, delay - period*math.Floor((delay+0.5)/period), d.top * d.top / d.noise * d.rate
}

// periodByPeriod returns the grid with coherent intervals of one period, and some of them.
func (g *grid) periodByPeriod(periods int) *grid {
	single := *g
	single.timing, single.step = timing{coherent: 1, sums: periods, components: 1}, 0.25/g.period
	return &single
}

// leaveSidelobe reports whether a refined despreading is only a sidelobe in Doppler of a far
// stronger signal: one beyond the range that was searched, or one whose sign changes within
// the coherent intervals. If so it moves there, with intervals of one period, and must be
// despread and refined again.
func (d *despreading) leaveSidelobe() bool {
	single := d.periodByPeriod(len(d.starts))
	const half = 2 * parts // steps on each side, which is as far as the parts can tell
	around := *d
	around.grid, around.edge = single, 0
	amplitudes := sample(2*half, func(i int) float64 {
		around.further = float64(i-half) * single.step
		return around.amplitude(d.tap)
	})
	best := floats.MaxIdx(amplitudes)
	top, hz := amplitudes[best], float64(best-half)*single.step
	slices.Sort(amplitudes)
	stands := top > 2.2*d.amplitude(d.tap) && top > 2.2*amplitudes[half] &&
		top*top*float64(d.length) > 6*d.noise*math.Sqrt(float64(len(d.starts)))
	if at := d.searched + hz; !stands || at >= d.lowest && at <= d.highest && math.Abs(hz) > 0.5/d.period {
		return false // elsewhere in the range, the search would have chosen it
	}
	d.grid, d.searched = single, d.searched+hz
	return true
}

// apex returns the place, from -0.5 to 0.5, and the height of a triangle's top, given
// three of its values around there.
func apex(before, middle, after float64) (shift, top float64) {
	slope := middle - min(before, after)
	if slope <= 0 {
		return 0, middle
	}
	shift = min(max((after-before)/(2*slope), -0.5), 0.5)
	return shift, middle + slope*math.Abs(shift)
}

func sample(n int, f func(int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func scaled(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
