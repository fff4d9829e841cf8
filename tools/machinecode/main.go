// Machinecode compiles each tuned kernel with NVRTC, which needs no GPU, and prints its
// registers, its spills, its length and a hash of its machine code. Against the record in
// the repository, that shows which kernels a change has touched:
//
//	GPUDSP_CUDA_LIBS=/usr/local/cuda go run ./tools/machinecode >tools/machinecode/sm_90.txt
//	git diff tools/machinecode
//
// With -keep it also writes each kernel's source and cubin to a folder.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gpudsp/gpudsp/internal/compiler"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/cuda"
	"github.com/gpudsp/gpudsp/internal/lower"
)

// hopper is an H100 or an H200, for which the kernels are tuned.
var hopper = cuda.Target(device.Info{ComputeCapability: 90, Processors: 132, SharedMemory: 227 << 10})

const instructionBytes = 16

func main() {
	keep := flag.String("keep", "", "a folder for the sources and cubins")
	only := flag.String("only", "", "a regular expression that picks kernels, such as 'spectrum 1023'")
	flag.Parse()
	if err := run(*keep, *only); err != nil {
		fmt.Fprintln(os.Stderr, "machinecode:", err)
		os.Exit(1)
	}
}

func run(keep, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	nvrtc, err := compiler.Load(cuda.LibraryFolders(), 0)
	if err != nil {
		return err
	}
	fmt.Printf("# From tools/machinecode, with NVRTC %s for sm_%d.\n", cuda.VersionString(nvrtc.Version), hopper.Arch)
	fmt.Println("# kernel, length, registers, bytes spilled, instructions, hash")
	for _, f := range lower.Tuned(hopper) {
		name := strings.TrimSuffix(strings.SplitN(f.TuningKey(hopper), " ", 2)[1], ":")
		if !wanted.MatchString(name) {
			continue
		}
		k, err := lower.Sweep(hopper, specimen(f))
		if err != nil {
			return err
		}
		request := cuda.Request(k, hopper.Arch)
		request.Options = []string{"--ptxas-options=-v"}
		p, err := nvrtc.Compile(request)
		if err != nil {
			return err
		}
		figures, err := describe(p, k.Entry())
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Println(name, figures)
		if keep != "" {
			file := filepath.Join(keep, strings.ReplaceAll(name, " ", "-"))
			if err := errors.Join(os.WriteFile(file+".cu", []byte(request.Source), 0o644), os.WriteFile(file+".cubin", p.Image, 0o644)); err != nil {
				return err
			}
		}
	}
	return nil
}

var report = regexp.MustCompile(`(?s)properties for gpudsp_.*?(\d+) bytes spill stores.*?Used (\d+) registers`)

// describe reads the assembler's report, and the code in the cubin.
func describe(p *compiler.Program, entry string) (string, error) {
	figures := report.FindStringSubmatch(p.Log)
	if figures == nil {
		return "", fmt.Errorf("the log gives no registers: %s", p.Log)
	}
	cubin, err := elf.NewFile(bytes.NewReader(p.Image))
	if err != nil {
		return "", err
	}
	for _, section := range cubin.Sections {
		if section.Name == ".text."+entry {
			code, err := section.Data()
			hash := sha256.Sum256(code)
			return fmt.Sprintf("%s %s %d %x", figures[2], figures[1], len(code)/instructionBytes, hash[:6]), err
		}
	}
	return "", errors.New("the cubin has no code")
}
