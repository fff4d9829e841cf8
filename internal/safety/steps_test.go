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
		steps = append(steps, slices.Repeat([]step{s}, weight)...)
	}
	// The rest take a GPU as long as hundreds of these, so a long run has fewer of them.
	cheap := Size(1, 8)
	add(cheap*100, (*worker).copy)
	add(cheap*10, copyAs[float32])
	add(cheap*10, copyAs[complex64])
	add(cheap*10, copyAs[complex128])
	add(cheap*15, (*worker).clear)
	add(cheap*70, (*worker).transform)
	add(cheap*25, (*worker).replay)
	add(cheap*20, (*worker).relay)
	add(cheap*8, (*worker).raceClose)
	add(cheap*25, (*worker).upload)
	add(cheap*40, (*worker).download)
	add(cheap*20, (*worker).visit)
	add(cheap*4, (*worker).transfer)
	add(cheap*8, (*worker).wait)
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
		default:
			oneOf(w, (*worker).copy, (*worker).copy, (*worker).transform, (*worker).transform, (*worker).clear)(w)
		}
	}
}
