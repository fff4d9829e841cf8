package cufft_test

import (
	"fmt"
	"math"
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

// rounded returns x to the nearest integers, with no negative zero, so that every device
// prints the same.
func rounded(x []complex64) []complex64 {
	for i, z := range x {
		x[i] = complex(float32(int(math.Round(float64(real(z))))), float32(int(math.Round(float64(imag(z))))))
	}
	return x
}

// Two frames that overlap by half, and then a last batch that has only one.
func ExamplePlan_ExecuteRows() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	plan := must(cufft.NewC2CBatchWithIdist(stream, 4, 2, 2))
	src := must(gpudsp.Upload(stream, []complex64{1, 1, 1, 1, -1, -1})).View()
	dst := must(gpudsp.Alloc[complex64](stream, plan.OutputLen())).MutView()

	must(0, plan.Forward(dst, src))
	fmt.Println(rounded(must(gpudsp.Download(stream, dst.View()))))

	dst, src = must(dst.Slice(0, 4)), must(src.Slice(2, 6))
	fmt.Println(plan.Forward(dst, src))
	must(0, plan.ExecuteRows(dst, src, cufft.Forward, 1))
	fmt.Println(rounded(must(gpudsp.Download(stream, dst.View()))))
	// Output:
	// [(4+0i) (0+0i) (0+0i) (0+0i) (0+0i) (2-2i) (0+0i) (2+2i)]
	// cufft: forward: dst: got 4 need 8
	// [(0+0i) (2-2i) (0+0i) (2+2i)]
}

// Two channels arrive interleaved, and each gets a spectrum of its own.
func ExampleLayout() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	plan := must(cufft.New[complex64](stream, cufft.Layout{Shape: []int{2}, Batch: 2, In: cufft.Strides{Stride: 2, Dist: 1}}))
	src := must(gpudsp.Upload(stream, []complex64{1, 30, 2, 10}))
	dst := must(gpudsp.Alloc[complex64](stream, plan.OutputLen()))

	must(0, plan.Forward(dst.MutView(), src.View()))
	fmt.Println(rounded(must(gpudsp.Download(stream, dst.View()))))
	// Output: [(3+0i) (-1+0i) (40+0i) (20+0i)]
}

// The scales are NumPy's, so the inverse gives the signal back.
func ExampleRealPlan() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	plan := must(cufft.NewReal[float32, complex64](stream, cufft.Layout{Shape: []int{4}}, cufft.WithScale(1, 1.0/4)))
	signal := must(gpudsp.Upload(stream, []float32{1, 2, 3, 4}))
	spectrum := must(gpudsp.Alloc[complex64](stream, plan.ComplexLen()))
	again := must(gpudsp.Alloc[float32](stream, plan.RealLen()))

	must(0, plan.Forward(spectrum.MutView(), signal.View()))
	must(0, plan.Inverse(again.MutView(), spectrum.View()))
	fmt.Println(rounded(must(gpudsp.Download(stream, spectrum.View()))))
	fmt.Printf("%.1f\n", must(gpudsp.Download(stream, again.View())))
	// Output:
	// [(10+0i) (-2+2i) (-2+0i)]
	// [1.0 2.0 3.0 4.0]
}

func ExampleIQPlan() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	plan := must(cufft.NewIQ[[2]uint8, complex64](stream, cufft.Layout{Shape: []int{4}}, cufft.WithCentre(128)))
	src := must(gpudsp.Upload(stream, [][2]uint8{{138, 128}, {128, 138}, {118, 128}, {128, 118}})) // amplitude 10, in bin 1
	dst := must(gpudsp.Alloc[complex64](stream, plan.OutputLen()))

	must(0, plan.Forward(dst.MutView(), src.View()))
	fmt.Println(rounded(must(gpudsp.Download(stream, dst.View()))))
	// Output: [(0+0i) (40+0i) (0+0i) (0+0i)]
}

func ExamplePlanarPlan() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	plan := must(cufft.NewPlanar[float32](stream, cufft.Layout{Shape: []int{2}}))
	re, im := must(gpudsp.Upload(stream, []float32{1, 2})), must(gpudsp.Upload(stream, []float32{30, 10}))
	planes := cufft.MutPlanes[float32]{Re: re.MutView(), Im: im.MutView()}

	must(0, plan.Forward(planes, planes.View())) // in place
	fmt.Printf("%.0f %.0f\n", must(gpudsp.Download(stream, re.View())), must(gpudsp.Download(stream, im.View())))
	// Output: [3 -1] [40 20]
}

// Every second integer becomes a float, with 128 as full scale.
func ExampleConverter() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	everySecond := cufft.Layout{Shape: []int{3}, In: cufft.Strides{Stride: 2}}
	converter := must(cufft.NewConverter[float32, int8](stream, everySecond, cufft.WithScale(1.0/128, 1)))
	src := must(gpudsp.Upload(stream, []int8{64, 0, -128, 0, 32}))
	dst := must(gpudsp.Alloc[float32](stream, converter.OutputLen()))

	must(0, converter.Execute(dst.MutView(), src.View()))
	fmt.Println(must(gpudsp.Download(stream, dst.View())))
	// Output: [0.5 -1 0.25]
}

func ExampleInterleaver() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	interleaver := must(cufft.NewInterleaver[float32, complex64](stream, cufft.Layout{Shape: []int{2}}))
	re, im := must(gpudsp.Upload(stream, []float32{1, 2})), must(gpudsp.Upload(stream, []float32{3, 4}))
	both := must(gpudsp.Alloc[complex64](stream, interleaver.ComplexLen()))

	must(0, interleaver.Interleave(both.MutView(), cufft.Planes[float32]{Re: re.View(), Im: im.View()}))
	fmt.Println(must(gpudsp.Download(stream, both.View())))

	must(0, interleaver.Split(cufft.MutPlanes[float32]{Re: im.MutView(), Im: re.MutView()}, both.View())) // swapped
	fmt.Println(must(gpudsp.Download(stream, re.View())), must(gpudsp.Download(stream, im.View())))
	// Output:
	// [(1+3i) (2+4i)]
	// [3 4] [1 2]
}
