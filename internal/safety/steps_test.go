package safety

import (
	"slices"

	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A step makes a few calls.
type step func(*worker)

// mix returns the steps of a run, each as often as it should come. A seed stresses some
// kinds, since a fault that needs a long queue never shows among frequent waits.
func (w *worker) mix() (steps []step) {
	add := func(weight int, s step) {
		if !w.brisk {
			weight *= oneOf(w, 1, 1, 3)
		}
		if weight > 0 {
			w.kinds = append(w.kinds, s)
		}
		steps = append(steps, slices.Repeat([]step{s}, weight)...)
	}
	// A wait takes a GPU as long as tens of calls that only queue work, and making or closing
	// a thing as long as hundreds. So a long run has fewer of those.
	queuing, waiting := Size(1, 8), Size(1, 8)
	if w.long {
		queuing, waiting = 16, 1
	}
	add(queuing*70, (*worker).copy)
	add(queuing*10, copyAs[float32])
	add(queuing*10, copyAs[complex64])
	add(queuing*10, copyAs[complex128])
	add(queuing*10, (*worker).clear)
	add(queuing*40, (*worker).refresh)
	add(queuing*20, (*worker).noteAny)
	add(queuing*60, (*worker).transform)
	add(queuing*25, (*worker).replay)
	add(queuing*20, (*worker).relay)
	add(queuing*4, (*worker).raceClose)
	add(waiting*20, (*worker).upload)
	add(waiting*30, (*worker).download)
	add(waiting*20, (*worker).visit)
	add(waiting*4, (*worker).transfer)
	add(waiting*8, (*worker).wait)
	if len(w.formulas) > 0 {
		add(queuing*80, (*worker).evaluate)
		add(queuing*60, (*worker).process)
	}
	if w.detectors.size > 0 {
		add(queuing*4, (*worker).above)
		add(queuing*10, (*worker).detect)
		add(waiting*20, (*worker).readHits)
	}
	add(3, (*worker).audit)
	add(1, (*worker).trim)
	add(1, (*worker).collect)
	add(2, (*worker).relayAndLose)
	add(1, (*worker).allocWrongly)
	for _, p := range w.pools() {
		add(p.weight(), p.closeOne)
		add(p.weight(), p.replaceOne)
	}
	return steps
}

// walk takes some steps. What is closed stays in use for a while, and is then replaced.
func (w *worker) walk(steps int) {
	for ; steps > 0 && !w.stopped.Load(); steps-- {
		oneOf(w, w.steps...)(w)
		if w.oneIn(2) {
			oneOf(w, w.pools()...).mend(w)
		}
	}
}

// nest takes up to n steps inside a capture or a host scope.
func (w *worker) nest(n int) {
	for range 1 + w.rng.IntN(n) {
		switch w.rng.IntN(40) {
		case 0:
			oneOf(w, w.pools()...).closeOne(w)
		case 1, 2, 3, 4, 5, 6, 7, 8:
			oneOf(w, (*worker).upload, (*worker).download, (*worker).visit, (*worker).replay, (*worker).relay)(w)
		case 9, 10, 11, 12, 13, 14:
			if len(w.formulas) > 0 {
				oneOf(w, (*worker).evaluate, (*worker).evaluate, (*worker).process)(w)
			}
		case 15, 16, 17:
			if w.detectors.size > 0 {
				oneOf(w, (*worker).above, (*worker).detect, (*worker).readHits)(w)
			}
		default:
			oneOf(w, (*worker).copy, (*worker).copy, (*worker).transform, (*worker).transform, (*worker).clear)(w)
		}
	}
}
