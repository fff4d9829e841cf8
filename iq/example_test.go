package iq_test

import (
	"bytes"
	"fmt"

	"github.com/gpudsp/gpudsp/iq"
)

func Example() {
	format, err := iq.ParseFormat("cs8")
	if err != nil {
		panic(err)
	}
	stored := bytes.NewReader([]byte{64, 32, 0, 96}) // iq.Open takes a path instead
	r, err := iq.NewReader(stored, iq.WithFormat(format), iq.WithRate(4e6), iq.WithInvertQ())
	if err != nil {
		panic(err)
	}
	defer r.Close()
	samples := make([]complex64, r.Len())
	if _, err := r.Read(samples); err != nil {
		panic(err)
	}
	fmt.Println(r.Format(), samples)
	// Output: ci8 [(0.5-0.25i) (0-0.75i)]
}
