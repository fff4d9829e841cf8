// Gpubundle builds the GPU tests, the benchmarks, the command and the tools into a
// folder, with a script that runs them, for GPU hosts that have no Go. Run it from the
// repository's root.
//
//	go run ./tools/gpubundle [-o build/gpu] [PACKAGE...]
//
// With no packages it takes every one whose tests use a GPU. It copies in the
// folders that $GPUDSP_RECORDINGS and $GPUDSP_FORMATS name, and builds the gorgonia adapters if
// $CUDA12_PATH names a CUDA 12 toolkit.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const module = "github.com/gpudsp/gpudsp"

//go:embed run.sh
var script []byte

func main() {
	out := flag.String("o", "build/gpu", "the folder to fill")
	flag.Parse()
	if err := bundle(*out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "gpubundle:", err)
		os.Exit(1)
	}
	fmt.Printf("Copy %s to the GPU host, and start run.sh there.\n", *out)
}

func bundle(out string, packages []string) (err error) {
	if out, err = filepath.Abs(out); err != nil {
		return err
	}
	if err := empty(out); err != nil {
		return err
	}
	if toolkit := os.Getenv("CUDA12_PATH"); len(packages) == 0 && toolkit != "" {
		if err := build(out, "interop/gorgonia", "gorgonia", ".", cgoFlags(toolkit)...); err != nil {
			return err
		}
	}
	if len(packages) == 0 {
		if packages, err = gpuPackages(); err != nil {
			return err
		}
	}
	for _, pkg := range packages {
		// Such as cuda-monitor, and root for the root.
		name := strings.ReplaceAll(cmp.Or(strings.Trim(strings.TrimPrefix(pkg, module), "./"), "root"), "/", "-")
		if err := build(out, ".", name, pkg); err != nil {
			return err
		}
	}
	if _, err := goCommand(".", nil, "build", "-trimpath", "-ldflags=-s -w", "-o", out, "./cmd/gpudsp", "./tools/gputest", "./tools/tune", "./tools/detection"); err != nil {
		return err
	}
	for name, variable := range map[string]string{"recordings": "GPUDSP_RECORDINGS", "formats": "GPUDSP_FORMATS"} {
		if dir := os.Getenv(variable); dir != "" {
			if err := os.CopyFS(filepath.Join(out, name), os.DirFS(dir)); err != nil {
				return err
			}
		}
	}
	if dir := os.Getenv("GPUDSP_RECORDINGS"); dir != "" {
		if err := os.CopyFS(filepath.Join(out, "signals"), os.DirFS(filepath.Join(dir, "..", "signals"))); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return os.CopyFS(filepath.Join(out, "bench"), os.DirFS("bench"))
}

// empty leaves out with the script alone. It removes only an earlier bundle.
func empty(out string) error {
	entries, _ := os.ReadDir(out) // if it is unreadable, writing to it says why
	if len(entries) > 0 {
		old, _ := os.ReadFile(filepath.Join(out, "run.sh"))
		if !strings.Contains(string(old), "gpubundle") {
			return fmt.Errorf("%s holds something other than a bundle", out)
		}
		if err := os.RemoveAll(out); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "run.sh"), script, 0o755)
}

// cgoFlags finds the headers and the driver's stub in a toolkit or a conda prefix.
func cgoFlags(toolkit string) []string {
	if targets, _ := filepath.Glob(filepath.Join(toolkit, "targets", "*")); len(targets) > 0 {
		toolkit = targets[0]
	}
	return []string{"CGO_CFLAGS=-O2 -w -I" + toolkit + "/include", "CGO_LDFLAGS=-L" + toolkit + "/lib/stubs"}
}

func goCommand(dir string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return string(output), nil
}

func build(out, dir, name, pkg string, env ...string) error {
	_, err := goCommand(dir, env, "test", "-c", "-tags", "gpu", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(out, name+".test"), pkg)
	return err
}

// gpuPackages lists the packages that have a test file for the GPU alone, or tests
// that choose their device through package devtest.
func gpuPackages() (packages []string, err error) {
	const format = `{{.ImportPath}} {{join .TestGoFiles " "}} {{join .XTestGoFiles " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`
	usual, err := goCommand(".", nil, "list", "-f", format, "./...")
	if err != nil {
		return nil, err
	}
	tagged, err := goCommand(".", nil, "list", "-tags", "gpu", "-f", format, "./...")
	for line := range strings.Lines(tagged) {
		fields := strings.Fields(line)
		differs := !strings.Contains(usual, line)
		usesDevices := slices.ContainsFunc(fields[1:], func(f string) bool { return strings.HasSuffix(f, "/devtest") })
		if len(fields) > 1 && (differs || usesDevices) && fields[0] != module+"/tools/gputest" {
			packages = append(packages, fields[0])
		}
	}
	return packages, err
}
