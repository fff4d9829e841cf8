package cpufft

import (
	"github.com/gpudsp/gpudsp/internal/codelet"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/parallel"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/simd"
)

// longLine is the length from which cores share the work on one line.
const longLine = 1 << 17

// mostTwiddleBytes is the size from which a table of twiddle factors takes longer to fetch than to multiply out.
const mostTwiddleBytes = 192 << 10

// fourStep takes a line as a matrix of down.n rows. It transforms the columns, a vector's width
// at a time, multiplies by twiddle factors, and stores the transpose as blocks. It then transforms
// those. The last vector of columns overlaps the one before it, so that every lane is in use.
type fourStep[T simd.Float] struct {
	down, across columns[T]
	lineCost     float64

	blocks [2]int // of each phase
	// In a long line, twiddles has the factors of the first block alone. Those of another are
	// these, times a pair of common for each bin.
	twiddles, common []T
	twisted          simd.Order // the bins of the first phase, for each block of the second
	order            simd.Order
}

func newFourStep[T simd.Float](down, across columns[T], cost float64) *fourStep[T] {
	v := down.set.Lanes
	return &fourStep[T]{down: down, across: across, lineCost: cost, blocks: [2]int{layout.CeilDiv(across.n, v), layout.CeilDiv(down.n, v)}}
}

// pitch is the distance between the blocks of the second phase. It is longer than one, since a power
// of two would put them all in a few of the cache's sets.
func (f *fourStep[T]) pitch() int { return f.across.blockLen() + 2*f.down.set.Lanes }

// twiddlesEach is the numbers in the twiddle factors of one block.
func (f *fourStep[T]) twiddlesEach() int {
	return 2 * f.down.set.Lanes * f.down.set.Lanes * f.blocks[1]
}

// tables returns how many blocks have their own twiddle factors, and the numbers in each block's common ones.
func (f *fourStep[T]) tables() (blocks, common int) {
	if v := f.down.set.Lanes; v > 1 && f.blocks[0] > mostTwiddleBytes/(f.twiddlesEach()*raw.SizeOf[T]()) {
		return 1, f.twiddlesEach() / v
	}
	return f.blocks[0], 0
}

func (f *fourStep[T]) Needs() needs {
	block := simd.Padded[T](f.down.blockLen())
	blocks, common := f.tables()
	n := needs{cost: f.lineCost, width: 1, tables: blocks*f.twiddlesEach() + f.blocks[0]*common + 8*(f.down.n+f.across.n), scratch: block + simd.Padded[T](f.blocks[1]*f.pitch())}
	if f.down.n*f.across.n >= longLine {
		n.helper = block
	}
	return n
}

// start returns the first of n columns that a block takes.
func (f *fourStep[T]) start(block, n int) int { return min(block*f.down.set.Lanes, n-f.down.set.Lanes) }

func (f *fourStep[T]) Prepare() {
	f.down.prepare()
	f.across.prepare()
	v, n := f.down.set.Lanes, f.down.n*f.across.n
	var bins, elements []int
	for block := range f.blocks[1] {
		for lane := range v {
			bin := f.start(block, f.down.n) + lane
			bins, elements = append(bins, bin), append(elements, f.down.place(bin))
		}
	}
	blocks, common := f.tables()
	f.twisted, f.order = f.down.set.NewOrder(elements), f.across.natural()
	f.twiddles, f.common = simd.Aligned[T](blocks*f.twiddlesEach()), make([]T, f.blocks[0]*common)
	const rootCost = 20
	parallel.Run(parallel.Func(func(lo, hi int) {
		for block := lo; block < hi; block++ {
			column := f.start(block, f.across.n)
			for i, bin := range bins {
				for lane := 0; lane < v && block < blocks; lane++ {
					z, w := codelet.Root(bin*(column+lane), n, -1), f.twiddles[block*f.twiddlesEach()+2*v*i:]
					w[lane], w[v+lane] = T(real(z)), T(imag(z))
				}
				if common > 0 {
					z, w := codelet.Root(bin*column, n, -1), f.common[block*common+2*i:]
					w[0], w[1] = T(real(z)), T(imag(z))
				}
			}
		}
	}), f.blocks[0], parallel.Workers((len(f.twiddles)+len(f.common))/2, rootCost))
}

// A phase is one half of the work on one line.
type phase[T simd.Float] struct {
	*fourStep[T]
	worker  *Worker[T]
	grid    simd.Grid[T]
	first   int
	inverse bool
	second  bool
	scratch []T
}

func (f *fourStep[T]) Run(j *job[T], w *Worker[T], scratch []T) {
	p := &w.phase
	p.fourStep, p.worker, p.inverse, p.scratch = f, w, j.inverse, scratch
	for line := range j.lines {
		p.run(false, &j.src, j.from+line*j.src.Across, f.across.n, f.blocks[0])
		p.run(true, &j.dst, j.to+line*j.dst.Across, f.down.n, f.blocks[1])
	}
	p.grid.Re, p.grid.Im = nil, nil // it must keep no memory alive
}

// run does a phase on the line that starts first numbers into g, as a matrix with some columns.
func (p *phase[T]) run(second bool, g *simd.Grid[T], first, columns, blocks int) {
	p.grid, p.first, p.second = *g, first, second
	p.grid.Down, p.grid.Across = columns*g.Down, g.Down
	if p.worker.cores > 1 && blocks > 1 {
		parallel.Run(p, blocks-1, p.worker.cores)
	} else {
		p.do(0, 0, blocks)
	}
}

// Do keeps the last two blocks together, since they overlap.
func (p *phase[T]) Do(core, lo, hi int) {
	blocks := p.blocks[0]
	if p.second {
		blocks = p.blocks[1]
	}
	if hi == blocks-1 {
		hi++
	}
	p.do(core, lo, hi)
}

func (p *phase[T]) do(core, lo, hi int) {
	set, size, pitch := p.down.set, simd.Padded[T](p.down.blockLen()), p.pitch()
	block, middle := p.scratch[:size], p.scratch[size:]
	if p.second {
		for i := lo; i < hi; i++ {
			p.across.runAndScatter(&p.grid, p.first+p.start(i, p.down.n)*p.grid.Across, middle[i*pitch:], &p.order, p.inverse)
		}
		return
	}
	if core > 0 {
		block = p.worker.helpers[(core-1)*size:][:size]
	}
	for i := lo; i < hi; i++ {
		column := p.start(i, p.across.n)
		p.down.gatherAndRun(block, &p.grid, p.first+column*p.grid.Across, p.inverse)
		if to := middle[2*set.Lanes*column:]; len(p.common) > 0 {
			set.FactoredTwist(to, block, p.twiddles, p.common[i*2*set.Lanes*p.blocks[1]:], &p.twisted, p.blocks[1], pitch)
		} else {
			set.Twist(to, block, p.twiddles[i*p.twiddlesEach():], &p.twisted, p.blocks[1], pitch)
		}
	}
}
