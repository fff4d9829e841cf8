package gnss

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp/internal/parallel"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// refineCost is about the nanoseconds that refining a candidate takes, which repays a core of its own.
const refineCost = 1 << 20

// A candidate is a satellite that a sweep has detected.
type candidate struct {
	*Satellite
	*despreading
	target  *target
	sampled []float32 // its replica

	scouted  bool // the scout found it, and it is no part of the result
	takenOut bool
	partner  *candidate // the satellite's other component, if that was taken out with it
	followed int        // how many satellites had been taken out when it was last despread
}

// A peak is the cell of a target that a sweep chose.
type peak struct {
	row
	bin          int
	chirp, floor float64 // only a detection has a floor
	detected     bool
}

// beats reports whether p is the better choice.
func (p peak) beats(other peak) bool {
	if p.detected && other.detected {
		return p.peak > other.peak
	}
	return p.detected || !other.detected && p.ratio() > other.ratio()
}

// find sweeps the targets that pass a test, and fills in their satellites. It returns those that it detects, refined.
func (s *sweep) find(wanted func(*target) bool, satellites []Satellite) (candidates []*candidate, _ error) {
	bands := s.runsOf(wanted)
	if bands == nil {
		return nil, nil
	}
	var swept []int
	for _, r := range slices.Concat(bands...) {
		for i := r.lo; i < r.hi; i++ {
			swept = append(swept, i)
		}
	}
	d, peaks := s.detector(), make([]peak, len(s.targets))
	for _, chirp := range s.chirps {
		if err := s.setChirp(chirp); err != nil {
			return nil, err
		}
		all, err := s.run(bands)
		if err != nil {
			return nil, err
		}
		for _, i := range swept {
			rows := s.rowsOf(all, i)
			if bin, detected := d.choose(rows); (peak{row: rows[bin], detected: detected}).beats(peaks[i]) {
				if peaks[i] = (peak{row: rows[bin], bin: bin, chirp: chirp, detected: detected}); detected {
					peaks[i].floor = noiseFloor(rows)
				}
			}
		}
	}
	for _, i := range swept {
		c := &candidate{Satellite: &satellites[s.targets[i].place], target: &s.targets[i]}
		if s.describe(c.Satellite, c.target, peaks[i], d.threshold); !c.Detected {
			continue
		}
		if err := s.start(c, peaks[i]); err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	return candidates, s.refineAll(candidates)
}

// describe gives a satellite the figures of its peak.
func (s *sweep) describe(satellite *Satellite, t *target, p peak, threshold float64) {
	if *satellite = (Satellite{PRN: t.prn}); p.ratio() == 0 {
		return // silence
	}
	satellite.Detected, satellite.PeakToMean, satellite.Threshold, satellite.DopplerRate = p.detected, p.ratio(), threshold, p.chirp
	if satellite.OnEdge = s.onEdge(p.bin, p.peak.Lag()); p.detected && s.shortened {
		satellite.OnEdge = s.onEdge(-1, p.peak.Lag()) // the steps are wider than the user's, so only the refined Doppler can tell
	}
	s.measure(satellite, s.doppler(p.bin), float64(p.peak.Lag())*s.lagStep(), (p.ratio()-1)/s.interval())
	if !p.detected && p.ratio() > threshold {
		satellite.Refused = refusedAsPattern
	}
}

// start despreads a candidate around its peak.
func (s *sweep) start(c *candidate, p peak) (err error) {
	own, doppler := *s.grid, s.doppler(p.bin)
	if own.timing = c.target.alone; s.engine == s.scout {
		own, c.scouted = *s.periodByPeriod(s.periods(s.length)), true
	}
	noise := p.floor * float64(s.lags) * s.periodSamples() / (float64(s.sums*s.coherent) * c.target.energy)
	delay := math.Round(float64(p.peak.Lag()) * s.driftingPeriod(c.target.offset, doppler) / float64(s.lags))
	if c.despreading, err = newDespreading(&own, c.target.offset, doppler, delay, s.length, noise); err != nil {
		return err
	}
	c.sampled = s.grid.replica(c.target.components[0].waveform)
	return s.follow(c)
}

// update refines a candidate, and gives its satellite the figures.
func (c *candidate) update() {
	doppler, delay, cn0 := c.refine()
	c.measure(c.Satellite, doppler, delay, cn0)
}

func (s *sweep) refineAll(candidates []*candidate) error {
	outside := func(c *candidate) bool { return s.outside(c.searched+c.further, c.FineDelay) }
	moved := make([]bool, len(candidates))
	parallel.Run(parallel.Func(func(lo, hi int) {
		for i := lo; i < hi && s.ctx.Err() == nil; i++ {
			c := candidates[i]
			c.update()
			c.OnEdge = c.OnEdge || outside(c)
			moved[i] = c.leaveSidelobe()
		}
	}), len(candidates), parallel.Workers(len(candidates), refineCost))
	for i, c := range candidates {
		err := s.ctx.Err()
		if err == nil && moved[i] {
			err = s.follow(c)
			c.update()
			c.OnEdge = c.OnEdge || c.Doppler == s.lowest || c.Doppler == s.highest
		}
		if err == nil && c.hasSidePeaks() {
			err = s.climb(c)
		}
		if err != nil {
			return err
		}
		c.OnEdge = c.OnEdge || outside(c)
	}
	return nil
}

// hasSidePeaks reports whether the subcarrier changes sign within a chip.
func (c *candidate) hasSidePeaks() bool {
	waveform := c.target.components[0].waveform
	for i := 1; i < len(waveform) && c.slices > 1; i++ {
		if i%c.slices != 0 && waveform[i]*waveform[i-1] < 0 {
			return true
		}
	}
	return false
}

// climb moves a candidate from a side peak of its subcarrier to the main one. The peaks are a slice apart.
func (s *search) climb(c *candidate) error {
	for _, direction := range []float64{-1, 1} {
		for step := 1; step < c.slices; step++ {
			satellite := *c.Satellite
			next := &candidate{Satellite: &satellite, despreading: c.despreading, target: c.target, sampled: c.sampled}
			if err := s.move(next, c.searched+c.further, c.origin+direction*c.rate/c.chipRate); err != nil {
				return err
			}
			if next.top <= c.top {
				break
			}
			*c.Satellite, c.despreading = satellite, next.despreading
		}
	}
	return nil
}

// move despreads a candidate again at another Doppler and delay, and refines it there.
func (s *search) move(c *candidate, doppler, delay float64) (err error) {
	if c.despreading, err = newDespreading(c.grid, c.offset, doppler, math.Round(delay), c.length, c.noise); err != nil {
		return err
	}
	if err := s.follow(c); err != nil {
		return err
	}
	c.update()
	return nil
}

// measure fills in a satellite's figures. cn0 is in hertz.
func (g *grid) measure(satellite *Satellite, doppler, delay, cn0 float64) {
	satellite.Doppler = min(max(doppler, g.lowest), g.highest)
	satellite.Delay, satellite.FineDelay = int(math.Floor(delay+0.5)), delay
	satellite.CN0 = 10 * math.Log10(max(cn0, 1))
}

// follow despreads a candidate.
func (s *search) follow(c *candidate) error {
	c.followed = s.subtracted
	if err := s.runOnPeriods(&s.despread, c, c.searched, c.starts, len(c.despread)); err != nil {
		return err
	}
	return copyToHost(s, c.despread, s.tapSums)
}

// takeOut subtracts a candidate from the samples, and its partner too.
func (s *search) takeOut(c *candidate) error {
	if c.followed != s.subtracted { // some of what it had may have gone with those
		if err := s.follow(c); err != nil {
			return err
		}
	}
	chips := s.partners.chips[c.PRN]
	if err := s.subtract(c); err != nil || chips == nil {
		return err
	}
	waveform, err := s.partners.shape.waveform(chips)
	if err != nil {
		return err
	}
	d := *c.despreading
	d.grid, d.edge, d.despread = c.periodByPeriod(len(d.starts)), 0, slices.Clone(d.despread)
	sliceRate := c.chipRate / float64(c.slices) * float64(s.partners.shape.slices)
	c.partner = &candidate{Satellite: c.Satellite, despreading: &d, sampled: c.replicaAt(waveform, sliceRate)}
	if err := s.follow(c.partner); err != nil {
		return err
	}
	d.top = d.amplitude(d.tap)
	return s.subtract(c.partner)
}

// subtract takes one component off at the amplitude and phase that it has in each code period,
// and at its delay to a fraction of a sample.
func (s *search) subtract(c *candidate) error {
	var alike, energy float64
	for i, value := range c.sampled[1:] {
		alike, energy = alike+float64(value*c.sampled[i]), energy+float64(value*value)
	}
	starts, amplitudes := make([]int64, len(c.starts)), make([]complex64, 2*len(c.starts))
	for m, period := range c.turned(c.tap, c.further) {
		start := c.origin + float64(m-1)*c.truePeriod()
		missed := math.Abs(float64(c.starts[m]) + float64((c.tap-taps/2)*c.tapSpacing()) - start)
		amplitude := scaled(period.sum, 1/max(period.samples, 1)/max(1-missed*(1-alike/energy), 0.5))
		whole := math.Floor(start)
		starts[m], amplitudes[2*m], amplitudes[2*m+1] = int64(whole), complex64(scaled(amplitude, 1+whole-start)), complex64(scaled(amplitude, start-whole))
	}
	if err := copyToDevice(s, s.tapSums, amplitudes); err != nil {
		return err
	}
	c.takenOut = true
	s.subtracted++
	return s.runOnPeriods(&s.cancel, c, c.searched+c.further, starts, len(amplitudes))
}

// runOnPeriods runs despread or cancel on some code periods of a candidate, at a Doppler and with so many of the tap sums.
func (s *search) runOnPeriods(t *despreadingProgram, c *candidate, doppler float64, starts []int64, sums int) error {
	if err := s.setChirp(c.DopplerRate); err != nil {
		return err
	}
	if err := copyToDevice(s, s.starts, starts); err != nil {
		return err
	}
	if err := copyToDevice(s, s.replica, c.sampled); err != nil {
		return err
	}
	var call plan.Call
	s.bindSamples(&call, t.x)
	call.BindPart(t.sums, s.tapSums.Use(), 0, sums)
	call.BindPart(t.replica, s.replica.Use(), 0, len(c.sampled))
	call.BindPart(t.starts, s.starts.Use(), 0, len(starts))
	call.Set(t.n, s.length)
	call.Set(t.periods, len(starts))
	call.SetWord(t.turn, c.turn(c.offset, doppler))
	call.Set(t.spacing, c.tapSpacing())
	return t.Run(s.stream, &call)
}
