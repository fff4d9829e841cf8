package safety

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// bufferLen is about the elements in a buffer. It is small, so that calls often meet.
const bufferLen = 600

// An owner can close something. Nothing in the model leads to one, so to let go of it
// leaves the thing to the collector.
type owner struct {
	*life
	closer io.Closer // nil for a mere view
}

func (o owner) owned() owner { return o }
func (o owner) stale() bool  { return o.stage() == closed }

type (
	handle struct {
		owner
		real *gpudsp.Device
	}
	stream struct {
		owner
		real *gpudsp.Stream
	}
	event struct {
		owner
		real *gpudsp.Event
	}
	buffer struct {
		owner
		view view[complex64]
	}
	pinned struct {
		buffer
		real *gpudsp.PinnedSlice[complex64]
	}
	plan struct {
		owner
		shape
		home *stream
		real *cufft.Plan[complex64]
	}
	graph struct {
		owner
		effects []effect
		real    *cuda.Graph
	}
)

// stale also takes in buffers that are too short for the longest transform.
func (b *buffer) stale() bool { return b.owner.stale() || b.view.len() < bufferLen*3/4 }

// stale also takes in graphs whose results can no longer be read.
func (g *graph) stale() bool {
	return g.owner.stale() || !slices.ContainsFunc(g.writes(), func(s span) bool { return s.stage() != closed })
}

func (g *graph) writes() (spans []span) {
	for _, e := range g.effects {
		if e.dst.memory != nil {
			spans = append(spans, e.dst)
		}
	}
	return spans
}

func (w *world) newLife(kind string, parent *life) *life {
	return &life{name: fmt.Sprint(kind, w.named.Add(1)), parent: parent}
}

func (w *worker) close(o owner) {
	if o.closer == nil {
		return
	}
	o.beginClose()
	w.perform(call{verb: "close", args: []any{o.name}, run: o.closer.Close})
	o.endClose()
}

// discard closes o, or one time in n loses it.
func (w *worker) discard(o owner, n int) {
	if !w.oneIn(n) || w.failing != nil {
		w.close(o)
	}
}

// Each of the rest makes a thing, or returns nil if that was refused.

func (w *worker) newHandle() *handle {
	if w.device.stage() != open {
		return nil // it could be a handle to a device that has started afresh
	}
	h := &handle{owner: owner{life: w.newLife("handle", w.device)}}
	if !w.perform(call{verb: "open", args: []any{h.name}, reach: live, run: func() (err error) {
		h.real, err = gpudsp.Open(w.Kind)
		return err
	}}) {
		return nil
	}
	h.closer = h.real
	return h
}

func (w *worker) newStream() *stream {
	h := w.handles.pick(w)
	s := &stream{owner: owner{life: w.newLife("stream", h.life)}}
	if !w.perform(call{verb: "new stream", args: []any{s.name, "of", h.name}, reach: live, needs: []*life{h.life}, run: func() (err error) {
		s.real, err = h.real.NewStream(gpudsp.WithPriority(w.rng.IntN(2)))
		return err
	}}) {
		return nil
	}
	s.closer = s.real
	return s
}

func (w *worker) newEvent() *event {
	s, e := w.pickStream(), &event{owner: owner{life: w.newLife("event", w.device)}}
	if !w.perform(call{verb: "record", args: []any{e.name}, reach: live, stream: s, run: func() (err error) {
		e.real, err = s.real.Record()
		return err
	}}) {
		return nil
	}
	e.closer = e.real
	return e
}

func bufferOf(l *life, closer io.Closer, whole gpudsp.MutView[complex64], n int) *buffer {
	return &buffer{owner{l, closer}, view[complex64]{span{&memory{life: l, words: make([]word, 2*n)}, 0, 2 * n}, whole}}
}

// allocate makes a buffer of n elements with create.
func (w *worker) allocate(n int, create func(*gpudsp.Stream) (*gpudsp.DeviceSlice[complex64], error)) *buffer {
	var b *gpudsp.DeviceSlice[complex64]
	s, l := w.pickStream(), w.newLife("buffer", w.device)
	c := call{verb: "alloc", args: []any{l.name + "[:]", n}, reach: live, stream: s}
	c.refuse(n < 0, gpudsp.ErrLength)
	c.refuse(int64(n) > w.Device.Info().TotalMemory, gpudsp.ErrOutOfMemory)
	c.run = func() (err error) {
		b, err = create(s.real)
		return err
	}
	if !w.perform(c) {
		return nil
	}
	return bufferOf(l, b, b.MutView(), n)
}

func (w *worker) alloc(n int) *buffer {
	return w.allocate(n, func(s *gpudsp.Stream) (*gpudsp.DeviceSlice[complex64], error) { return gpudsp.Alloc[complex64](s, n) })
}

func (w *worker) allocNoise(n int) *buffer {
	values := w.noise(n)
	b := w.allocate(n, func(s *gpudsp.Stream) (*gpudsp.DeviceSlice[complex64], error) { return gpudsp.Upload(s, values) })
	if b != nil {
		setWords(b.view.words, wordsOf(values))
	}
	return b
}

func (w *worker) allocWrongly() { w.alloc(oneOf(w, -1, 1<<50)) }

func (w *worker) newBuffer() *buffer {
	n := bufferLen + w.rng.IntN(bufferLen/2)
	if w.oneIn(4) {
		return w.alloc(oneOf(w, n, n, 1, 0))
	}
	b := w.allocNoise(n)
	if b != nil && w.oneIn(3) && w.failing == nil { // only a view keeps it alive, and nobody can close it
		b.closer, b.view = nil, part(w, b.view, n-w.rng.IntN(9))
	}
	return b
}

func (w *worker) newPinned() *pinned {
	var p *gpudsp.PinnedSlice[complex64]
	h, l, n := w.handles.pick(w), w.newLife("pinned", w.device), bufferLen+w.rng.IntN(bufferLen/2)
	if !w.perform(call{verb: "alloc pinned", args: []any{l.name + "[:]", n}, reach: live, needs: []*life{h.life}, run: func() (err error) {
		p, err = gpudsp.AllocPinned[complex64](h.real, n)
		return err
	}}) {
		return nil
	}
	return &pinned{*bufferOf(l, p, p.MutView(), n), p}
}

// fewShapes is for runs that cannot afford to compile a kernel for every layout.
var fewShapes = []shape{{4, 3, 2, 6}, {4, 2, 6, 4}, {60, 2, 60, 60}, {64, 3, 64, 64}, {131, 2, 131, 131}}

func (w *worker) newPlan() *plan {
	n := oneOf(w, 4, 60, 64, 131, 131) // on the stand-in the prime needs a work area
	p := &plan{
		owner: owner{life: w.newLife("plan", w.device)}, home: w.pickStream(),
		shape: shape{n, w.rng.IntN(4), oneOf(w, n, n, n+2, n/2), oneOf(w, n, n, n, n+2, n-1)},
	}
	if (w.Imported() || w.brisk) && p.batch > 0 && p.odist >= n {
		p.shape = oneOf(w, fewShapes...)
	}
	var opts []cufft.Option
	if w.oneIn(2) {
		opts = append(opts, cufft.WithWorkArea(w.area))
	}
	if OnGPU && p.n == 64 && p.idist == p.n && p.odist == p.n { // one layout, since each takes a compile
		opts = append(opts, cufft.WithBackend(cufft.Generated))
	}
	c := call{verb: "new plan", args: []any{p.name, p.shape}, reach: live, stream: p.home}
	c.refuse(p.batch < 1, gpudsp.ErrLength)
	c.refuse(p.batch > 1 && p.odist < p.n, gpudsp.ErrOverlap)
	c.run = func() (err error) {
		p.real, err = cufft.NewC2CBatchWithIdistAndOdist(p.home.real, p.n, p.batch, p.idist, p.odist, opts...)
		return err
	}
	if !w.perform(c) {
		return nil
	}
	p.closer = p.real
	return p
}

// A capture is a graph in the making.
type capture struct {
	stream  *stream
	effects []effect
	spoiled bool // a call failed in the driver, and may be in the graph or not
}

var errGivenUp = errors.New("given up")

func (w *worker) newGraph() *graph {
	h, g := w.handles.pick(w), &graph{owner: owner{life: w.newLife("graph", w.device)}}
	giveUp, spoiled := w.oneIn(20), false
	c := call{verb: "capture", args: []any{g.name}, reach: live, needs: []*life{h.life}}
	c.refuse(!w.OnCUDA(), errors.ErrUnsupported)
	c.refuse(giveUp, errGivenUp)
	c.run = func() (err error) {
		g.real, err = cuda.Capture(h.real, func(s *gpudsp.Stream) error {
			w.capture = &capture{stream: &stream{owner{life: &life{name: "the stream of " + g.name, parent: h.life}}, s}}
			w.nest(8)
			g.effects, spoiled, w.capture = w.capture.effects, w.capture.spoiled, nil
			if giveUp {
				return errGivenUp
			}
			return nil
		})
		return err
	}
	if !w.perform(c) {
		return nil
	}
	if g.closer = g.real; spoiled {
		w.close(g.owner)
		return nil
	}
	return g
}
