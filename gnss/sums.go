package gnss

import (
	_ "embed"
	"fmt"
	"math"
	"math/cmplx"
	"sync"

	"github.com/gpudsp/gpudsp/cuda"
)

//go:embed sums.cu
var sumsSource string

const (
	sumThreads   = 128 // in a block of either kernel, and so the fewest lags
	blockClasses = 4
	leastSliding = 4 // periods in an interval, below which summing directly is as fast
)

// sumShape is Shape in sums.cu.
type sumShape struct {
	Lags, RowLen, Span, Codes, Bins, Classes, Fine int32
	Coherent, Sums, Stride, Edges, Secondary       int32
	FirstLag, LagCount, Keep                       int32
}

func (g *grid) sumShape(stride, codes int, keep bool) sumShape {
	s := sumShape{
		Lags: int32(g.lags), RowLen: int32(g.rowLen()), Span: int32(g.span(stride)), Codes: int32(codes),
		Bins: int32(g.bins()), Classes: int32(g.classes), Fine: int32(g.fine()),
		Coherent: int32(g.coherent), Sums: int32(g.sums), Stride: int32(stride), Edges: int32(g.edges(stride)),
		Secondary: int32(len(g.secondary)), FirstLag: int32(g.firstLag), LagCount: int32(g.lagCount),
	}
	if keep {
		s.Keep = 1
	}
	return s
}

func (g *grid) slides() bool { return g.secondary == nil && g.symbol > 0 && g.coherent >= leastSliding }

// sumKernel returns the name of the kernel that suits the grid.
func (g *grid) sumKernel() string {
	stride := g.longestStride()
	if g.slides() {
		return fmt.Sprintf("slide<%d, %d, %d>", g.coherent, stride, g.group)
	}
	return fmt.Sprintf("sum_directly<%d, %d>", g.coherent, min(stride, g.edges(stride)))
}

// sumLaunch returns its launch for so many pairs of a code and a coarse Doppler.
func (g *grid) sumLaunch(pairs int) cuda.Config {
	if g.slides() {
		return cuda.Config{Grid: cuda.Dim{X: g.lags / 32, Y: ceilDiv(g.classes, blockClasses), Z: pairs}, Block: cuda.Dim{X: 32, Y: blockClasses}}
	}
	return cuda.Config{Grid: cuda.Dim{X: g.lags / sumThreads, Y: g.fine(), Z: pairs}, Block: cuda.Dim{X: sumThreads}}
}

// fineTurns returns how far each fine Doppler turns in a code period, and then how far
// each class does in a coherent interval.
func (g *grid) fineTurns() (turns []complex64) {
	for f := range g.fine() {
		turns = append(turns, complex64(cmplx.Rect(1, 2*math.Pi*g.fineOffset(f)*g.period)))
	}
	for class := range g.classes {
		turns = append(turns, complex64(cmplx.Rect(1, 2*math.Pi*g.fineOffset(class)*g.interval())))
	}
	return turns
}

// A peak is the power of a row's strongest cell above its lag, so that the greater
// number is the stronger peak.
type peak uint64

func newPeak(power float32, lag int) peak {
	return peak(math.Float32bits(power))<<32 | peak(^uint32(lag))
}
func (p peak) lag() int       { return int(^uint32(p)) }
func (p peak) power() float64 { return float64(math.Float32frombits(uint32(p >> 32))) }

// sumCells is both kernels of sums.cu, for the CPU.
func sumCells(peaks []peak, moments []float64, surface []float32, correlations, turns cuda.Const[complex64], secondary cuda.Const[int8], s sumShape) {
	lags, rowLen, span, codes, fine := int(s.Lags), int(s.RowLen), int(s.Span), int(s.Codes), int(s.Fine)
	windows, tiles := span-(rowLen/lags-1), lags/sumThreads
	var mu sync.Mutex
	parallel(ceilDiv(len(correlations)/(codes*rowLen), span)*codes*tiles, func(job int) {
		coarse, code, firstLag := job/tiles/codes, job/tiles%codes, job%tiles*sumThreads
		columns, turned := make([]complex64, sumThreads*windows), make([]complex128, windows+1)
		for m := range windows {
			for i, z := range correlations[((coarse*span+m)*codes+code)*rowLen+firstLag:][:sumThreads] {
				columns[i*windows+m] = z
			}
		}
		for f := range fine {
			bin, back := coarse*fine+f, cmplx.Conj(complex128(turns[f]))
			back = scaled(back, 1/cmplx.Abs(back))
			var (
				best         peak
				sum, squares float64
			)
			for i := range sumThreads {
				s.turn(turned, columns[i*windows:][:windows], back)
				var cell float64
				for edge := range int(s.Edges) {
					p := s.power(turned, secondary, edge)
					cell, sum, squares = max(cell, p), sum+p, squares+p*p
				}
				lag := firstLag + i
				if s.Keep != 0 {
					surface[bin*lags+lag] = float32(cell)
				}
				if (lag-int(s.FirstLag))&(lags-1) < int(s.LagCount) {
					best = max(best, newPeak(float32(cell), lag))
				}
			}
			row := code*int(s.Bins) + bin
			mu.Lock()
			peaks[row], moments[2*row], moments[2*row+1] = max(peaks[row], best), moments[2*row]+sum, moments[2*row+1]+squares
			mu.Unlock()
		}
	})
}

// turn takes a fine Doppler off one lag's correlations, and writes their running sums,
// from zero on.
func (*sumShape) turn(running []complex128, column []complex64, back complex128) {
	mixer := 1 + 0i
	for m, z := range column {
		running[m+1] = running[m] + complex128(z)*mixer
		mixer *= back
	}
}

// power returns the summed power of an edge's intervals.
func (s *sumShape) power(running []complex128, secondary []int8, edge int) (total float64) {
	coherent, stride := int(s.Coherent), int(s.Stride)
	for j, first := 0, edge%stride; j < int(s.Sums); j, first = j+1, first+stride {
		sum := running[first+coherent] - running[first]
		if s.Secondary > 0 {
			sum = 0
			for m, phase := first, mod(first-edge, len(secondary)); m < first+coherent; m++ {
				sum += scaled(running[m+1]-running[m], float64(secondary[phase]))
				if phase++; phase == len(secondary) {
					phase = 0
				}
			}
		}
		total += power(sum)
	}
	return total
}
