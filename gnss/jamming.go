package gnss

import (
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/internal/jamming"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// Interference is what a search found in the samples besides noise and satellites. For clean samples it is
// the zero value. Levels are in decibels above the power of all the noise that was left to search.
type Interference struct {
	Tones []Tone // those that were removed, the strongest first
	// PulseDuty is the share of the samples that were blanked as pulses, and PulseLevel is their mean power.
	PulseDuty, PulseLevel float64

	// The rest could not be removed, and may hide satellites.

	// Swept reports a jammer whose amplitude is constant and whose frequency is not.
	Swept bool
	// TonesLeft reports that there were too many tones, or that some were too unsteady.
	TonesLeft bool
	// Clipped is about what share of the values lie at the front end's limits. It is 0 if that is under
	// 1%, and for samples of up to 4 bits.
	Clipped float64
	// Skipped reports that nothing was looked for, since [WithMemoryLimit] left no room for that.
	Skipped bool
}

// A Tone is a carrier that is no satellite's.
type Tone struct {
	// Frequency, in hertz, is where it lies in the samples, whatever the IF. It is within half the rate of
	// 0, and in real samples it is positive.
	Frequency float64
	Level     float64 // in decibels above the power of all the noise
}

// WithoutInterferenceRemoval searches the samples as they are, and leaves [Result.Interference] empty. By
// default a search first looks for tones and pulses, and removes them. The first search that meets any
// compiles the kernels for that.
func WithoutInterferenceRemoval() Option { return func(c *config) { c.keepInterference = true } }

// cleanerConfig describes a receiver's recordings to the stage that removes interference.
func (r *receiver) cleanerConfig() jamming.Config {
	const commonestSpacing = 1e3 // that of the codes which share most bands
	g := r.main()
	return jamming.Config{Least: r.least, Most: r.most, Rate: g.rate, ChipRate: g.chipRate, LineSpacing: max(1/g.period, commonestSpacing)}
}

// cleanerBytes returns the device memory that addCleaner takes.
func (r *receiver) cleanerBytes(c config) int {
	if c.keepInterference {
		return 0
	}
	return r.cleanerConfig().Memory()
}

func (r *receiver) addCleaner(m *plan.Maker, c config) {
	if !c.keepInterference && !r.noRoomToClean {
		r.cleaner = jamming.New(m, r.cleanerConfig())
	}
}

// removeInterference cleans a search's input, which was converted from samples.
func removeInterference[T dsp.Sample](s *search, samples []T) error {
	if s.cleaner == nil {
		s.interference.Skipped = s.noRoomToClean
		return nil
	}
	x, err := s.input.Slice(0, len(samples))
	if err != nil {
		return err
	}
	quantiser := jamming.Inspect(samples)
	found, err := s.cleaner.Clean(s.ctx, x, quantiser)
	s.interference = Interference{
		PulseDuty: found.PulseDuty, PulseLevel: found.PulseLevel, Swept: found.Swept, TonesLeft: found.TonesLeft, Clipped: quantiser.Clipped,
	}
	for _, tone := range found.Tones {
		s.interference.Tones = append(s.interference.Tones, Tone(tone))
	}
	return err
}
