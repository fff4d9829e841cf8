//go:build gpu

package gorgonia_test

import (
	"fmt"
	"math/cmplx"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

func Example() {
	dev := must(gpudsp.Open("cuda"))
	defer dev.Close()
	stream := must(dev.NewStream())
	ctx := must(gorgonia.NewContext(dev))
	defer ctx.Close()

	data := []complex64{1, 1i, -1, -1i} // one cycle: bin 1
	const size = 4 * 8
	ptr := must(ctx.MemAlloc(size))
	ctx.MemcpyHtoD(ptr, unsafe.Pointer(&data[0]), size)
	if err := ctx.Error(); err != nil {
		panic(err)
	}

	buf := must(gorgonia.Adopt[complex64](stream, ptr, len(data)))
	defer buf.Close() // frees ptr
	plan := must(cufft.NewC2CBatch(stream, len(data), 1))
	defer plan.Close()
	if err := plan.Forward(buf.MutView(), buf.View()); err != nil {
		panic(err)
	}

	err := gorgonia.Lend(stream, func(_ cu.Stream, ptrs []cu.DevicePtr) error {
		return cu.MemcpyDtoH(unsafe.Pointer(&data[0]), ptrs[0], size)
	}, buf.View().Use())
	if err != nil {
		panic(err)
	}
	for _, bin := range data {
		fmt.Printf("%.1f ", cmplx.Abs(complex128(bin)))
	}
	// Output: 0.0 4.0 0.0 0.0
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
