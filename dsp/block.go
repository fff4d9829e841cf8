package dsp

import (
	"math"
	"sync"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
)

// A block is what every type that works on a stream of samples has. Its methods are safe on nil.
type block struct {
	stream   *gpudsp.Stream
	plan     *plan.Plan
	routine  *plan.Routine
	maxInput int
	// For each down samples it gives up rows, of width outputs.
	up, down, width int

	// A call reads history and writes next, so one that fails leaves history as it was.
	dst, src, history, next *expr.Buffer
	samples                 expr.Expr
	// arguments sets the others, for a call of n samples that starts at some position.
	arguments func(c *plan.Call, at position, n int)
	shift     phase // from each sample to the next
	usesFFT   bool  // a resampler filters by overlap-save

	mu        sync.Mutex
	position  position
	histories [2]gpudsp.MutView[float32] // for history and next, which change places after a call
	call      plan.Call                  // it is kept here, since arguments would move it to the heap
}

// A position is where a block is in its stream.
type position struct {
	samples uint64 // so far
	phase   phase
}

// newBlock begins a block that gives an output for each sample.
func newBlock(s *gpudsp.Stream, maxInput int) *block {
	return &block{stream: s, maxInput: maxInput, up: 1, down: 1, width: 1}
}

// checkTaps checks that there are from one to most, and that each is finite when it is scaled.
func checkTaps(taps []float32, most int, scale float64) error {
	if len(taps) < 1 || len(taps) > most {
		return errs.Errorf(gpudsp.ErrLength, "there are %d taps, and there must be 1 to %d", len(taps), most)
	}
	for j, tap := range taps {
		if !(math.Abs(float64(tap)*scale) <= math.MaxFloat32) {
			return core.Invalidf("tap %d is %v with a scale of %v, and their product must be a finite float32", j, tap, scale)
		}
	}
	return nil
}

// readFrom makes a signal the block's input.
func (b *block) readFrom(s op.Signal) { b.src, b.history, b.samples = s.Samples, s.History, s.Len }

// finish gives the block a history of some elements, and prepares its program for the longest call.
func (b *block) finish(m *plan.Maker, p *op.Program, kept int) (err error) {
	floats := max(kept, 1) * b.history.ElementSize() / 4
	b.histories[0], b.histories[1] = plan.Alloc[float32](m, floats), plan.Alloc[float32](m, floats)
	if p.Backend == op.Auto && m.Caps().LongestGenerated > 0 { // a library would plan again for each length of call
		p.Backend = op.Generated
	}
	b.routine = m.Define(p)
	var longest plan.Call
	longest.Set(b.samples, b.maxInput)
	b.arguments(&longest, position{}, b.maxInput)
	m.Prepare(b.routine, &longest)
	b.plan, err = m.Finish()
	return err
}

// skipped returns how many samples of the present period have gone by.
func (b *block) skipped(at position) int { return int(at.samples % uint64(b.down)) }

// rows returns how many n more samples give.
func (b *block) rows(at position, n int) int {
	return layout.CeilDiv((b.skipped(at)+n)*b.up, b.down) - layout.CeilDiv(b.skipped(at)*b.up, b.down)
}

func (b *block) advance(n int) {
	b.position = position{b.position.samples + uint64(n), b.position.phase.plus(b.shift.times(n))}
}

func (b *block) nextLen(n int) int {
	if b == nil || n < 0 || n > b.maxInput {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.rows(b.position, n) * b.width
}

func (b *block) maxOutput() int {
	if b == nil {
		return 0
	}
	return b.rows(position{}, b.maxInput) * b.width
}

// process runs a call of n samples. The block moves on only if all of the call was queued.
func (b *block) process(dst, src gpudsp.Use, n int) error {
	if b == nil {
		return core.Unset("the block")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	c := &b.call
	defer func() { *c = plan.Call{} }() // it must keep no memory alive
	if n > b.maxInput {
		c.Refuse(errs.Errorf(gpudsp.ErrLength, "src has %d samples, and maxInput is %d", n, b.maxInput))
		n = 0
	}
	c.BindExactly(b.dst, dst, "dst", b.rows(b.position, n)*b.width)
	c.Bind(b.src, src)
	c.RefuseOverlap(dst, src, false)
	if n == 0 {
		return b.routine.Check(b.stream, c)
	}
	c.Bind(b.history, b.histories[0].Use())
	c.Bind(b.next, b.histories[1].Use())
	c.Set(b.samples, n)
	b.arguments(c, b.position, n)
	if err := b.routine.Run(b.stream, c); err != nil {
		return err
	}
	b.advance(n)
	b.histories[0], b.histories[1] = b.histories[1], b.histories[0]
	return nil
}

func (b *block) reset() error {
	if b == nil {
		return core.Unset("the block")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.routine.Check(b.stream, new(plan.Call)); err != nil {
		return err
	}
	if err := gpudsp.Clear(b.stream, b.histories[0]); err != nil {
		return err
	}
	b.position = position{}
	return nil
}

func (b *block) close() error {
	if b == nil {
		return nil
	}
	return b.plan.Close()
}
