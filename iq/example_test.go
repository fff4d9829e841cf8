package iq_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gpudsp/gpudsp/iq"
)

func Example() {
	stored := bytes.NewReader([]byte{64, 32, 0, 96}) // iq.Open takes a path instead
	r := must(iq.NewReader(stored, iq.WithFormat(must(iq.ParseFormat("cs8"))), iq.WithRate(4e6), iq.WithInvertQ()))
	defer r.Close()
	samples := make([]complex64, r.Len())
	must(r.Read(samples))
	fmt.Println(r.Format(), samples)
	// Output: ci8 [(0.5-0.25i) (0-0.75i)]
}

func ExampleReadInts() {
	stored := bytes.NewReader([]byte{255, 0, 128, 127})
	r := must(iq.NewReader(stored, iq.WithFormat(must(iq.ParseFormat("cu8"))), iq.WithRate(2.4e6)))
	defer r.Close()
	pairs := make([][2]uint8, r.Len())
	must(iq.ReadInts(r, pairs))
	fmt.Println(pairs, "less", r.Centre(), "over", 1/r.Scale())
	// Output: [[255 0] [128 127]] less 127.5 over 128
}

func ExampleWriter() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, "l1")

	w := must(iq.Create(name, must(iq.ParseFormat("ci16")), 4e6, iq.Capture{Frequency: 1575.42e6}))
	defer w.Close() // discards the recording unless it was committed
	must(0, w.Write([]complex64{0.5, 0.25i, 3}))
	must(0, w.Commit())

	r := must(iq.Open(name))
	defer r.Close()
	fmt.Printf("%d samples of %v at %v MHz, with %d clipped\n", r.Len(), r.Format(), r.Captures()[0].Frequency/1e6, w.Clipped())
	// Output: 3 samples of ci16_le at 1575.42 MHz, with 1 clipped
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
