package cufft_test

import (
	"fmt"
	"math/cmplx"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ExamplePlan_Forward() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	src := must(gpudsp.Upload(stream, []complex64{1, 1i, -1, -1i})) // one cycle: bin 1
	dst := must(gpudsp.Alloc[complex64](stream, 4))
	plan := must(cufft.NewC2CBatch(stream, 4, 1))
	if err := plan.Forward(dst.MutView(), src.View()); err != nil {
		panic(err)
	}
	for _, bin := range must(gpudsp.Download(stream, dst.View())) {
		fmt.Printf("%.1f ", cmplx.Abs(complex128(bin)))
	}
	// Output: 0.0 4.0 0.0 0.0
}
