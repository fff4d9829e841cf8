package cpufft

import (
	"slices"

	"github.com/gpudsp/gpudsp/internal/layout"
)

// domain is the kind of samples that a plan transforms.
type domain int

const (
	complexDomain domain = iota
	realDomain
)

// ends moves lines along the last axis between the caller's memory and a grid,
// and transforms them on the way in or on the way out.
type ends interface {
	load(w *worker, line []complex128, row, index int)
	store(w *worker, line []complex128, row, index int)
}

// An engine takes each row of a batch through a grid, a packed complex128 array
// that holds one whole transform. It loads every line, transforms the leading
// axes forward, and only then stores, so that any layout can be run in place.
type engine struct {
	ends      ends
	domain    domain
	precision precision
	shape     []int // of the samples
	stages    []stage
	points    int // in a grid
	size      sizing

	workers []*worker // nil until the first call
	grids   [][]complex128
	crew    crew
	shared  stageJob // kept here so that starting it does not allocate
}

// A stage is one pass over a grid. Its lines are independent of each other.
type stage struct {
	action    action
	axis      int
	n, stride int // of each line
}

type action int

const (
	loadLines action = iota
	transformLines
	storeLines
)

func newEngine(ends ends, samples layout.Array, d domain, p precision) *engine {
	e := &engine{ends: ends, domain: d, precision: p}
	for _, axis := range samples[1:] {
		e.shape = append(e.shape, axis.N)
	}
	e.size = newSizing(e.shape, samples[0].N, p)

	last := len(e.shape) - 1
	width := e.shape[last]
	if d == realDomain {
		width = width/2 + 1
	}
	e.stages, e.points = []stage{{loadLines, last, width, 1}}, width
	for axis, n := range slices.Backward(e.shape[:last]) {
		if n > 1 {
			e.stages = append(e.stages, stage{transformLines, axis, n, e.points})
			e.points *= n
		}
	}
	e.stages = append(e.stages, stage{storeLines, last, width, 1})
	return e
}

// prepare makes all that a full batch needs, so that no later call allocates.
func (e *engine) prepare() {
	first := newWorker(e.shape, e.domain, e.precision)
	e.workers = append(e.workers, first)
	for range e.size.workers - 1 {
		e.workers = append(e.workers, first.fork())
	}
	for range e.size.grids {
		e.grids = append(e.grids, make([]complex128, e.points))
	}
	e.crew.prepare()
}

// run transforms the first rows of the batch.
func (e *engine) run(rows int) {
	if e.workers == nil {
		e.prepare()
	}
	byRows := min(workersFor(rows, e.points*pointCost), len(e.grids))
	if byRows >= e.size.sharers {
		e.crew.run((*rowJob)(e), rows, byRows)
		return
	}
	for row := range rows {
		for _, s := range e.stages {
			e.shared = stageJob{e, s, row}
			e.crew.run(&e.shared, e.points/s.n, e.size.sharers)
		}
	}
}

// runStage does lines lo to hi of a stage.
func (e *engine) runStage(w *worker, grid []complex128, s stage, row, lo, hi int) {
	for i := lo; i < hi; i++ {
		switch s.action {
		case loadLines:
			e.ends.load(w, grid[i*s.n:][:s.n], row, i)
		case transformLines:
			line, at := w.column[:s.n], place{i/s.stride*s.stride*s.n + i%s.stride, s.stride}
			gather(line, grid, at)
			w.leading[s.axis].forward(line)
			scatter(grid, line, at)
		case storeLines:
			e.ends.store(w, grid[i*s.n:][:s.n], row, i)
		}
	}
}

// A rowJob gives each worker whole rows and a grid of its own.
type rowJob engine

func (j *rowJob) do(worker, lo, hi int) {
	e := (*engine)(j)
	for row := lo; row < hi; row++ {
		for _, s := range e.stages {
			e.runStage(e.workers[worker], e.grids[worker], s, row, 0, e.points/s.n)
		}
	}
}

// A stageJob shares the lines of one stage of one row among the workers.
type stageJob struct {
	engine *engine
	stage  stage
	row    int
}

func (j *stageJob) do(worker, lo, hi int) {
	e := j.engine
	e.runStage(e.workers[worker], e.grids[0], j.stage, j.row, lo, hi)
}
