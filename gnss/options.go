package gnss

import (
	"math"
	"time"
)

// An Option configures the search of an [Acquirer], a [Surveyor] or [Track].
type Option func(*config)

type config struct {
	prns                    []int
	ifHz                    float64
	coherent                *time.Duration
	sums                    int
	lowest, highest         float64 // Dopplers
	dopplerStep, delayStep  float64 // 0 for the default
	delays                  *[2]float64
	lowestRate, highestRate float64
	partner                 bool
	keepInterference        bool
	falseAlarm              float64
	memoryLimit             int
	progress                func(float64)
}

func configure(opts []Option) (config, error) {
	c := config{sums: 10, lowest: -10e3, highest: 10e3, falseAlarm: 1e-4, memoryLimit: min(2<<30, math.MaxInt), progress: func(float64) {}}
	for _, opt := range opts {
		if opt == nil {
			return c, invalidf("an option is nil")
		}
		opt(&c)
	}
	return c, nil
}

// WithPRNs chooses the codes to search for, and the order of the results. The default
// is all that the signal has.
func WithPRNs(prns ...int) Option {
	prns = append([]int{}, prns...) // not nil, so that an empty list is refused
	return func(c *config) { c.prns = prns }
}

// WithIF gives the frequency in hertz at which the signal's carrier lies in the samples.
// It may be negative, or beyond half the sample rate. The default is 0. In real samples
// the sign of a Doppler can be told only if this is well away from 0.
//
// It is the carrier less the local oscillator's frequency, as it was before sampling, and so is
// negative if the oscillator is above the carrier. If real samples mirror the band, do not
// give the positive frequency at which it appears: Dopplers would change sign, and the
// search would follow the code's drift the wrong way.
func WithIF(hz float64) Option { return func(c *config) { c.ifHz = hz } }

// WithCoherent sets how long the signal is summed with its phase: 1 to 20 code periods and no
// more than a data symbol, or on a pilot up to 1,000. The default is one period. Every place at which
// a symbol or the secondary code may start is tried. A satellite whose symbols are shorter than
// its signal's gets intervals of one symbol, and as many more of them.
func WithCoherent(d time.Duration) Option { return func(c *config) { c.coherent = &d } }

// WithSums sets how many coherent intervals have their powers added. The default is 10.
// All of them together may last 65,536 code periods.
func WithSums(n int) Option { return func(c *config) { c.sums = n } }

// WithDopplerRange sets the range of Dopplers in hertz, with both ends. The default is
// -10 to 10 kHz.
func WithDopplerRange(lo, hi float64) Option { return func(c *config) { c.lowest, c.highest = lo, hi } }

// WithDopplerStep sets the widest step between Dopplers, in hertz. The default, 0, is a
// quarter of a cycle in a coherent interval, which is 250 Hz for 1 ms and 12.5 Hz for
// 20 ms, or less if the code would otherwise drift by over 1/8 chip in the search.
func WithDopplerStep(hz float64) Option { return func(c *config) { c.dopplerStep = hz } }

// WithDopplerRates also searches rates at which the Doppler changes, from lo to hi hertz a second. A satellite's
// Doppler is then that in the middle of the samples. The time grows with the number of rates,
// which lie at most 1/(coherent time × time of the whole search) apart. The default is 0 alone.
func WithDopplerRates(lo, hi float64) Option {
	return func(c *config) { c.lowestRate, c.highestRate = lo, hi }
}

// WithPartner adds the power of the signal's partner to its own, so that a search uses both pilot and
// data. The coherent time must then be no more than a data symbol. Where the two have equal power
// that gains about as much as twice the sums would. C/N0 is still that of the signal alone.
func WithPartner() Option { return func(c *config) { c.partner = true } }

// WithDelayRange looks for code periods that start from lo to hi samples after the first
// sample, give or take whole periods. That lowers the threshold, but saves no time.
// The default is everywhere.
func WithDelayRange(lo, hi float64) Option { return func(c *config) { c.delays = &[2]float64{lo, hi} } }

// WithDelayStep sets the widest step between delays, from 1/64 to 1 chip. The default,
// 0, is about one sample, but from 1/8 to 1/2 chip. With a BOC(1,1) subcarrier, the default is
// at most 1/4 chip, and any step at most 1/2. The search takes time in inverse proportion.
// Delays are refined at the full sample rate whatever the step.
func WithDelayStep(chips float64) Option { return func(c *config) { c.delayStep = chips } }

// WithFalseAlarm sets the chance that the whole search for one PRN detects a satellite
// in Gaussian noise, from 1e-12 to 0.5. The default is 1e-4.
func WithFalseAlarm(p float64) Option { return func(c *config) { c.falseAlarm = p } }

// WithMemoryLimit caps the bytes of device memory that an Acquirer takes. The default is
// 2 GiB. The search is cut into pieces to fit. If the samples and one PRN at one Doppler
// do not, the error is gpudsp.ErrOutOfMemory, and says how much is needed. Just above that, there is no
// room to remove interference, which [Interference.Skipped] reports.
func WithMemoryLimit(bytes int) Option { return func(c *config) { c.memoryLimit = bytes } }

// WithProgress has each search call report with the fraction that is done, which rises
// to 1. It must not start another search with the same Acquirer.
func WithProgress(report func(fraction float64)) Option {
	return func(c *config) {
		if report != nil {
			c.progress = report
		}
	}
}
