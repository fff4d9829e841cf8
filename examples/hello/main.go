// Hello loads an embedded PTX kernel that writes a greeting into a device buffer,
// and prints it. It needs a GPU and its driver, and no toolkit.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
)

//go:embed hello.ptx
var ptx []byte

func main() {
	text, err := greet()
	if err != nil {
		fmt.Fprintln(os.Stderr, "hello:", err)
		os.Exit(1)
	}
	fmt.Print(text)
}

func greet() (string, error) {
	dev, err := gpudsp.Open("cuda")
	if err != nil {
		return "", err
	}
	defer dev.Close()
	stream, err := dev.NewStream()
	if err != nil {
		return "", err
	}
	module, err := cuda.Load(dev, ptx)
	if err != nil {
		return "", err
	}
	hello, err := module.Kernel("hello")
	if err != nil {
		return "", err
	}
	buffer, err := gpudsp.Alloc[byte](stream, 64)
	if err != nil {
		return "", err
	}
	if err := hello.Launch(stream, cuda.Cover(buffer.Len()), buffer.MutView(), uint32(buffer.Len())); err != nil {
		return "", err
	}
	text, err := gpudsp.Download(stream, buffer.View())
	return string(bytes.TrimRight(text, "\x00")), err
}
