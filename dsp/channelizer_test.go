package dsp_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/dsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// channels is the definition of a channelizer.
func channels(taps []float32, x []complex128, n, hop int) []complex128 {
	y := make([]complex128, (len(x)+hop-1)/hop*n)
	for k := range n {
		for row, z := range upfirdn(taps, x, 1, hop, -float64(k)/float64(n)) {
			y[row*n+k] = z
		}
	}
	return y
}

type channelizerCase struct{ taps, channels, hop, maxInput int }

func checkChannelizer[In dsp.Sample](e Env, c channelizerCase, opts ...dsp.Option) {
	e.Helper()
	x, values := centred[In](uint64(c.taps), 3*c.maxInput+c.taps)
	taps := randomTaps(uint64(c.hop), c.taps)
	b := Must(dsp.NewChannelizer[In](e.Stream, taps, c.channels, c.hop, c.maxInput, opts...))
	checkBlock(e, fmt.Sprintf("%T %+v", b, c), b, x, c.maxInput, channels(taps, values, c.channels, c.hop))
}

func TestChannelizer(t *testing.T) {
	Computing(t, func(e Env) {
		checkChannelizer[complex64](e, channelizerCase{1024, 64, 64, 5000})
		checkChannelizer[[2]uint8](e, channelizerCase{100, 12, 9, 700})
		checkChannelizer[int16](e, channelizerCase{70, 12, 4, 700})
		checkChannelizer[int16](e, channelizerCase{30, 37, 50, 400})
		if e.OnCUDA() {
			checkChannelizer[[2]int8](e, channelizerCase{100, 12, 9, 700}, dsp.WithBackend(cufft.Vendor))
		}
	})
}

func TestRandomChannelizers(t *testing.T) {
	Computing(t, func(e Env) {
		rng, cases := Rand(6), Size(1, 30)
		if e.Kind == "cpu" {
			cases = 80
		}
		spread := func(most float64) int { return int(math.Pow(most, rng.Float64())) }
		checks := []func(Env, channelizerCase, ...dsp.Option){checkChannelizer[complex64], checkChannelizer[[2]uint8], checkChannelizer[float32], checkChannelizer[int8]}
		for range cases {
			c := channelizerCase{spread(600), spread(100), spread(150), spread(1500)}
			if rng.IntN(2) == 0 {
				c.hop = c.channels
			}
			checks[rng.IntN(len(checks))](e, c)
		}
	})
}
