package gnss

import "github.com/gpudsp/gpudsp/internal/layout"

const (
	// elementsPerProcessor sizes a piece: enough to fill a GPU, and on the CPU quick
	// enough for a search to stop promptly.
	elementsPerProcessor = 1 << 18
	// A piece may be this much larger to take all codes at once, which share its transforms.
	stretch  = 4
	maxPairs = 65535 // of a code and a coarse Doppler in a piece, so that a summer's rows fit its ints
)

// A cut says how large the pieces of a search are.
type cut struct {
	codes, coarse int
	work          int // the bytes that the correlator may work in
}

const complexBytes = 8

// bytes returns the memory that an engine takes whatever its cut, and for each coarse Doppler of a
// piece, for each pair, and at least for the correlator's work.
func (e *engine) bytes() (fixed, perCoarse, perPair, leastWork float64) {
	span, rowLen, codes := float64(e.span(e.longestStride())), float64(e.rowLen()), float64(len(e.targets))
	fixed = codes*(float64(e.components)*(rowLen*complexBytes+float64(e.signsLen())*4)+float64(e.bins())*24) + // codes, and rows of cells
		float64(len(e.bands())*e.coarse())*24 + float64(e.lanczos().tableLen())*4 + float64(e.fine()*(e.coherent+1))*complexBytes + 1<<15 // tuning, and small tables
	perCoarse = span*float64(e.lags)*complexBytes + float64(e.fine()*e.lags)*4 // a resampled row, and its part of a surface
	return fixed, perCoarse, span * rowLen * complexBytes * float64(e.components), 4 * complexBytes * rowLen
}

// leastBytes returns the memory for pieces of one code at one coarse Doppler.
func (e *engine) leastBytes() float64 {
	fixed, perCoarse, perPair, leastWork := e.bytes()
	return fixed + perCoarse + perPair + leastWork
}

// cutToFit chooses the pieces, which may take some spare bytes more than the least. It returns how many they do.
func (e *engine) cutToFit(spare float64, processors int) float64 {
	_, perCoarse, perPair, leastWork := e.bytes()
	target, widest := float64(processors*elementsPerProcessor*complexBytes), 0
	for _, band := range e.bands() {
		widest = max(widest, band.hi-band.lo)
	}
	extraWork := min(spare/8, target)
	room := spare - extraWork + perCoarse + perPair
	e.cut.work = int(leastWork + extraWork)
	e.cut.codes = evenly(widest, min(room-perCoarse, stretch*target)/perPair)
	each := perCoarse + perPair*float64(e.cut.codes)
	e.cut.coarse = evenly(e.coarse(), min(min(room, target)/each, float64(maxPairs/e.cut.codes)))
	return extraWork + each*float64(e.cut.coarse) - perCoarse - perPair
}

// evenly returns the size of the fewest equal parts of n that are no larger than most,
// and at least 1.
func evenly(n int, most float64) int {
	return layout.CeilDiv(n, layout.CeilDiv(n, int(max(1, min(most, float64(n))))))
}
