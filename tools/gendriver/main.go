// Gendriver writes the generated files of package driver to the current
// folder. It reads the CUDA headers under $CUDA_PATH. Run it with
//
//	go generate ./driver
package main

import (
	"fmt"
	"os"

	"github.com/gpudsp/gpudsp/internal/cgen"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "gendriver:", err)
		os.Exit(1)
	}
}

func run() error {
	include, err := cgen.FindHeaders(os.Getenv("CUDA_PATH"))
	if err != nil {
		return err
	}
	return cgen.Generate(include, ".")
}
