package driver_test

import (
	"errors"
	"fmt"

	"github.com/gpudsp/gpudsp/driver"
)

// This example needs NVIDIA's driver.
func Example() {
	cu, err := driver.LoadCUDA(nil)
	if err != nil {
		panic(err)
	}
	var count int32
	if err := errors.Join(cu.Init(0), cu.DeviceGetCount(&count)); err != nil {
		panic(err)
	}
	fmt.Println(count, "GPUs, through", cu.Path())
}

func ExampleLoadCUDA() {
	_, err := driver.LoadCUDA([]string{"/no/such/folder"})
	fmt.Println(errors.Is(err, driver.ErrNotFound))
	// Output: true
}

func ExampleCallError() {
	// This is what CUDA.MemAlloc gives on a full GPU.
	var err error = &driver.CallError{Func: "cuMemAlloc", Code: driver.CUDA_ERROR_OUT_OF_MEMORY}

	fmt.Println(err)
	if code, ok := errors.AsType[driver.CUresult](err); ok {
		fmt.Println(int(code), code.Fatal())
	}
	// Output:
	// cuMemAlloc failed: out of memory
	// 2 false
}
