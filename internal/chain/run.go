package chain

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"github.com/gpudsp/gpudsp/internal/cpufft"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/parallel"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/simd"
	"github.com/gpudsp/gpudsp/internal/tile"
)

// mostRuns is enough for many cores to share. A call with more rows has longer runs, up to op.MaxRun.
const mostRuns = 256

// frameBytes is about what a worker's frame comes to hold.
const frameBytes = 256 << 10

// A chain is a compiled pipeline. Its rows are counted at the sink, after any repeat.
type chain[T simd.Float] struct {
	first, rows, times expr.Expr // of the pipeline
	firstNow, rowsNow  expr.Expr // the scalars that tell the steps of their rows
	n, chunk           int       // the points in a row, and the most rows that a step takes
	cost               int       // of a row, in nanoseconds

	fft  *cpufft.Transform[T]
	once []step[T] // before a repeat, for each row of the source
	each []step[T]
	// If rows are summed, a worker sums a run of them, and finish takes that to the sink.
	run     int
	finish  step[T]
	inOrder bool // runs must finish one at a time

	private   []part
	bytesEach int // of the work area, for a worker
	footprint int64
	workers   []worker[T]

	// The call in progress.
	call       tile.Call
	work       []byte
	start, end int
	share      int          // the rows that a worker takes together
	merged     atomic.Int64 // runs
}

// A part is a buffer in a worker's share of the work area.
type part struct{ slot, start, size int }

type step[T simd.Float] func(*worker[T])

type worker[T simd.Float] struct {
	frame       tile.Frame
	fft         cpufft.Worker[T]
	scratch     []T
	first, rows int
	summing     bool                 // earlier rows of the run are in its sums
	_           [simd.Alignment]byte // keeps the next out of its cache lines
}

// An end is where a transform reads or writes.
type end[T simd.Float] struct {
	op.Array
	width int  // the numbers of one buffer in an element
	half  bool // the rest of each row is not wanted
}

func newEnd[T simd.Float](a op.Array) *end[T] {
	return &end[T]{a, 3 - len(a.Planes), a.Wanted > 0 && 2*a.Wanted <= a.RowLen()}
}

func (e *end[T]) grid(w *worker[T]) simd.Grid[T] {
	g, start := simd.Grid[T]{Paired: e.width == 2, Down: e.width * e.Axes[1].Stride, Across: e.width * e.Axes[0].Stride, Half: e.half}, 0
	if e.Origin == nil {
		start = w.first * g.Across
	}
	if g.Re = raw.Elements[T](w.frame.Buffers[e.Planes[0].Slot])[start:]; g.Paired {
		g.Im = g.Re[1:]
	} else {
		g.Im = raw.Elements[T](w.frame.Buffers[e.Planes[1].Slot])[start:]
	}
	return g
}

func (c *chain[T]) Prepare(*device.Args) (int, error) { return len(c.workers) * c.bytesEach, nil }

// Generated is false, since the CPU device has one back end.
func (*chain[T]) Generated() bool { return false }

func (c *chain[T]) Close() error {
	hostmem.Release(c.footprint)
	c.workers, c.once, c.each, c.fft = nil, nil, nil, nil
	return nil
}

func (c *chain[T]) Run(_ device.Queue, a *device.Args) error {
	if c.workers[0].scratch == nil {
		for i := range c.workers {
			c.workers[i].scratch = simd.Aligned[T](c.fft.ScratchLen())
		}
	}
	times := c.times.Eval(a.Scalars[:])
	c.call, c.work = tile.NewCall(a), a.Work.Host()
	c.merged.Store(0)
	defer func() { c.call, c.work = tile.Call{}, nil }() // it must keep no memory alive
	c.start = c.first.Eval(a.Scalars[:]) * times
	c.end = c.start + c.rows.Eval(a.Scalars[:])*times
	if c.share = cmp.Or(c.run, c.chunk); c.inOrder {
		c.share = min(max(c.run, (c.end-c.start)/mostRuns), op.MaxRun)
	}
	shares := (c.end - c.start + c.share - 1) / c.share
	if workers := min(len(c.workers), parallel.Workers(shares, c.share*c.cost)); c.inOrder {
		parallel.RunInShares(c, shares, workers, 1)
	} else {
		parallel.Run(c, shares, workers)
	}
	return nil
}

// Do runs some shares.
func (c *chain[T]) Do(number, lo, hi int) {
	w := &c.workers[number]
	w.frame.Call = c.call
	defer w.frame.Forget()
	for _, p := range c.private {
		w.frame.Buffers[p.slot] = c.work[number*c.bytesEach+p.start:][:p.size]
	}
	times, held := c.times.Eval(c.call.Scalars[:]), -1
	for share := lo; share < hi; share++ {
		first := c.start + share*c.share
		end := min(first+c.share, c.end)
		for row := first; row < end; row += c.chunk {
			if w.summing = row > first; c.once != nil && held != row/times {
				held = row / times
				c.runSteps(w, held, 1, c.once...)
			}
			c.runSteps(w, row, min(c.chunk, end-row), c.each...)
		}
		if c.inOrder {
			c.merge(w, share, first, end)
		} else if c.finish != nil {
			c.runSteps(w, first, end-first, c.finish)
		}
	}
}

func (c *chain[T]) runSteps(w *worker[T], first, rows int, steps ...step[T]) {
	w.first, w.rows = first, rows
	w.frame.Scalars[c.firstNow.Int], w.frame.Scalars[c.rowsNow.Int] = uint64(first), uint64(rows)
	for _, s := range steps {
		s(w)
	}
}

// merge finishes a run once all those before it have been. They have started, since shares start in
// order. So the wait is short, and to sleep through it would take longer.
func (c *chain[T]) merge(w *worker[T], run, first, end int) {
	for c.merged.Load() != int64(run) {
		runtime.Gosched()
	}
	c.runSteps(w, first, end-first, c.finish)
	c.merged.Add(1)
}
