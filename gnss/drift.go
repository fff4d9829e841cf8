package gnss

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpudsp/gpudsp/internal/parallel"
)

// driftsBackwards reports whether the codes of some satellites drift as they would with the opposite Dopplers.
func driftsBackwards(satellites []*candidate) bool {
	const sure = 16 // by which the sum of squares must favour that, which is four deviations
	asMeasured, opposite := make([]float64, len(satellites)), make([]float64, len(satellites))
	parallel.Run(parallel.Func(func(lo, hi int) {
		for i := lo; i < hi; i++ {
			asMeasured[i], opposite[i] = satellites[i].driftErrors()
		}
	}), len(satellites), parallel.Workers(len(satellites), refineCost))
	return floats.Dot(asMeasured, asMeasured) > sure+2*floats.Dot(opposite, opposite)
}

// driftErrors returns by how many deviations a code misses the drift of its Doppler, and that of the opposite one.
// Both are 0 where the samples cannot tell those apart.
func (c *candidate) driftErrors() (asMeasured, opposite float64) {
	expected, halves := (c.searched+c.further)/(c.carrier+c.offset)*float64(c.length), len(c.starts)/2
	seconds, chip := float64(c.length)/c.rate/2, c.rate/c.chipRate
	deviation := math.Hypot(0.7*chip/math.Sqrt(math.Pow(10, c.CN0/10)*seconds), 0.1*float64(c.tapSpacing())+math.Abs(c.replicaDelay()))
	if math.Abs(expected) < deviation || halves < 2*c.coherent {
		return 0, 0
	}
	// How much later the second half of the periods starts than the first half foretells.
	late := c.locate(halves, len(c.starts)).origin - c.locate(0, halves).origin
	return late / deviation, (late - expected) / deviation
}
