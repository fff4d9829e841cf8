package safety

import (
	"context"
	"runtime"
	"sync"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
)

// pickStream returns the stream for the next call. Now and then it holds that stream
// up first, so that on a GPU the call's work is still waiting when later calls come.
func (w *worker) pickStream() *stream {
	if w.capture != nil && !w.oneIn(20) {
		return w.capture.stream
	}
	s := w.streams.pick(w)
	if w.oneIn(16) && w.dawdler != nil {
		w.perform(call{verb: "dawdle", reach: queued, stream: s, run: func() error { return w.dawdler.dawdle(s.real) }})
	}
	return s
}

func (w *worker) pickView() view[complex64] {
	switch {
	case w.scope != nil && w.oneIn(2):
		return w.scope.whole
	case w.oneIn(100):
		return oneOf(w, w.misfits...)
	case w.oneIn(5):
		return w.pinned.pick(w).view
	}
	return w.buffers.pick(w).view
}

// pickLen returns a length, which is as often short as long. A long run has few, since
// OpenCL waits for the GPU to make a buffer of a size that it has not kept.
func (w *worker) pickLen() int {
	if w.long {
		return oneOf(w, 0, 1, 2, 7, 32, 61, 130, bufferLen/2-1)
	}
	return w.rng.IntN(oneOf(w, 8, 64, bufferLen/2))
}

// mistake returns n, or now and then a number next to it.
func (w *worker) mistake(n int) int {
	if w.oneIn(30) {
		return max(0, n+oneOf(w, -1, 1))
	}
	return n
}

func (w *worker) noise(n int) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex(2*w.rng.Float32()-1, 2*w.rng.Float32()-1)
	}
	return x
}

func (w *worker) upload() {
	dst := part(w, w.pickView(), oneOf(w, w.pickLen(), bufferLen))
	s, src := w.pickStream(), w.noise(w.mistake(dst.len()))
	values := wordsOf(src)
	c := call{verb: "upload", args: []any{dst.span, len(src)}, reach: live, stream: s}
	c.refuse(len(src) != dst.len(), gpudsp.ErrLength)
	c.effects = []effect{{dst: dst.span, apply: func(dst, _ []word) { setWords(dst, values) }}}
	c.run = func() error {
		defer clear(src) // it is free on return
		return gpudsp.CopyToDevice(s.real, dst.mut, src)
	}
	w.perform(c)
}

func (w *worker) download() {
	w.check(w.pickStream(), part(w, w.pickView(), oneOf(w, w.pickLen(), bufferLen)))
}

// check downloads src, and compares it with the model. It reports whether the download succeeded.
func (w *worker) check(s *stream, src view[complex64]) bool {
	got := make([]complex64, w.mistake(src.len()))
	c := call{verb: "download", args: []any{src.span, len(got)}, reach: live, stream: s}
	c.refuse(len(got) != src.len(), gpudsp.ErrLength)
	c.effects = []effect{{src: src.span, apply: func(_, _ []word) { w.compare(src.span, wordsOf(got)) }}}
	c.run = func() error { return gpudsp.CopyToHost(s.real, got, src.mut.View()) }
	if len(got) == src.len() && w.oneIn(2) {
		c.run = func() (err error) {
			got, err = gpudsp.Download(s.real, src.mut.View())
			return err
		}
	}
	return w.perform(c)
}

func (w *worker) clear() {
	s, dst := w.pickStream(), part(w, w.pickView(), w.pickLen()/2)
	w.perform(call{
		verb: "clear", args: []any{dst.span}, reach: queued, stream: s,
		effects: []effect{{dst: dst.span, apply: clearWords}},
		run:     func() error { return gpudsp.Clear(s.real, dst.mut) },
	})
}

func copyCall[T element](s *stream, dst, src view[T]) call {
	c := call{verb: "copy", args: []any{dst.span, "from", src.span}, reach: queued, stream: s}
	c.refuse(dst.len() != src.len(), gpudsp.ErrLength)
	c.effects = []effect{{dst.span, src.span, copyWords}}
	c.run = func() error { return gpudsp.Copy(s.real, dst.mut, src.mut.View()) }
	return c
}

// copyParts copies a part of from to a part of to, or to one nearby in from.
func copyParts[T element](w *worker, to, from view[T]) {
	src := part(w, from, min(w.pickLen(), to.len()))
	if n := w.mistake(src.len()); w.oneIn(6) {
		w.perform(copyCall(w.pickStream(), near(w, from, src, n), src))
	} else {
		w.perform(copyCall(w.pickStream(), part(w, to, n), src))
	}
}

func (w *worker) copy() { copyParts(w, w.pickView(), w.pickView()) }

// copyAs copies through views of T, which start at any word and so are often refused.
func copyAs[T element](w *worker) {
	var views [2]view[T]
	for i := range views {
		words, ok := reinterpret[float32](w, w.pickView())
		if ok {
			views[i], ok = reinterpret[T](w, part(w, words, w.mistake(4*w.pickLen())))
		}
		if !ok {
			return
		}
	}
	copyParts(w, views[0], views[1])
}

// transfer copies to or from another device, if there is one.
func (w *worker) transfer() {
	if w.abroad == nil {
		return
	}
	s, here := w.pickStream(), part(w, w.buffers.pick(w).view, w.pickLen())
	to, dst, from, src := s.real, here, w.abroad, part(w, w.foreign, w.mistake(here.len()))
	if w.oneIn(2) {
		to, dst, from, src = from, src, to, dst
	}
	c := copyCall(s, dst, src)
	c.verb, c.reach, c.crosses = "transfer", live, true
	c.run = func() error { return gpudsp.Transfer(to, dst.mut, from, src.mut.View()) }
	w.perform(c)
}

// relay passes data through a new buffer, on any streams, and is rid of it while the
// work is still queued.
func (w *worker) relay() { w.discard(w.passThrough(), 20) }

// relayAndLose has the collector find the buffer at once.
func (w *worker) relayAndLose() {
	w.discard(w.passThrough(), 1)
	w.collect()
}

func (w *worker) passThrough() owner {
	src := part(w, w.pickView(), w.pickLen())
	b := w.alloc(src.len())
	if b == nil {
		return owner{}
	}
	w.perform(copyCall(w.pickStream(), b.view, src))
	for range 1 + w.rng.IntN(3) {
		w.perform(copyCall(w.pickStream(), part(w, w.pickView(), b.view.len()), b.view))
	}
	if w.oneIn(4) {
		w.note(b.view)
	}
	return b.owner
}

// raceClose uses a buffer while another goroutine closes it, which by chance alone is rare.
func (w *worker) raceClose() {
	if w.goroutines == 1 {
		return // the run would not repeat
	}
	src := part(w, w.pickView(), w.pickLen())
	b := w.alloc(src.len())
	if b == nil {
		return
	}
	s, rival := w.pickStream(), &worker{world: w.world, id: w.goroutines + w.id}
	w.perform(copyCall(s, b.view, src))
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { rival.close(b.owner) })
	for i := 0; i < 10 && b.stage() != closed; i++ {
		w.perform(copyCall(s, part(w, w.pickView(), b.view.len()), b.view))
	}
}

func (w *worker) transform() { w.transformBy(w.plans.pick(w)) }

// transformOnce runs a plan as soon as it is made, and is rid of it while that work is still queued.
func (w *worker) transformOnce() {
	if p := w.newPlan(); p != nil {
		w.transformBy(p)
		w.discard(p.owner, 2)
	}
}

func (w *worker) transformBy(p *plan) {
	if p == nil {
		return
	}
	s, plan := p.home, p.real
	if !w.oneIn(8) {
		s = w.pickStream()
		plan = plan.On(s.real)
	}
	rows, dir := p.batch, oneOf(w, cufft.Forward, cufft.Inverse)
	if w.oneIn(5) {
		rows = w.mistake(1 + w.rng.IntN(p.batch))
	}
	if w.oneIn(100) {
		dir = 0
	}
	from, outputs := w.pickView(), w.mistake(p.outputLen(max(rows, 1)))
	src := part(w, from, w.mistake(p.inputLen(max(rows, 1))))
	dst := src
	switch w.rng.IntN(8) {
	case 0:
		dst = near(w, from, src, outputs)
	case 1, 2:
		if lo := (src.lo - from.lo) / 2; lo+outputs <= from.len() {
			dst = slice(w, from, lo, lo+outputs)
		}
	default:
		dst = part(w, w.pickView(), outputs)
	}

	c := call{verb: "transform", args: []any{dst.span, "from", src.span, dir, rows, "rows of", p.name, p.shape}, reach: queued, stream: s}
	c.needs = []*life{p.life}
	c.refuse(dir == 0, gpudsp.ErrInvalid)
	c.refuse(rows < 1 || rows > p.batch || dst.len() != p.outputLen(rows) || src.len() != p.inputLen(rows), gpudsp.ErrLength)
	c.refuse(dst.overlaps(src.span) && (dst.lo != src.lo || !p.runsInPlace()), gpudsp.ErrOverlap)
	c.effects = []effect{{dst.span, src.span, p.transform(rows, int(dir))}}
	c.run = func() error { return plan.ExecuteRows(dst.mut, src.mut.View(), dir, rows) }
	if w.perform(c) && w.oneIn(2) {
		w.note(dst)
	}
}

// A scope is a visit in progress.
type scope struct {
	whole   view[complex64]
	effects []effect
}

// visit reads or writes a pinned buffer on the host, and may go on making calls meanwhile.
func (w *worker) visit() {
	p := w.pinned.pick(w)
	n := min(oneOf(w, w.pickLen(), bufferLen), p.view.len())
	lo := w.rng.IntN(p.view.len() - n + 1)
	s := span{p.view.memory, 2 * lo, 2 * (lo + n)}

	var got []float32
	var fresh []complex64
	c := call{verb: "read pinned", args: []any{s}, reach: live}
	c.effects = []effect{{src: s, apply: func(_, _ []word) { w.compare(s, got) }}}
	enter := p.real.Read
	if w.oneIn(2) {
		c.verb, enter, fresh = "write pinned", p.real.Write, w.noise(n)
		c.effects = append(c.effects, effect{dst: s, apply: func(dst, _ []word) { setWords(dst, wordsOf(fresh)) }})
	}
	c.run = func() error {
		return enter(lo, lo+n, func(x []complex64) error {
			if w.scope == nil && w.oneIn(3) {
				w.scope = &scope{p.view, c.effects}
				w.nest(3)
				w.scope = nil
			}
			got = wordsOf(x)
			copy(x, fresh)
			return nil
		})
	}
	w.perform(c)
}

func (w *worker) replay() {
	if g := w.graphs.pick(w); g != nil {
		s := w.pickStream()
		w.perform(call{
			verb: "replay", args: []any{g.name, g.writes()}, reach: live, stream: s, needs: []*life{g.life},
			effects: g.effects, replays: true, run: func() error { return g.real.Replay(s.real) },
		})
	}
}

func (w *worker) wait() {
	s, e := w.pickStream(), w.events.pick(w)
	w.perform(oneOf(w,
		call{verb: "sync", reach: live, stream: s, run: s.real.Sync},
		call{verb: "wait", reach: live, stream: s, run: func() error { return s.real.Wait(context.Background()) }},
		call{verb: "sync event", args: []any{e.name}, reach: live, needs: []*life{e.life}, run: e.real.Sync},
		call{verb: "after", args: []any{e.name}, reach: live, stream: s, needs: []*life{e.life}, run: func() error { return s.real.After(e.real) }},
	))
}

func (w *worker) trim() {
	h := w.handles.pick(w)
	w.perform(call{verb: "trim", args: []any{h.name}, reach: live, needs: []*life{h.life}, run: h.real.Trim})
}

func (w *worker) collect() {
	w.perform(call{verb: "collect garbage", run: func() error {
		runtime.GC()
		runtime.Gosched() // for the cleanups
		return nil
	}})
}

// audit has the stand-in run what is queued, newest first, and say what was wrong.
func (w *worker) audit() {
	if w.StandIn == nil {
		return
	}
	if violations := w.StandIn.Violations(); violations != "" {
		w.fail("", "misuse of the driver: %s", violations)
	}
}
