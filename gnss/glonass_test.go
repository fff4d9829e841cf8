package gnss_test

import (
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestGLONASSMatchesItsICD(t *testing.T) {
	signal := gnss.GLONASSL1OF()
	chips := Must(signal.Code(0)).Chips
	if got := chipWord(chips[:9]); len(chips) != 511 || got != 0b111111100 {
		t.Fatalf("%d chips that start with %09b", len(chips), got)
	}
	for i, chip := range chips { // 1 + x⁵ + x⁹
		if chips[(i+9)%511] != chip*chips[(i+4)%511] {
			t.Fatalf("chip %d does not follow from the polynomial", i+9)
		}
	}
	if got := codeCorrelation(chips, chips)[1:]; slices.Min(got) != -1 || slices.Max(got) != -1 {
		t.Errorf("sidelobes from %d to %d, where an m-sequence has only -1", slices.Min(got), slices.Max(got))
	}
	for channel, want := range map[int]float64{-7: 1598.0625e6, 0: 1602e6, 6: 1605.375e6} {
		if code := Must(signal.Code(channel)); signal.Carrier+code.Offset != want || !slices.Equal(code.Chips, chips) {
			t.Errorf("channel %d is at %g Hz, want %g Hz and the common code", channel, signal.Carrier+code.Offset, want)
		}
	}
}
