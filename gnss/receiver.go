package gnss

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/jamming"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A receiver holds what a search needs on the device, whatever the type of the samples.
type receiver struct {
	stream   *gpudsp.Stream
	plan     *plan.Plan
	progress func(float64)
	real     bool // the samples have no imaginary parts

	// The PRNs that were asked for are in one engine for each timing. The scout, which may be nil, has all
	// the signal's codes, and looks quickly for the strong ones.
	engines []*engine
	scout   *engine
	prns    int
	long    *longCodes // nil unless the engines search for the signal's partner in its place

	partners partnerCodes

	least, most int // samples

	cleaner          *jamming.Cleaner // nil if interference is kept, or there is no room for it
	noRoomToClean    bool
	level            leveller
	dechirp          dechirper
	despread, cancel despreadingProgram

	input, tapSums gpudsp.MutView[complex64]
	totals, counts gpudsp.MutView[float64]
	replica        gpudsp.MutView[float32]
	starts         gpudsp.MutView[int64]

	resampled, correlations gpudsp.MutView[complex64]
	cells                   gpudsp.MutView[float32] // a piece of a surface
}

// newReceiver leaves it to the caller to finish the plan.
func newReceiver(s *gpudsp.Stream, signal Signal, rate float64, sampleBytes int, opts []Option) (*receiver, *plan.Maker, error) {
	c, err := configure(opts)
	if err = errs.First(err, signal.check(), s.Sync()); err != nil {
		return nil, nil, err
	}
	codes, err := chooseCodes(signal, c.prns)
	if err != nil {
		return nil, nil, err
	}
	r := &receiver{stream: s, progress: c.progress, prns: len(codes)}
	if p := signal.Partner; p != nil && c.partner && len(p.Codes[0].Chips) != len(codes[0].Chips) {
		return nil, nil, invalidf("%s and its partner have periods of different lengths, so their powers cannot be added", signal.label())
	} else if p != nil && len(p.Codes[0].Chips) < len(codes[0].Chips) {
		r.long = newLongCodes(signal, codes)
		if err := r.long.shape.check(signal); err != nil {
			return nil, nil, err
		}
		if codes, err = chooseCodes(*p, r.long.prns); err != nil {
			return nil, nil, err
		}
		signal = *p
	}
	if r.engines, err = newEngines(signal, codes, rate, c); err != nil {
		return nil, nil, err
	}
	for _, e := range r.engines {
		r.least, r.most = max(r.least, e.samples(e.sums*e.coherent)), max(r.most, e.samples(e.span(e.longestStride())))
	}
	r.scout, r.partners = newScout(signal, r.engines[0], c), newPartnerCodes(signal)
	if err := r.shareMemory(sampleBytes, r.cleanerBytes(c), c.memoryLimit, s.Device().Info().Processors); err != nil {
		return nil, nil, err
	}
	m := plan.Start(s, "acquirer", nil)
	r.compile(m)
	r.addCleaner(m, c)
	for _, e := range r.allEngines() {
		e.load(m)
	}
	r.allocate(m)
	return r, m, nil
}

// chooseCodes returns the codes of some PRNs, or of all if that is nil.
func chooseCodes(signal Signal, prns []int) (codes []Code, _ error) {
	if prns == nil {
		return signal.Codes, nil
	}
	if len(prns) == 0 {
		return nil, invalidf("the list of PRNs is empty")
	}
	for place, prn := range prns {
		code, err := signal.Code(prn)
		if err != nil {
			return nil, err
		}
		if slices.Index(prns, prn) < place {
			return nil, invalidf("PRN %d is listed twice", prn)
		}
		codes = append(codes, code)
	}
	return codes, nil
}

func (r *receiver) allEngines() []*engine {
	if r.scout == nil {
		return r.engines
	}
	return append(slices.Clip(r.engines), r.scout)
}

// main returns the grid of the first PRN's engine. All engines have its rates, period and carrier.
func (r *receiver) main() *grid { return r.engines[0].grid }

// runs returns into how many runs, of about 256 chips, the leveller cuts some samples.
func (r *receiver) runs(samples int) int {
	return max(1, samples/int(256*max(r.main().rate/r.main().chipRate, 1)))
}

// mostStarts bounds the periods of a despreading, whose Doppler is within 2% of its carrier.
func (r *receiver) mostStarts() int { return r.main().periods(r.most)*103/100 + 3 }

func (r *receiver) longestReplica() (n int) {
	for _, e := range r.allEngines() {
		n = max(n, e.replicaLen())
	}
	return n
}

// leastMemory returns the bytes that the engines need with their least pieces, and with the samples.
func (r *receiver) leastMemory(sampleBytes int) float64 {
	need := float64(r.most)*float64(sampleBytes+8) + float64(r.runs(r.most))*runTotals*8 + // the samples, as given and converted
		float64(r.mostStarts())*(parts*taps*8+8) + float64(r.longestReplica())*4 + 1<<12 // despreading, and small tables
	for _, e := range r.allEngines() {
		need += e.leastBytes() - largestPiece(e).bytes()
	}
	return need + largestPiece(r.allEngines()...).bytes()
}

// shareMemory cuts each engine's search into pieces that fit. If it must, it does without the scout,
// and then without the removal of interference.
func (r *receiver) shareMemory(sampleBytes, cleanerBytes, limit, processors int) error {
	if r.leastMemory(sampleBytes)+float64(cleanerBytes) > float64(limit) {
		r.scout = nil
	}
	need := r.leastMemory(sampleBytes)
	if need > float64(limit) {
		return errs.Errorf(gpudsp.ErrOutOfMemory, "the memory limit is %d bytes, and this search needs at least %.0f", limit, math.Ceil(need))
	}
	if r.noRoomToClean = need+float64(cleanerBytes) > float64(limit); !r.noRoomToClean {
		need += float64(cleanerBytes)
	}
	// Those that come last, and have the least to do, leave what they do not use to the first.
	spare := float64(limit) - need
	for i, e := range slices.Backward(r.allEngines()) {
		spare -= e.cutToFit(spare/float64(1+3*i), processors)
	}
	return nil
}

func (r *receiver) compile(m *plan.Maker) {
	r.level, r.dechirp = newLeveller(m), newDechirper(m)
	r.despread, r.cancel = r.main().newDespreader(m), r.main().newCanceller(m)
	for _, routine := range []*plan.Routine{r.level.Routine, r.despread.Routine, r.cancel.Routine} {
		m.Prepare(routine, new(plan.Call))
	}
	if !slices.Equal(r.main().chirps, []float64{0}) {
		m.Prepare(r.dechirp.Routine, new(plan.Call))
	}
}

// allocate makes the buffers, all of which shareMemory counts.
func (r *receiver) allocate(m *plan.Maker) {
	piece := largestPiece(r.allEngines()...)
	r.resampled, r.correlations = plan.Alloc[complex64](m, int(piece.resampled)), plan.Alloc[complex64](m, int(piece.correlations))
	r.cells = plan.Alloc[float32](m, int(piece.cells))
	r.input, r.replica = plan.Alloc[complex64](m, r.most), plan.Alloc[float32](m, r.longestReplica())
	r.totals, r.counts = plan.Alloc[float64](m, r.runs(r.most)*runTotals), plan.Alloc[float64](m, 2)
	r.starts, r.tapSums = plan.Alloc[int64](m, r.mostStarts()), plan.Alloc[complex64](m, r.mostStarts()*parts*taps)
}
