package safety

// journalLen is the elements in a journal. It holds some tens of results.
const journalLen = 8 * bufferLen

// A journal is a buffer in which one goroutine collects results, so that one wait checks many.
type journal struct {
	view view[complex64]
	used int
}

// note queues a copy of v to the journal.
func (w *worker) note(v view[complex64]) {
	j := &w.journal
	if w.capture != nil || w.scope != nil || j.used+v.len() > journalLen && !w.checkJournal() {
		return
	}
	if w.perform(copyCall(w.pickStream(), slice(w, j.view, j.used, j.used+v.len()), v)) {
		j.used += v.len()
	}
}

func (w *worker) noteAny() { w.note(part(w, w.pickView(), w.pickLen())) }

// checkJournal compares the journal with the model and empties it, unless the download is refused.
func (w *worker) checkJournal() bool {
	ok := w.check(w.pickStream(), slice(w, w.journal.view, 0, w.journal.used))
	if ok {
		w.journal.used = 0
	}
	return ok
}

// refresh brings in exact numbers, as an upload does, but with no wait.
func (w *worker) refresh() {
	dst := part(w, w.pickView(), oneOf(w, w.pickLen(), bufferLen))
	w.perform(copyCall(w.pickStream(), dst, part(w, w.source, dst.len())))
}
