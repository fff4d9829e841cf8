//go:build gpu

package main

func Example() {
	main()
	// Output: Hello from the GPU!
}
