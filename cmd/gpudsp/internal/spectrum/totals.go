package spectrum

import (
	"math"
	"sync"
)

// A waterfall is no larger than this, however long the recording and its frames.
const maxRows, maxColumns = 1024, 2048

// An axis puts the bins of a DFT in ascending order of frequency.
type axis struct {
	length       int
	real, mirror bool
}

func (a axis) bins() int {
	if a.real {
		return a.length/2 + 1
	}
	return a.length
}

// cycles returns the frequency of place i on the axis, in cycles a frame.
func (a axis) cycles(i int) int {
	if a.real {
		return i
	}
	return i - a.length/2
}

// index returns where place i on the axis is in FFT order.
func (a axis) index(i int) int {
	k := a.cycles(i)
	if a.mirror {
		k = -k
	}
	if k < 0 {
		k += a.length
	}
	return k
}

// binsPerColumn is how many neighbours a column of the waterfall holds.
func (a axis) binsPerColumn() int { return ceilDiv(a.bins(), maxColumns) }

// totals holds sums of power over frames, in the order of an axis.
type totals struct {
	axis
	progress func(frames int64)

	mu     sync.Mutex
	frames int64
	sums   []float64
	span   int64       // the frames in a row: a power of two, or all if there is no waterfall
	rows   [][]float64 // of the waterfall, each of columns
}

// newTotals takes the number of frames to come, or 0 if that is unknown.
func newTotals(a axis, waterfall bool, frames int64) *totals {
	t := &totals{axis: a, sums: make([]float64, a.bins()), span: math.MaxInt64}
	if waterfall {
		t.span, t.rows = 1, make([][]float64, maxRows)
		for i := range t.rows {
			t.rows[i] = make([]float64, ceilDiv(a.bins(), a.binsPerColumn()))
		}
		t.reach(frames)
	}
	return t
}

// reach merges rows in pairs until they have room for so many frames, and returns the
// span of one. A piece that fits a row now will fit one after any later merging.
func (t *totals) reach(frames int64) (span int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; (frames-1)/t.span >= maxRows; t.span *= 2 {
		for i := 1; i < maxRows; i++ {
			for column, sum := range t.rows[i] {
				t.rows[i/2][column] += sum
			}
			clear(t.rows[i])
		}
	}
	return t.span
}

// add takes the mean power, in FFT order, of a piece that lies in one row.
func (t *totals) add(piece block, mean []float32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var row []float64
	if t.rows != nil {
		row = t.rows[piece.first/t.span]
	}
	group := t.binsPerColumn()
	for i := range t.sums {
		sum := float64(mean[t.index(i)]) * float64(piece.frames)
		if t.sums[i] += sum; row != nil {
			row[i/group] += sum
		}
	}
	if t.frames += int64(piece.frames); t.progress != nil {
		t.progress(t.frames)
	}
}
