package gnss_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gpudsp/gpudsp/gnss"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// BenchmarkAcquire times whole searches of 32 PRNs and ±10 kHz, from host to host.
func BenchmarkAcquire(b *testing.B) {
	cases := []struct {
		signal          gnss.Signal
		rate, delayStep float64
		coherent, sums  int
	}{
		{gnss.GPSL1CA(), 4e6, 0, 1, 10}, {gnss.GPSL1CA(), 8e6, 0, 20, 14}, {gnss.GPSL1CA(), 8e6, 0.25, 20, 14}, {gnss.GPSL1CA(), 8e6, 0, 10, 10},
		{gnss.GPSL5I(), 30e6, 0, 1, 10}, {gnss.GPSL5I(), 30e6, 0, 10, 5}, {gnss.GLONASSL1OF(), 10e6, 0, 1, 10}, {gnss.GLONASSL1OF(), 10e6, 0, 20, 5},
	}
	for _, c := range cases[:Size(1, len(cases))] {
		b.Run(fmt.Sprintf("%s/%gMHz/%dms_x%d/step%g", c.signal.Name, c.rate/1e6, c.coherent, c.sums, c.delayStep), func(b *testing.B) {
			_, stream := Open(b, Default)
			c.signal.Codes = c.signal.Codes[:min(32, len(c.signal.Codes))]
			a := Keep(b, Must(gnss.NewAcquirer[complex64](stream, c.signal, c.rate, ms(c.coherent), gnss.WithSums(c.sums), gnss.WithDelayStep(c.delayStep))))
			scene := gnss.Scene{Signal: c.signal, Rate: c.rate}
			for prn := 1; prn <= 6; prn++ {
				scene.Emitters = append(scene.Emitters, gnss.Emitter{PRN: prn, Doppler: 1234*float64(prn) - 4000, Delay: 777 * float64(prn), CN0: 43})
			}
			_, most := a.InputRange()
			x := sceneSamples(scene, most)
			Measure(b, 1, func() error {
				result, err := a.Acquire(b.Context(), x)
				if err == nil && !slices.Equal(detections(result), []int{1, 2, 3, 4, 5, 6}) {
					err = fmt.Errorf("found %v", detections(result))
				}
				return err
			})
		})
	}
}
