package gnss

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/pkg/errors"
)

// A Scene is what a simulated receiver hears: satellites of one signal and any jammers, in
// white Gaussian noise of power 1. Nothing is filtered, so what lies outside the sampled band aliases.
type Scene struct {
	Signal Signal
	Rate   float64 // samples per second
	IF     float64 // where the signal's carrier lies in the samples, in hertz
	// Real asks for samples with no imaginary part. They need an IF that keeps the
	// satellites clear of zero and of half the rate.
	Real      bool
	Emitters  []Emitter
	Seed      uint64 // of the noise and the random data
	Noiseless bool   // leaves the noise out, and the satellites as strong as they were
	// Partner has each satellite send the signal's partner too, at the PartnerGain.
	Partner bool
	Jammers []Jammer
}

// An Emitter is a satellite in a [Scene]. Its mean power is 10^(CN0/10) over the bandwidth of
// the samples, which is the rate, or half of it if they are real. That holds whatever the
// subcarrier, and a partner's power comes on top.
type Emitter struct {
	PRN int
	// Doppler, in hertz, is that at the first sample. It changes the chip rate in the same
	// proportion as this satellite's carrier.
	Doppler float64
	// Delay is the number of samples from the first one to the start of a data symbol, and
	// so of a code period and of the secondary code. It may be fractional, negative or
	// longer than a period. The satellite is heard before it too.
	Delay float64
	CN0   float64 // carrier power over noise density, in dB-Hz; at most 200
	Phase float64 // of the carrier at the first sample, in radians
	// Bits holds data symbols of 1 or -1, which repeat. The first starts at Delay. If there
	// are none, the symbols are random, and set by the Seed and the PRN: a second emitter
	// with the same PRN is an echo of the first. A partner with data sends the same symbols.
	Bits []int8
	// DopplerRate, in hertz a second, changes the Doppler of both the carrier and the code.
	// It is at most 10⁶ either way.
	DopplerRate float64
	// The satellite is heard from Start until End, which count from the first sample. An End
	// of 0 is never. Neither moves the carrier, the code or the symbols.
	Start, End time.Duration
}

// simBlock is the number of samples that are made at once. Blocks start at its multiples
// whatever the reads are, so those cannot affect the rounding.
const simBlock = 1024

// A Simulator makes the endless stream of samples of a [Scene]. It is for one goroutine
// at a time. The zero Simulator gives zeros.
type Simulator struct {
	senders []*sender
	jammers []*jammer
	noise   *rand.Rand // nil if there is none
	real    bool

	block  [simBlock]complex64
	unread int   // samples at the end of block
	next   int64 // the sample that starts the next block
}

// NewSimulator returns a Simulator at the scene's first sample. It keeps none of the
// scene's slices. Its errors match [gpudsp.ErrInvalid].
func NewSimulator(scene Scene) (*Simulator, error) {
	if err := scene.check(); err != nil {
		return nil, errors.Wrap(err, "gnss: simulate")
	}
	s := &Simulator{real: scene.Real}
	if !scene.Noiseless {
		s.noise = rand.New(rand.NewPCG(scene.Seed, 0x6e6f697365))
	}
	for i, e := range scene.Emitters {
		sender, err := newSender(scene, e)
		if err != nil {
			return nil, errors.Wrapf(err, "gnss: simulate: emitter %d", i)
		}
		s.senders = append(s.senders, sender)
	}
	for i, j := range scene.Jammers {
		if err := j.check(scene.Rate); err != nil {
			return nil, errors.Wrapf(err, "gnss: simulate: jammer %d", i)
		}
		s.jammers = append(s.jammers, newJammer(scene, i))
	}
	return s, nil
}

func (scene Scene) check() error {
	if err := scene.Signal.check(); err != nil {
		return err
	}
	if !(math.Abs(scene.IF) <= math.MaxFloat64) {
		return invalidf("IF %g is not a finite number", scene.IF)
	}
	if scene.Partner && scene.Signal.Partner == nil {
		return invalidf("%s has no partner to send", scene.Signal.label())
	}
	return scene.Signal.checkRate(scene.Rate)
}

// Symbols fills dst with the data symbols of the scene's emitter with the given index, as 1 or -1, from
// number first on. Symbol 0 starts at the emitter's Delay, and those before it have negative numbers.
// For a pilot they are its partner's. If the emitter sends no data, the error matches [gpudsp.ErrInvalid].
func (s *Simulator) Symbols(dst []int8, emitter int, first int64) error {
	switch {
	case emitter < 0 || emitter >= len(s.senders):
		return errors.Wrap(invalidf("there is no emitter %d: the scene has %d", emitter, len(s.senders)), "gnss: symbols")
	case !s.senders[emitter].hasData():
		return errors.Wrap(invalidf("emitter %d sends no data", emitter), "gnss: symbols")
	}
	for i := range dst {
		dst[i] = s.senders[emitter].symbol(first + int64(i))
	}
	return nil
}

// Read fills dst with the next samples. They do not depend on how the stream is cut into
// reads. The noise has a power of 1, so scale the samples down before writing them as integers,
// which package iq clips at ±1.
func (s *Simulator) Read(dst []complex64) {
	for len(dst) > 0 {
		if s.unread == 0 {
			s.makeBlock()
		}
		n := copy(dst, s.block[simBlock-s.unread:])
		dst, s.unread = dst[n:], s.unread-n
	}
}

func (s *Simulator) makeBlock() {
	switch {
	case s.noise == nil:
		clear(s.block[:])
	case s.real:
		for i := range s.block {
			s.block[i] = complex(float32(s.noise.NormFloat64()), 0)
		}
	default:
		for i := range s.block {
			s.block[i] = complex(float32(s.noise.NormFloat64()*(1/math.Sqrt2)), float32(s.noise.NormFloat64()*(1/math.Sqrt2)))
		}
	}
	for _, sender := range s.senders {
		sender.addBlock(&s.block, s.next)
	}
	for _, jammer := range s.jammers {
		jammer.addBlock(&s.block, s.next)
	}
	if s.real {
		for i, v := range &s.block {
			s.block[i] = complex(real(v), 0)
		}
	}
	s.unread, s.next = simBlock, s.next+simBlock
}
