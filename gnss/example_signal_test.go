package gnss_test

import (
	"fmt"
	"log"

	"github.com/gpudsp/gpudsp/gnss"
)

// Any signal can be described by its chips, its chip rate and its carrier.
func ExampleSignal() {
	var chips []int8
	for _, bit := range "1111100011011101010000100101100" {
		chips = append(chips, 1-2*int8(bit-'0'))
	}
	beacon := gnss.Signal{Name: "beacon", ChipRate: 31e3, Carrier: 433.92e6, Codes: []gnss.Code{{PRN: 1, Chips: chips}}}
	replica, err := beacon.Replica(1, 31e3, 7)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(replica)
	_, err = beacon.Code(2)
	fmt.Println(err)
	// Output:
	// [(-1+0i) (-1+0i) (-1+0i) (-1+0i) (-1+0i) (1+0i) (1+0i)]
	// beacon has no PRN 2: it has 1
}

// Sliding a replica along the samples finds where the simulated code starts.
func ExampleSimulator() {
	const rate, period = 2e6, 2000
	signal := gnss.GPSL1CA()
	simulator, err := gnss.NewSimulator(gnss.Scene{
		Signal: signal, Rate: rate, Seed: 1,
		Emitters: []gnss.Emitter{{PRN: 7, Delay: 1234, CN0: 55}},
	})
	if err != nil {
		log.Fatal(err)
	}
	samples := make([]complex64, 2*period)
	simulator.Read(samples)

	replica, err := signal.Replica(7, rate, period)
	if err != nil {
		log.Fatal(err)
	}
	best, highest := 0, float32(0)
	for delay := range period {
		var sum complex64
		for i, chip := range replica {
			sum += samples[delay+i] * chip
		}
		if power := real(sum)*real(sum) + imag(sum)*imag(sum); power > highest {
			best, highest = delay, power
		}
	}
	fmt.Println("delay", best)
	// Output: delay 1234
}
