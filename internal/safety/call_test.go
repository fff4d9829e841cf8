package safety

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
)

// A reach is how much of the device a call needs.
type reach int

const (
	local  reach = iota // it works alike inside a capture
	queued              // a graph can hold it
	live                // a graph cannot
)

// A call is one call into the library, and its description for the model.
type call struct {
	verb     string
	args     []any
	reach    reach
	stream   *stream
	needs    []*life // what must be open, besides the stream and the memory of the effects
	refusals []error // the kinds of error that its arguments deserve
	effects  []effect
	run      func() error

	crosses bool // whether memory may be on any device
	replays bool // whether memory may be closed
}

// refuse notes that c deserves an error of this kind, if it does.
func (c *call) refuse(deserved bool, kind error) {
	if deserved {
		c.refusals = append(c.refusals, kind)
	}
}

// inspect adds to the needs and refusals of c those of its stream and memory.
func (c *call) inspect() {
	if c.stream != nil {
		c.needs = append(c.needs, c.stream.life)
	}
	for _, e := range c.effects {
		for _, m := range []*memory{e.dst.memory, e.src.memory} {
			if m != nil && !c.replays {
				c.needs = append(c.needs, m.life)
				c.refuse(m.defect != nil && (!c.crosses || !errors.Is(m.defect, gpudsp.ErrWrongDevice)), m.defect)
			}
		}
	}
}

func (c *call) stage() (furthest stage) {
	for _, l := range c.needs {
		furthest = max(furthest, l.stage())
	}
	return furthest
}

// perform makes a call, judges its error, and has the model follow it. It reports
// whether the call succeeded.
func (w *worker) perform(c call) bool {
	c.inspect()
	switch {
	case w.capture != nil:
		c.refuse(c.reach == live || c.reach == queued && c.stream != w.capture.stream, cuda.ErrCapture)
	case w.scope != nil && conflict(c.effects, w.scope.effects):
		c.refuse(true, gpudsp.ErrBusy)
	case len(c.effects) > 0:
		// Inside a scope it has a claim already, and to wait could deadlock.
		if !w.claims.take(&c, w.scope == nil) {
			return false
		}
		defer w.claims.drop(&c)
	}
	c.refuse(c.stage() == closed, gpudsp.ErrClosed)

	entry := w.trace.begin(w.id, &c)
	err := c.run()
	allowed := slices.Clone(c.refusals)
	if c.stage() != open {
		allowed = append(allowed, gpudsp.ErrClosed)
	}
	kind := slices.IndexFunc(allowed, func(kind error) bool { return errors.Is(err, kind) })
	switch {
	case err == nil && len(c.refusals) == 0:
		w.trace.end(entry, succeeded)
		w.follow(c.effects)
		return true
	case kind >= 0:
		w.trace.end(entry, allowed[kind].Error())
	case w.failing.caused(err):
		w.trace.end(entry, injected)
		w.forget(c.effects)
	default:
		w.trace.end(entry, fmt.Sprint("UNEXPECTED ", err))
		w.fail("", "%s: got error %+v\nwant one of %q, or none if that is empty", entry.text, err, c.refusals)
	}
	return false
}

// follow applies effects to the model, or adds them to the graph that is being captured.
func (w *worker) follow(effects []effect) {
	if w.capture != nil {
		w.capture.effects = append(w.capture.effects, effects...)
		return
	}
	for _, e := range effects {
		e.apply(e.dst.contents(), e.src.contents())
	}
}

// forget is follow for a call that the driver failed, at any point.
func (w *worker) forget(effects []effect) {
	if w.capture != nil {
		w.capture.spoiled = true
		return
	}
	for _, e := range effects {
		fill(e.dst.contents(), unknown)
	}
}

// compare fails the test unless the model allows what was read from s.
func (w *worker) compare(s span, got []float32) {
	want, telling := s.contents(), 0
	for i := range want {
		if !want[i].allows(got[i]) {
			w.fail(s.name, "%v: word %d is %v, want %v ± %v", s, s.lo+i, got[i], want[i].value, want[i].slack)
			return
		}
		if want[i].telling() {
			telling++
		}
	}
	w.compared.Add(int64(len(want)))
	w.telling.Add(int64(telling))
}

// claims keeps calls whose effects conflict from being made at once.
type claims struct {
	changed *sync.Cond
	held    []*call
}

// take reports whether it has claimed the memory of c, which it always has if it may wait.
func (cs *claims) take(c *call, wait bool) bool {
	cs.changed.L.Lock()
	defer cs.changed.L.Unlock()
	for slices.ContainsFunc(cs.held, func(other *call) bool { return conflict(c.effects, other.effects) }) {
		if !wait {
			return false
		}
		cs.changed.Wait()
	}
	cs.held = append(cs.held, c)
	return true
}

func (cs *claims) drop(c *call) {
	cs.changed.L.Lock()
	defer cs.changed.L.Unlock()
	cs.held = slices.DeleteFunc(cs.held, func(other *call) bool { return other == c })
	cs.changed.Broadcast()
}
