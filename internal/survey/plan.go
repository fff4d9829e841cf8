package survey

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpudsp/gpudsp/gnss"
	"github.com/gpudsp/gpudsp/internal/catalog"
	"github.com/gpudsp/gpudsp/internal/cli"
	"github.com/gpudsp/gpudsp/iq"
)

// leastLobe is the share of a signal's main lobe that must be in the band for it to be searched for unasked.
// It admits L5 at 10 Msample/s, and Galileo E1 at 2.
const leastLobe = 0.45

// A plan is the searches of a stretch of a file. Equal plans can share a surveyor.
type plan struct {
	args      []string // of the settings
	rate      float64
	isComplex bool
	targets   []target
}

// A target is the settings of one signal's search that depend on the signal or the file.
type target struct {
	signal   string
	prns     []int
	ifHz     float64
	coherent time.Duration
	sums     int
	partner  bool

	dopplerStep, delayStep float64 // 0 leaves them to the flags
}

// plan chooses the searches for a band of a file. It warns of each signal that it must leave out, and fails if
// that leaves none.
func (s *Settings) plan(r *iq.Reader, b band, warn func(string)) (plan, error) {
	p := plan{args: s.Args(), rate: r.Rate(), isComplex: r.Format().IsComplex()}
	length := int64(math.MaxInt64 >> 1)
	if r.Len() >= 0 {
		length = r.Len() - s.input.Skip.Samples(p.rate)
	}
	var problems []string
	for _, signal := range s.candidates() {
		t := target{signal: signal.Name, prns: s.prnsInBand(signal, b), ifHz: b.offset(signal.Carrier)}
		if len(t.prns) == 0 {
			if len(s.named) > 0 {
				problems = append(problems, fmt.Sprintf("%s, at %.10g MHz, has no PRN to search for in the band", signal.Name, signal.Carrier/1e6))
			}
			continue
		}
		t.coherent, t.sums, t.partner = s.coherent(signal), s.search.Sums, s.withPartner(signal)
		if len(s.named) == 0 && !s.given("coherent") {
			s.economise(&t, signal)
		}
		if t.sums = s.sumsThatFit(t, p.rate, length); t.sums == 0 {
			problems = append(problems, s.tooShort(t, float64(length)/p.rate))
			continue
		}
		p.targets = append(p.targets, t)
	}
	switch {
	case len(p.targets) > 0:
		for _, problem := range problems {
			warn(problem)
		}
		if b.bothSides && b.assumed {
			warn("the samples are real, so --if is probably needed")
		}
		if ifHz := float64(s.input.IF); p.isComplex && math.Abs(ifHz) > p.rate/2 {
			warn(fmt.Sprintf("--if is the carrier's offset from the file's centre, and %.10g MHz is outside the band", ifHz/1e6))
		}
		return p, nil
	case problems != nil:
		return p, fmt.Errorf("at a tuning of %.10g MHz, %s", b.tuning/1e6, strings.Join(problems, "; "))
	case b.bothSides && b.assumed:
		return p, cli.Usage(errors.New("the samples are real and have no tuning\nGive --if, as in --if 4.092MHz"))
	}
	return p, fmt.Errorf("a tuning of %.10g MHz at %.10g Msample/s holds no signal to search for", b.tuning/1e6, p.rate/1e6)
}

// prnsInBand returns those to search for. A signal that was named needs only its carrier to be in the band.
func (s *Settings) prnsInBand(signal catalog.Signal, b band) []int {
	prns, margin := slices.Clone(s.prns), 0.0
	if prns == nil {
		prns = signal.Usual.List()
	}
	if len(s.named) == 0 {
		margin = leastLobe * signal.MainLobe() / 2
	}
	return slices.DeleteFunc(prns, func(prn int) bool {
		return !signal.PRNs.Has(prn) || !b.holds(signal.Carrier+float64(prn)*signal.Spacing, margin)
	})
}

// coherent returns --coherent, or one period. For a signal that was not named, it is cut to what that allows.
func (s *Settings) coherent(signal catalog.Signal) time.Duration {
	period, wanted := cli.SearchedPeriod(signal), s.search.Coherent
	switch {
	case !s.given("coherent"):
		return time.Duration(period)
	case len(s.named) > 0:
		return time.Duration(wanted)
	}
	periods := max(wanted/period, 1)
	if signal.SymbolPeriods > 0 {
		periods = min(periods, cli.Seconds(signal.SymbolPeriods))
	}
	return time.Duration(periods * period)
}

// withPartner returns --partner, except for a signal that was not named and has no partner of its own period.
func (s *Settings) withPartner(signal catalog.Signal) bool {
	partner, _ := catalog.Find(signal.Partner)
	return s.search.Partner && (len(s.named) > 0 || partner.Chips == signal.Chips)
}

// economise shortens and coarsens the search of a long code that was not asked for, where no flag says
// otherwise. With the usual settings, one of 10 ms would cost hundreds of times as much as L1 C/A.
func (s *Settings) economise(t *target, signal catalog.Signal) {
	const duration = 10 * time.Millisecond // that of the usual search of L1 C/A
	if t.coherent <= time.Millisecond {
		return
	}
	if !s.given("sums") {
		t.sums = int((duration + t.coherent - 1) / t.coherent)
	}
	if !s.given("doppler-step") {
		t.dopplerStep = 0.5 / t.coherent.Seconds()
	}
	if !s.given("delay-step") && signal.Modulation != catalog.BPSK {
		t.delayStep = 1.0 / 3
	}
}

// sumsThatFit lowers a target's sums to what some samples hold, unless --sums gave them. It is 0 if the samples are too few.
func (s *Settings) sumsThatFit(t target, rate float64, length int64) int {
	// A search needs only the whole samples in its intervals.
	switch fit := (float64(length) + 0.999) / (t.coherent.Seconds() * rate); {
	case fit >= float64(t.sums):
		return t.sums
	case s.given("sums"):
		return 0
	default:
		return int(fit)
	}
}

func (s *Settings) tooShort(t target, seconds float64) string {
	need := t.coherent.Seconds()
	if s.given("sums") {
		need *= float64(s.search.Sums)
	}
	return fmt.Sprintf("%s needs %.6g ms, and the file has %.6g ms to search", t.signal, need*1e3, seconds*1e3)
}

// describe says what a plan searches for in a band.
func (p plan) describe(b band) string {
	var items []string
	for _, t := range p.targets {
		ifHz := cli.Hertz(t.ifHz)
		items = append(items, fmt.Sprintf("%s (IF %v Hz, %d × %v)", t.signal, &ifHz, t.sums, t.coherent))
	}
	text := "Searching for " + strings.Join(items, ", ") + "."
	if b.assumed {
		text = fmt.Sprintf("The file gives no tuning, so it is taken to be %.10g MHz. %s", b.tuning/1e6, text)
	}
	return text
}

// searches makes a plan's signals and options.
func (s *Settings) searches(p plan) (searches []gnss.Search, _ error) {
	shared := s.search
	for _, t := range p.targets {
		signal, err := cli.LookupSignal(t.signal)
		if err != nil {
			return nil, err
		}
		shared.Partner = t.partner
		options, err := shared.Options(s.cmd, len(p.targets))
		if err != nil {
			return nil, err
		}
		options = append(options, gnss.WithPRNs(t.prns...), gnss.WithIF(t.ifHz), gnss.WithCoherent(t.coherent), gnss.WithSums(t.sums))
		if t.dopplerStep != 0 {
			options = append(options, gnss.WithDopplerStep(t.dopplerStep))
		}
		if t.delayStep != 0 {
			options = append(options, gnss.WithDelayStep(t.delayStep))
		}
		searches = append(searches, gnss.Search{Signal: signal, Options: options})
	}
	return searches, nil
}
