// Package tile runs a loop of package op on the CPU. It takes a row a tile of columns at a time.
// Each node of the loop's expressions becomes a step that computes it for a whole tile, in
// registers that stay in the cache. Steps on floats are routines of package simd. What is
// the same for a whole row, or a whole call, is computed only that often.
package tile

import (
	"errors"
	"slices"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/parallel"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/simd"
)

// A tile has the most columns, within these bounds, whose registers fit in registerBytes.
const leastLanes, mostLanes, registerBytes = 128, 2048, 192 << 10

// Below fewLanes a step takes longer to start than to run, so the registers may take up to manyBytes.
const fewLanes, manyBytes = 512, 448 << 10

// A Loop is a compiled loop.
type Loop struct {
	rows, columns expr.Expr
	call, row     *block
	allocator
	joint  joint
	totals int
	cost   int // of a tile, in nanoseconds
	// What the workers share out, so that no two write to one place.
	byRow, byColumn bool

	shared Call // by the workers of Run
}

// A Call is the arguments of a loop.
type Call struct {
	Buffers [op.MaxBuffers + mostWindows][]byte
	Scalars [op.MaxScalars]uint64
}

// NewCall returns the arguments as the host reaches them.
func NewCall(a *device.Args) Call {
	c := Call{Scalars: a.Scalars}
	for i, m := range a.Buffers {
		c.Buffers[i] = m.Host()
	}
	return c
}

// A Frame is the state of one goroutine that runs loops. The zero value is ready for use.
type Frame struct {
	Call
	memory []byte   // for the registers
	words  []int64  // the same
	spare  []byte   // for a step's own use
	places [][]byte // of the registers, by number
	totals []total  // of the present row

	// It runs the tiles from lo up to hi of a row with length. The present one has n columns from column on.
	lo, hi, row, length, column, n int
}

type step func(*Frame)

func (f *Frame) run(steps []step) {
	for _, s := range steps {
		s(f)
	}
}

// Compile returns a loop that is ready to run.
func Compile(l *op.Loop) (*Loop, error) {
	if expr.Any(func(e expr.Expr) bool { return e.Op == expr.Foreign }, l.Operands()...) {
		return nil, errs.Errorf(errors.ErrUnsupported, "callbacks are unsupported on the CPU device")
	}
	l, joint := join(l)
	c := newCompiler(l)
	compiled := &Loop{joint: joint, rows: l.Rows, columns: l.Columns, call: c.blocks[0], row: c.blocks[rowDepth], byColumn: l.Has(op.Adds)}
	firstTotals := make([]int, len(l.Effects))
	effects := func() {
		c.readValues()
		for i, e := range l.Effects {
			if !e.OfRow() {
				c.store(e)
				continue
			}
			c.merge(e, compiled.totals)
			firstTotals[i], compiled.totals, compiled.byRow = compiled.totals, compiled.totals+len(e.Values), true
		}
	}
	if l.Steps != nil {
		c.fold(l.Steps, effects)
	} else {
		effects()
	}
	if compiled.byRow && compiled.byColumn {
		panic("tile: a loop adds both by column and by row")
	}
	compiled.addTiles(c)
	for i, e := range l.Effects {
		if e.OfRow() {
			c.storeTotals(e, firstTotals[i])
		}
	}
	c.close()
	c.add(instruction{body: compiled.row, step: func(*Frame) {}}, 0) // which keeps alive what the rows use
	for lanes := mostLanes; lanes >= leastLanes; lanes /= 2 {
		compiled.allocator = allocator{lanes: lanes, free: map[int][]int{}}
		if compiled.allocate(compiled.call); compiled.size <= registerBytes || lanes <= fewLanes && compiled.size <= manyBytes {
			break
		}
	}
	for i, w := range joint.windows {
		joint.windows[i].at = compiled.size
		compiled.size += joinedColumns * w.from.ElementSize()
	}
	compiled.cost = (2 + c.cost) * compiled.lanes / 12
	return compiled, nil
}

// readValues computes what the effects write, since every load must come before the first store.
func (c *compiler) readValues() {
	alone := len(c.loop.Effects) == 1 && len(c.loop.Effects[0].Values) == 1
	for _, e := range c.loop.Effects {
		if c.weightsOf(e) != nil {
			continue // its loop stores nothing before the row ends
		}
		for _, v := range e.Values {
			if power := c.plainPeak(e); power != nil {
				v = power
			}
			if r := c.value(v, false); r.borrowed != nil && !alone {
				c.results[key{node: v}] = []*register{c.copied(r, 0)}
			}
		}
	}
}

// addTiles ends the block of a tile, and has the row run it.
func (l *Loop) addTiles(c *compiler) {
	if c.loop.Length != nil {
		length := c.value(c.loop.Length, false)
		c.add(instruction{uses: []*register{length}, step: func(f *Frame) { f.length = int(*f.word(length)) }}, eachRow)
	}
	tile := c.close()
	c.add(instruction{body: tile, step: func(f *Frame) {
		whole := f.n
		for f.column = f.lo * l.lanes; f.column < min(f.length, f.hi*l.lanes); f.column += l.lanes {
			f.n = min(l.lanes, f.length-f.column)
			f.run(tile.steps)
		}
		f.n = whole
	}}, eachRow)
}

// Nanoseconds returns about the time that some elements take.
func (l *Loop) Nanoseconds(elements int) int { return elements/l.lanes*l.cost + l.cost/4 }

func (l *Loop) shape(c *Call) (rows, columns, tiles int) {
	columns = l.columns.Eval(c.Scalars[:])
	return l.rows.Eval(c.Scalars[:]), columns, (columns + l.lanes - 1) / l.lanes
}

// Run runs the loop, on every core if it is long enough. It is for one goroutine at a time.
func (l *Loop) Run(_ device.Queue, a *device.Args) error {
	l.shared = NewCall(a)
	defer func() { l.shared = Call{} }() // it must keep no memory alive
	rows, columns, tiles := l.shape(&l.shared)
	shares, each := rows*tiles, l.Nanoseconds(min(columns, l.lanes))
	switch {
	case l.byRow:
		shares, each = rows, each*tiles
	case l.byColumn:
		shares, each = tiles, each*rows
	}
	parallel.Run(l, shares, parallel.Workers(shares, each))
	return nil
}

// Close does nothing.
func (*Loop) Close() error { return nil }

// Do runs some of the shares that Run has counted.
func (l *Loop) Do(_, lo, hi int) {
	f := idle.Get()
	defer idle.Put(f)
	defer f.Forget()
	f.Call = l.shared
	rows, columns, tiles := l.shape(&f.Call)
	switch l.start(f, columns); {
	case l.byRow:
		l.doRows(f, lo, hi, 0, tiles, columns)
	case l.byColumn:
		l.doRows(f, 0, rows, lo, hi, columns)
	default:
		for row := lo / tiles; row*tiles < hi; row++ {
			l.doRows(f, row, row+1, max(lo-row*tiles, 0), hi-row*tiles, columns)
		}
	}
}

// RunAlone runs the whole loop in this goroutine, with the frame's arguments. It is safe for concurrent use.
func (l *Loop) RunAlone(f *Frame) {
	if rows, columns, tiles := l.shape(&f.Call); rows > 0 {
		l.start(f, columns)
		l.doRows(f, 0, rows, 0, tiles, columns)
	}
}

// start readies a frame, and computes what a whole call shares.
func (l *Loop) start(f *Frame, columns int) {
	if len(f.memory) < l.size || f.spare == nil {
		f.words = simd.Aligned[int64](max(l.size, registerBytes) / 8) // so that it seldom has to grow
		f.memory, f.spare = raw.Bytes(f.words), raw.Bytes(simd.Aligned[float64](2*mostLanes))
	}
	f.places = slices.Grow(f.places[:0], max(len(l.places), 256))[:len(l.places)]
	for i, p := range l.places {
		f.places[i] = f.memory[p.start:][:p.size]
	}
	f.totals, f.n = slices.Grow(f.totals[:0], l.totals)[:l.totals], min(l.lanes, columns)
	l.joint.repeatWindows(f)
	f.run(l.call.steps)
}

// doRows runs the tiles from lo up to hi of some rows, as far as they have them.
func (l *Loop) doRows(f *Frame, from, to, lo, hi, columns int) {
	f.lo, f.hi = lo, hi
	for f.row = from; f.row < to; f.row++ {
		f.length = columns
		clear(f.totals)
		f.run(l.row.steps)
	}
}

// Forget drops the frame's arguments, so that it keeps no memory alive.
func (f *Frame) Forget() {
	f.Call = Call{}
	clear(f.places[:cap(f.places)])
}

var idle parallel.Pool[Frame]
