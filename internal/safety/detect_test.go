package safety

import (
	"math"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/dsp"
	"github.com/gpudsp/gpudsp/vec"
)

// mostCells is more than the length of any search.
const mostCells = 3 * bufferLen

// A hitList is a HitBuffer. Its model has a word for each cell of the last search: the cell's own
// if it is a hit, miss if it is not, and unknown if rounding decides.
type hitList struct {
	owner
	cells    span
	capacity int
	real     *vec.HitBuffer
}

var miss = word{value: -math.MaxFloat32}

func (w *worker) newHitList() *hitList {
	s, l := w.pickStream(), w.newLife("hits", w.device)
	h := &hitList{owner: owner{life: l}, cells: span{&memory{life: l, words: make([]word, mostCells)}, 0, mostCells}, capacity: oneOf(w, 0, 20, mostCells, mostCells)}
	if !w.perform(call{verb: "new hit buffer", args: []any{h.cells, h.capacity}, reach: live, stream: s, run: func() (err error) {
		h.real, err = vec.NewHitBuffer(s.real, h.capacity)
		return err
	}}) {
		return nil
	}
	fill(h.cells.contents(), miss)
	h.closer = h.real
	return h
}

// search returns the effect of comparing each cell with its threshold.
func search(threshold func(cells []word, i int) word) func(dst, src []word) {
	return func(dst, src []word) {
		fill(dst, miss)
		for i, cell := range src {
			switch excess := cell.plus(threshold(src, i).negated()); {
			case excess.allows(0):
				dst[i] = unknown
			case excess.value > 0:
				dst[i] = cell
			}
		}
	}
}

func (w *worker) above() {
	src, ok := w.pickOperand(reals, oneOf(w, w.pickLen(), w.pickLen(), 2*bufferLen))
	if !ok || w.misleads(src) {
		return
	}
	s, h, threshold := w.pickStream(), w.hitLists.pick(w), 2*w.rng.Float32()-1
	w.perform(call{
		verb: "vec.Above", args: []any{h.cells, "from", src.span, threshold}, reach: queued, stream: s,
		effects: []effect{w.computing(h.cells, src.span, search(func([]word, int) word { return word{value: threshold} }))},
		run:     func() error { return vec.Above(s.real, h.real, input[float32](src), threshold) },
	})
}

func (w *worker) readHits() {
	var got vec.Hits
	s, h := w.pickStream(), w.hitLists.pick(w)
	w.perform(call{
		verb: "read hits", args: []any{h.cells}, reach: live, stream: s,
		effects: []effect{{src: h.cells, apply: func(_, _ []word) { w.compareHits(h, got) }}},
		run:     func() error { return h.real.Read(s.real, &got) },
	})
}

// compareHits fails the test unless the model allows the result of a search.
func (w *worker) compareHits(h *hitList, got vec.Hits) {
	if h.cells.words[mostCells-1] == unknown { // no search is so long, so the driver has failed one
		return
	}
	least, most := 0, 0
	for _, cell := range h.cells.contents() {
		if cell != miss {
			most++
		}
		if cell != miss && cell != unknown {
			least++
		}
	}
	if got.Count < least || got.Count > most || len(got.List) != min(got.Count, h.capacity) || got.Overflow != (got.Count > h.capacity) {
		w.fail(h.name, "%s lists %d of %d hits with overflow %v, want %d to %d with room for %d", h.name, len(got.List), got.Count, got.Overflow, least, most, h.capacity)
		return
	}
	var cells []float32
	for _, hit := range got.List {
		if hit.Index < len(cells) || hit.Index >= mostCells {
			w.fail(h.name, "%s has the hit %v out of order", h.name, hit)
			return
		}
		cells = append(append(cells, slices.Repeat([]float32{miss.value}, hit.Index-len(cells))...), hit.Value)
	}
	// The count has shown that no later hit is left out.
	w.compare(span{h.cells.memory, 0, len(cells)}, cells)
}

// Every detector has these settings.
var cfarAxis = dsp.CFARAxis{Len: 150, Guard: 1, Train: 4}

const falseAlarm = 0.1

type detector struct {
	owner
	real *dsp.CFAR
}

func (w *worker) newDetector() *detector {
	s, d := w.pickStream(), &detector{owner: owner{life: w.newLife("detector", w.device)}}
	if !w.perform(call{verb: "new CFAR", args: []any{d.name}, reach: live, stream: s, run: func() (err error) {
		d.real, err = dsp.NewCFAR(s.real, cfarAxis, falseAlarm)
		return err
	}}) {
		return nil
	}
	d.closer = d.real
	return d
}

func cfarThreshold(cells []word, i int) word {
	guard, reach := cfarAxis.Guard, cfarAxis.Guard+cfarAxis.Train
	training := slices.Concat(cells[max(0, i-reach):max(0, i-guard)], cells[min(len(cells), i+guard+1):min(len(cells), i+reach+1)])
	return total(training).times(approximate(math.Pow(falseAlarm, -1/float64(len(training)))-1, 0))
}

// detect has a CFAR find hits, or write its thresholds.
func (w *worker) detect() {
	src, ok := w.pickOperand(reals, w.mistake(cfarAxis.Len))
	if !ok {
		return
	}
	s, d := w.pickStream(), w.detectors.pick(w)
	c := call{reach: queued, stream: s, needs: []*life{d.life}}
	c.refuse(src.len() != cfarAxis.Len, gpudsp.ErrLength)
	if w.oneIn(2) {
		h := w.hitLists.pick(w)
		c.verb, c.args = "CFAR.Detect", []any{h.cells, "from", src.span, "by", d.name}
		c.effects = []effect{w.computing(h.cells, src.span, search(cfarThreshold))}
		c.run = func() error { return d.real.On(s.real).Detect(h.real, input[float32](src)) }
		w.perform(c)
		return
	}
	dst, ok := w.pickOperand(reals, w.mistake(cfarAxis.Len))
	if !ok {
		return
	}
	c.verb, c.args = "CFAR.Thresholds", []any{dst.span, "from", src.span, "by", d.name}
	c.refuse(dst.len() != cfarAxis.Len, gpudsp.ErrLength)
	c.refuse(dst.overlaps(src.span), gpudsp.ErrOverlap)
	c.effects = []effect{w.computing(dst.span, src.span, func(dst, src []word) {
		for i := range dst {
			dst[i] = cfarThreshold(src, i)
		}
	})}
	c.run = func() error { return d.real.On(s.real).Thresholds(output[float32](dst), input[float32](src)) }
	w.compute(c, dst)
}
