package gnss

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/internal/correlate"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A target is a code that is searched for.
type target struct {
	prn, place int // place is that of its result
	offset     float64
	band       int         // which of the different offsets it has
	components []component // its own, and then its partner's if their powers are added
	alone      timing      // that of its own component, by which a detection is refined
	energy     float64     // of its components' references
}

// A component is one code as a search sees it.
type component struct {
	waveform  []int8
	secondary []int8 // as long as the timing's
}

// An engine searches one grid for some targets.
type engine struct {
	*grid
	cut         cut
	targets     []target // in order of offset
	lagLikeness float64

	baseband   resampler
	correlator correlate.Correlation
	summers    map[int]*summer // by stride

	// Tables. turns, phasors and steps have an entry for each band and coarse Doppler.
	turns              gpudsp.MutView[uint64]
	steps              gpudsp.MutView[float64]
	filter, signs      gpudsp.MutView[float32]
	phasors, fineTurns gpudsp.MutView[complex64]
	spectra            gpudsp.View[complex64] // of the codes

	moments gpudsp.MutView[float64]
	peaks   gpudsp.MutView[dsp.Peak]
}

// newEngines returns an engine for each shape of timing that some codes have. They have nothing on the device yet.
func newEngines(signal Signal, codes []Code, rate float64, c config) (engines []*engine, _ error) {
	shape := newChipShape(signal)
	if c.partner && signal.Partner != nil {
		shape = newChipShape(signal, *signal.Partner)
	}
	if err := shape.check(signal); err != nil {
		return nil, err
	}
	for place, code := range codes {
		t, together, err := newTarget(signal, shape, code, c)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(engines, func(e *engine) bool { return e.isLike(together) })
		if i < 0 {
			g, err := newGrid(signal, shape.slices, together, rate, c)
			if err != nil {
				return nil, err
			}
			i, engines = len(engines), append(engines, &engine{grid: g})
		}
		t.place = place
		engines[i].targets = append(engines[i].targets, t)
	}
	for _, e := range engines {
		e.sortIntoBands()
	}
	return engines, nil
}

// newTarget also returns the timing of the target's search.
func newTarget(signal Signal, shape chipShape, code Code, c config) (t target, together timing, err error) {
	t = target{prn: code.PRN, offset: code.Offset}
	if t.alone, err = newTiming(signal, code, c); err != nil {
		return t, together, err
	}
	waveform, err := shape.waveform(code.Chips)
	if t.components = []component{{waveform, t.alone.secondary}}; err != nil || !c.partner {
		return t, t.alone, err
	}
	if signal.Partner == nil {
		return t, together, invalidf("%s has no partner to search with it", signal.label())
	}
	partnerCode, err := signal.Partner.Code(code.PRN)
	if err != nil {
		return t, together, err
	}
	partner, err := newTiming(*signal.Partner, partnerCode, c)
	if err != nil {
		return t, together, err
	}
	shape = sliceChips(*signal.Partner, shape.slices)
	if waveform, err = shape.waveform(partnerCode.Chips); err == nil {
		err = shape.check(*signal.Partner)
	}
	if err != nil {
		return t, together, err
	}
	together, secondaries, err := t.alone.with(partner)
	t.components = []component{{t.components[0].waveform, secondaries[0]}, {waveform, secondaries[1]}}
	t.alone.coherent, t.alone.sums = together.coherent, together.sums
	return t, together, err
}

func (e *engine) sortIntoBands() {
	slices.SortStableFunc(e.targets, func(a, b target) int { return cmp.Compare(a.offset, b.offset) })
	for i := 1; i < len(e.targets); i++ {
		if e.targets[i].band = e.targets[i-1].band; e.targets[i].offset != e.targets[i-1].offset {
			e.targets[i].band++
		}
	}
}

// A run is the targets from lo up to hi, which share a band.
type run struct{ lo, hi int }

// runsOf returns, for each band that has any, the runs of targets that pass a test.
func (e *engine) runsOf(wanted func(*target) bool) (bands [][]run) {
	last := -1 // that was wanted
	for i := range e.targets {
		switch {
		case !wanted(&e.targets[i]):
			continue
		case last < 0 || e.targets[last].band != e.targets[i].band:
			bands = append(bands, []run{{i, i + 1}})
		case last < i-1:
			bands[len(bands)-1] = append(bands[len(bands)-1], run{i, i + 1})
		default:
			runs := bands[len(bands)-1]
			runs[len(runs)-1].hi++
		}
		last = i
	}
	return bands
}

// bands returns the one run of each band.
func (e *engine) bands() []run { return slices.Concat(e.runsOf(func(*target) bool { return true })...) }

// load puts the engine on the device.
func (e *engine) load(m *plan.Maker) {
	e.compile(m)
	e.loadCodes(m)
	e.loadTables(m)
	e.allocate(m)
}

func (e *engine) compile(m *plan.Maker) {
	e.baseband = newResampler(m, e.lanczos())
	// The shorter stride is for a short recording, and is compiled if one comes.
	e.summers = map[int]*summer{}
	for _, stride := range slices.Compact([]int{e.coherent, e.longestStride()}) {
		p := new(op.Program)
		e.summers[stride] = e.newSummer(p, stride)
		e.summers[stride].Routine = m.Define(p)
	}
	e.compileCorrelator(m)
	m.Prepare(e.baseband.Routine, new(plan.Call))
	m.Prepare(e.summers[e.longestStride()].Routine, new(plan.Call))
}

func (e *engine) loadCodes(m *plan.Maker) {
	count := len(e.targets) * e.components
	if !m.Try(func() error { return hostmem.Check(int64(count) * int64(8*e.rowLen()+4*e.signsLen())) }) {
		return
	}
	references, signs := make([][]complex64, 0, count), make([]float32, 0, count*e.signsLen())
	for i := range e.targets {
		t, alike := &e.targets[i], 0.0
		for k, c := range t.components {
			reference := e.reference(c.waveform)
			if k > 0 { // the threshold holds only if each has as much noise
				scale := float32(math.Sqrt(t.energy / e.likeness(reference, 0)))
				for j := range reference {
					reference[j] *= complex(scale, 0)
				}
			}
			references, signs = append(references, reference), append(signs, e.grid.signs(c.secondary)...)
			t.energy, alike = t.energy+e.likeness(reference, 0), alike+e.likeness(reference, 1)
		}
		e.lagLikeness += alike / t.energy / float64(len(e.targets))
	}
	e.signs = plan.Upload(m, signs)
	e.spectra = correlate.UploadSpectra(m, references, 1/float64(e.lags))
}

// compileCorrelator prepares for the largest piece.
func (e *engine) compileCorrelator(m *plan.Maker) {
	p, c := &op.Program{WorkLimit: e.cut.work}, &e.correlator
	rows, references, pairs := e.rows(e.longestStride(), e.cut.coarse), e.cut.codes*e.components, op.FormatOf[complex64]()
	dst := p.OutputArray("dst", pairs, layout.Pack(rows*references, e.rowLen()))
	dst.Wanted, c.Dst = e.lags, dst.Planes[0]
	c.Start(p, p.InputArray("src", pairs, layout.Array{{N: rows, Stride: e.lags}, {N: e.rowLen(), Stride: 1}}).AnyDist(), references).Store(dst)
	c.Routine = m.Define(p)
	var largest plan.Call
	largest.Set(c.Rows, rows)
	largest.Set(c.References, references)
	m.Prepare(c.Routine, &largest)
}

// rows returns how many correlations some coarse Dopplers take for each code. Their
// resampled rows lie end to end, so a correlation of two periods may span two; none is used.
func (g *grid) rows(stride, coarse int) int { return (coarse-1)*g.span(stride) + g.windows(stride) }

func (g *grid) lanczos() lanczos { return lanczos(max(1, g.lagStep())) }

func (e *engine) loadTables(m *plan.Maker) {
	var (
		turns   []uint64
		steps   []float64
		phasors []complex64
	)
	for _, band := range e.bands() {
		for c := range e.coarse() {
			offset, doppler := e.targets[band.lo].offset, e.coarseDoppler(c)
			turns, steps = append(turns, e.turn(offset, doppler)), append(steps, e.driftingPeriod(offset, doppler)/float64(e.lags))
			phasors = append(phasors, complex64(op.Phasor(turns[len(turns)-1])))
		}
	}
	e.turns, e.phasors, e.steps = plan.Upload(m, turns), plan.Upload(m, phasors), plan.Upload(m, steps)
	e.filter, e.fineTurns = plan.Upload(m, e.baseband.Weights), plan.Upload(m, e.grid.fineTurns())
}

// allocate makes the buffers, all of which the cut counts.
func (e *engine) allocate(m *plan.Maker) {
	rows := len(e.targets) * e.bins()
	e.peaks, e.moments = plan.Alloc[dsp.Peak](m, rows), plan.Alloc[float64](m, 2*rows)
}

// A pieceSize is the lengths of the buffers that a piece works in. Engines take turns, and so share them.
type pieceSize struct{ resampled, correlations, cells float64 }

func (p pieceSize) bytes() float64 { return (p.resampled+p.correlations)*complexBytes + p.cells*4 }

// largestPiece returns a size that serves all of some engines. One that is not cut yet has its least pieces.
func largestPiece(engines ...*engine) (p pieceSize) {
	for _, e := range engines {
		stride, coarse, codes := e.longestStride(), max(e.cut.coarse, 1), max(e.cut.codes, 1)
		p.resampled = max(p.resampled, float64(coarse*e.span(stride))*float64(e.lags))
		p.correlations = max(p.correlations, float64(e.rows(stride, coarse))*float64(codes*e.components)*float64(e.rowLen()))
		p.cells = max(p.cells, float64(coarse*e.fine())*float64(e.lags))
	}
	return p
}
