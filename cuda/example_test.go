package cuda_test

import (
	"errors"
	"fmt"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const powerSource = `
__global__ void power(float* out, const float2* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i].x * in[i].x + in[i].y * in[i].y;
}`

func ExampleOp() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())
	power := must(cuda.NewOp(dev, powerSource, "power", func(out []float32, in cuda.Const[complex64], n int32) {
		for i, z := range in[:n] {
			out[i] = real(z)*real(z) + imag(z)*imag(z)
		}
	}))

	in := must(gpudsp.Upload(stream, []complex64{3 + 4i, 1i, 2}))
	out := must(gpudsp.Alloc[float32](stream, 3))
	must(0, power.Run(stream, cuda.Cover(3), out.MutView(), in.View(), int32(3)))
	fmt.Println(must(gpudsp.Download(stream, out.View())))
	// Output: [25 1 4]
}

// This example needs a GPU.
func ExampleKernel_Launch() {
	dev := must(gpudsp.Open("cuda"))
	defer dev.Close()
	stream := must(dev.NewStream())
	power := must(must(cuda.Compile(dev, powerSource)).Kernel("power"))
	in := must(gpudsp.Upload(stream, []complex64{3 + 4i, 1i, 2}))
	out := must(gpudsp.Alloc[float32](stream, 3))

	must(0, power.Launch(stream, cuda.Cover(3), out.MutView(), in.View(), int32(3)))
	fmt.Println(must(gpudsp.Download(stream, out.View())))

	err := power.Launch(stream, cuda.Cover(3), out.View(), in.View(), int32(3))
	fmt.Println("a View for a pointer that writes is refused:", errors.Is(err, gpudsp.ErrInvalid))
}

// The arguments are packed once, for any number of launches. This example needs a GPU.
func ExampleParams() {
	dev := must(gpudsp.Open("cuda"))
	defer dev.Close()
	stream := must(dev.NewStream())
	power := must(must(cuda.Compile(dev, powerSource)).Kernel("power"))
	in, out := must(gpudsp.Alloc[complex64](stream, 2)), must(gpudsp.Alloc[float32](stream, 2))

	var params cuda.Params
	params.Add(out.MutView(), in.View(), int32(2))
	for _, block := range [][]complex64{{1, 2i}, {3, 4i}} {
		must(0, gpudsp.CopyToDevice(stream, in.MutView(), block))
		must(0, power.LaunchParams(stream, cuda.Cover(2), &params))
		fmt.Println(must(gpudsp.Download(stream, out.View())))
	}
}

// This example needs a GPU.
func ExampleCapture() {
	dev := must(gpudsp.Open("cuda"))
	defer dev.Close()
	stream := must(dev.NewStream())
	power := must(must(cuda.Compile(dev, powerSource)).Kernel("power"))
	in := must(gpudsp.Upload(stream, []complex64{3 + 4i, 1i, 2}))
	out := must(gpudsp.Alloc[float32](stream, 3))

	graph := must(cuda.Capture(dev, func(s *gpudsp.Stream) error {
		return power.Launch(s, cuda.Cover(3), out.MutView(), in.View(), int32(3))
	}))
	must(0, graph.Replay(stream))
	fmt.Println(must(gpudsp.Download(stream, out.View())))
}
