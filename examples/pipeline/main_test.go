//go:build gpu

package main

func Example() {
	main()
	// Output:
	// 260 kHz comes out at 10 kHz, with magnitude 4000
	// 300 kHz comes out at 50 kHz, with magnitude 4000
	// 750 kHz comes out at 500 kHz, with magnitude 4000
}
