package dsp

import (
	"math"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/internal/compact"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/plan"
	"github.com/gpudsp/gpudsp/vec"
)

// leastFalseAlarm keeps the factor of a single training cell within a float32.
const leastFalseAlarm = 1e-30

// A CFARAxis describes one axis of a [CFAR]'s input. The window, which has 2*(Guard+Train) + 1
// cells along it, must be no longer than Len.
type CFARAxis struct {
	Len   int  // the number of cells
	Guard int  // on each side of a cell, how many are left out, since its target may spill into them
	Train int  // on each side, how many further cells measure the noise
	Wrap  bool // the last cell is next to the first, as on a Doppler axis
}

// reach returns how far the window extends on each side.
func (a CFARAxis) reach() int { return a.Guard + a.Train }

func (a CFARAxis) check(name string) error {
	switch {
	case a.Len < 1 || a.Len > compact.MaxLen:
		return errs.Errorf(gpudsp.ErrLength, "%s has %d cells, and must have 1 to %d", name, a.Len, compact.MaxLen)
	case a.Guard < 0 || a.Train < 0:
		return core.Invalidf("%s has %d guard and %d training cells, and neither may be negative", name, a.Guard, a.Train)
	case a.Guard > a.Len || a.Train > a.Len || a.reach() > (a.Len-1)/2:
		return errs.Errorf(gpudsp.ErrLength, "%s has %d cells, too few for %d guard and %d training cells on each side of one", name, a.Len, a.Guard, a.Train)
	}
	return nil
}

// cellsAround returns how many cells the window has, and how many of those are not training cells, at some place.
func (a CFARAxis) cellsAround(place int) (window, guarded int) {
	before, after := place, a.Len-1-place
	if a.Wrap {
		before, after = a.reach(), a.reach()
	}
	return 1 + min(before, a.reach()) + min(after, a.reach()), 1 + min(before, a.Guard) + min(after, a.Guard)
}

// edgeRows returns how many of the first rows differ in their windows. The last rows mirror them.
func (a CFARAxis) edgeRows() int {
	if a.Wrap {
		return 0
	}
	return a.reach()
}

// A CFAR is a cell-averaging detector with a constant false-alarm rate. Its input is powers, that
// is squared magnitudes. A cell is a hit if it is greater than its threshold,
//
//	(falseAlarm^(-1/N) - 1) * the sum of its N training cells
//
// The training cells are those of a window round the cell, less the cell and its guard cells. Near
// an edge that does not wrap there are fewer, and N is their true number. So every cell has the given
// probability of a false alarm, if the powers are those of independent complex Gaussian noise.
//
// The time that a cell takes grows with the logarithm of the window's sides. Nothing is subtracted,
// so a cell affects only the thresholds that it is a training cell of, however great it is. If it is NaN
// or infinite, so are those thresholds, and their cells are not hits. A NaN is not a hit itself.
//
// On the device a CFAR keeps about three times the size of its input, or four in two dimensions. A
// window with more than 16 training cells on a side takes up to three more for each factor of 16.
type CFAR struct {
	stream   *gpudsp.Stream
	detector *detector
}

// A detector is what the handles to one CFAR share.
type detector struct {
	plan                        *plan.Plan
	cells                       int
	thresholds, detect          cfarProgram
	search                      *compact.Search
	work, factors, marked, tree gpudsp.Use
}

// A cfarProgram is one of a detector's programs, and its arguments.
type cfarProgram struct {
	*plan.Routine
	dst, src, work, factors *expr.Buffer
}

// NewCFAR returns a detector for one row of cells. Train must be at least 1, and falseAlarm, the
// probability for one cell, at least 1e-30 and below 1.
func NewCFAR(s *gpudsp.Stream, axis CFARAxis, falseAlarm float64) (*CFAR, error) {
	return NewCFAR2D(s, CFARAxis{Len: 1}, axis, falseAlarm)
}

// NewCFAR2D returns a detector for a map of up to 2^30 cells, in which the cell of row r and
// column c has the index r*columns.Len + c. The window and the guarded part are rectangles.
//
// One axis may have no training cells. If rows has no guard cells either, each row is searched on its own.
func NewCFAR2D(s *gpudsp.Stream, rows, columns CFARAxis, falseAlarm float64) (*CFAR, error) {
	d, err := newDetector(s, rows, columns, falseAlarm)
	if err != nil {
		return nil, failed("new CFAR", err)
	}
	return &CFAR{s, d}, nil
}

func newDetector(s *gpudsp.Stream, rows, columns CFARAxis, falseAlarm float64) (_ *detector, err error) {
	switch err := errs.First(rows.check("a column"), columns.check("a row")); {
	case err != nil:
		return nil, err
	case rows.Len > compact.MaxLen/columns.Len:
		return nil, errs.Errorf(gpudsp.ErrLength, "the map has %d by %d cells, and may have %d in all", rows.Len, columns.Len, compact.MaxLen)
	case rows.Train+columns.Train == 0:
		return nil, core.Invalidf("there are no training cells")
	case !(falseAlarm >= leastFalseAlarm && falseAlarm < 1):
		return nil, core.Invalidf("the probability of a false alarm is %v, and must be at least %g and below 1", falseAlarm, leastFalseAlarm)
	}
	m, d := plan.Start(s, "CFAR", nil), &detector{cells: rows.Len * columns.Len}

	p := new(op.Program)
	l, cell, threshold, _ := d.thresholds.define(m, p, rows, columns)
	l.Do(op.Store(d.thresholds.dst, cell, threshold))

	// The search is for values above -Inf, and that stands in the place of each cell that is no hit.
	p = new(op.Program)
	l, cell, threshold, workLen := d.detect.define(m, p, rows, columns)
	d.search = compact.Define(p, d.detect.dst)
	power := d.detect.src.At(cell)
	l.Do(op.Store(d.detect.dst, cell, expr.If(threshold.Less(power), power, d.search.Threshold)))

	d.work, d.marked = plan.Alloc[float32](m, workLen).Use(), plan.Alloc[float32](m, d.cells).Use()
	d.tree = plan.Alloc[uint32](m, compact.TreeLen(d.cells)).Use()
	var factors []float32
	if m.Try(func() (err error) { factors, err = cfarFactors(rows, columns, falseAlarm); return err }) {
		d.factors = plan.Upload(m, factors).View().Use()
	}
	m.Prepare(d.detect.Routine, new(plan.Call))
	d.plan, err = m.Finish()
	return d, err
}

// define adds the passes that sum training cells, and a loop with no effects yet. It returns the
// index and the threshold of that loop's cell, and the length that work must have.
func (c *cfarProgram) define(m *plan.Maker, p *op.Program, rows, columns CFARAxis) (l *op.Loop, cell, threshold expr.Expr, workLen int) {
	format := op.FormatOf[float32]()
	*c = cfarProgram{m.Define(p), p.Output("dst", format), p.Input("src", format), p.Output("work", format), p.Input("factors", format)}
	sums := &windowSums{program: p, work: c.work, coarse: map[slidingSum]workPlane{}}
	training, pitch := sums.training(c.src, rows, columns)

	l = p.Loop("thresholds", expr.Int(rows.Len), expr.Int(columns.Len))
	fromEdge := l.Row.Min(expr.Int(rows.Len - 1).Sub(l.Row)).Min(expr.Int(rows.edgeRows()))
	factor := c.factors.At(fromEdge.Times(columns.Len).Add(l.Column))
	return l, l.Row.Times(columns.Len).Add(l.Column), factor.Mul(sums.at(training, l.Row.Times(pitch).Add(l.Column))), sums.used
}

// cfarFactors returns what multiplies each cell's sum, for the rows at the edge and for one more.
func cfarFactors(rows, columns CFARAxis, falseAlarm float64) ([]float32, error) {
	factors, err := hostmem.Make[float32]((rows.edgeRows() + 1) * columns.Len)
	training, factor := 0, float32(0)
	for i := range factors {
		height, guardedHeight := rows.cellsAround(i / columns.Len)
		width, guardedWidth := columns.cellsAround(i % columns.Len)
		if n := height*width - guardedHeight*guardedWidth; n != training {
			training, factor = n, float32(math.Expm1(-math.Log(falseAlarm)/float64(n)))
		}
		factors[i] = factor
	}
	return factors, err
}

func (c *CFAR) state() *detector {
	if c == nil || c.detector == nil {
		return new(detector)
	}
	return c.detector
}

// InputLen returns the number of cells, which is the length that src must have.
func (c *CFAR) InputLen() int { return c.state().cells }

// Detect queues the search of src. The hits, each with its power, replace those in dst.
func (c *CFAR) Detect(dst *vec.HitBuffer, src gpudsp.View[float32]) error {
	d, list := c.state(), (*compact.List)(dst)
	if d.plan == nil {
		return failed("detect", core.Unset("CFAR"))
	}
	if err := list.Check(); err != nil {
		return failed("detect", err)
	}
	var call plan.Call
	d.bind(&call, &d.detect, d.marked, src.Use())
	call.Bind(d.search.Tree, d.tree)
	d.search.Bind(&call, list, d.cells, float32(math.Inf(-1)))
	return failed("detect", d.detect.Run(c.stream, &call))
}

// Thresholds queues the writing of each cell's threshold to dst, which must not overlap src.
// Its first call compiles a kernel.
func (c *CFAR) Thresholds(dst gpudsp.MutView[float32], src gpudsp.View[float32]) error {
	d := c.state()
	if d.plan == nil {
		return failed("thresholds", core.Unset("CFAR"))
	}
	var call plan.Call
	d.bind(&call, &d.thresholds, dst.Use(), src.Use())
	return failed("thresholds", d.thresholds.Run(c.stream, &call))
}

func (d *detector) bind(call *plan.Call, program *cfarProgram, dst, src gpudsp.Use) {
	call.BindExactly(program.dst, dst, "dst", d.cells)
	call.BindExactly(program.src, src, "src", d.cells)
	call.RefuseOverlap(dst, src, false)
	call.Bind(program.work, d.work)
	call.Bind(program.factors, d.factors)
}

// On returns the same detector, queuing its work on another stream. See [Correlator.On].
func (c *CFAR) On(s *gpudsp.Stream) *CFAR {
	if c == nil {
		return nil
	}
	return &CFAR{s, c.detector}
}

// Close waits for the queued work, and releases the detector.
func (c *CFAR) Close() error { return failed("close", c.state().plan.Close()) }
