package gpudsp_test

import (
	"fmt"

	"github.com/gpudsp/gpudsp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(err error) { must(0, err) }

func Example() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := must(dev.NewStream())

	buffer := must(gpudsp.Upload(stream, []float32{1, 2, 3, 4}))
	front, back := must(buffer.MutView().Slice(0, 2)), must(buffer.View().Slice(2, 4))
	check(gpudsp.Copy(stream, front, back))
	fmt.Println(must(gpudsp.Download(stream, buffer.View())))

	fmt.Println(gpudsp.Copy(stream, front, buffer.View()))
	check(buffer.Close())
	fmt.Println(gpudsp.Copy(stream, front, back))
	// Output:
	// [3 4 3 4]
	// gpudsp: copy: dst: got 2 need 4
	// gpudsp: copy: buffer is closed
}

// One stream uploads while the other downloads, and neither is told to wait.
func ExamplePinnedSlice() {
	dev := must(gpudsp.Open("auto"))
	defer dev.Close()
	up, down := must(dev.NewStream()), must(dev.NewStream())
	staging := must(gpudsp.AllocPinned[int16](dev, 3))
	buffer := must(gpudsp.Alloc[int16](up, 3))

	check(staging.Write(0, 3, func(x []int16) error {
		copy(x, []int16{7, 8, 9})
		return nil
	}))
	check(gpudsp.Copy(up, buffer.MutView(), staging.View())) // does not block
	fmt.Println(must(gpudsp.Download(down, buffer.View())))
	// Output: [7 8 9]
}
