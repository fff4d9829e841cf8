//go:build gpu

package cuda_test

// This checks the output of the examples that need a GPU.
func Example_onGPU() {
	ExampleKernel_Launch()
	ExampleParams()
	ExampleCapture()
	// Output:
	// [25 1 4]
	// a View for a pointer that writes is refused: true
	// [1 4]
	// [9 16]
	// [25 1 4]
}
