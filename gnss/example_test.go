package gnss_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/gnss"
)

func ExampleAcquirer() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	acquirer := must(gnss.NewAcquirer[complex64](must(dev.NewStream()), gnss.GPSL1CA(), 4e6,
		gnss.WithPRNs(6, 7), gnss.WithCoherent(5*time.Millisecond), gnss.WithSums(4), gnss.WithDopplerRange(-3000, 3000)))
	defer acquirer.Close()

	_, most := acquirer.InputRange()
	samples := make([]complex64, most) // an iq.Reader would fill these from a file
	must(gnss.NewSimulator(gnss.Scene{
		Signal: gnss.GPSL1CA(), Rate: 4e6,
		Emitters: []gnss.Emitter{{PRN: 7, Doppler: 2500, Delay: 1234, CN0: 45}},
	})).Read(samples)

	for _, s := range must(acquirer.Acquire(context.Background(), samples)).Satellites {
		if s.Detected {
			fmt.Printf("PRN %d: %.2f kHz, from sample %d\n", s.PRN, s.Doppler/1e3, s.Delay)
		}
	}
	// Output: PRN 7: 2.50 kHz, from sample 1234
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
