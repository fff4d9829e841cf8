package iir

import "testing"

func TestSilenceLeavesNoSubnormalState(t *testing.T) {
	re, im := [2]float64{1, 0}, [2]float64{-1, 0}
	for range 20 {
		filter(make([]sample, pieceLen), [5]float64{1, 0, 0, 0.9, 0}, &re, &im) // 0.9 of the least subnormal rounds to itself
	}
	if re != [2]float64{} || im != [2]float64{} {
		t.Errorf("the states are %v and %v", re, im)
	}
}
