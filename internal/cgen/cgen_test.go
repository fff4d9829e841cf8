package cgen

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func toySpec(t *testing.T) spec {
	t.Helper()
	needCompiler(t)
	return spec{
		includes: []string{"toy.h"}, versionMacro: "TOY_VERSION", version: 13000,
		macros: regexp.MustCompile(`^TOY_`), omit: regexp.MustCompile(`^toyGraphics`),
		libraries: []library{{
			goType: "Toy", receiver: "t", prefix: "toy", headers: []string{"toy.h"},
			result: "toyResult", resultPrefixes: []string{"TOY_ERROR_", "TOY_"},
			deviceTypes: []string{"toySample"}, deviceParams: []string{"work"},
			keepsStrings:   regexp.MustCompile(`Remember`),
			changesSignals: regexp.MustCompile(`Init`),
		}},
	}
}

func needCompiler(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux and a C compiler")
	}
}

// headersOf returns the headers of the toolkit that a variable names, or skips the test.
func headersOf(t *testing.T, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set")
	}
	needCompiler(t)
	include, err := FindHeaders(os.Getenv(variable))
	if err != nil {
		t.Fatal(err)
	}
	return include
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestGeneratedDeclarations(t *testing.T) {
	files, err := generate(toySpec(t), "testdata")
	if err != nil {
		t.Fatal(err)
	}
	var all string
	for name, text := range files {
		if !strings.HasPrefix(name, "z") || !bytes.HasPrefix(text, []byte(banner)) {
			t.Errorf("%s is not marked as generated", name)
		}
		all += strings.Join(strings.Fields(string(text)), " ") + " "
	}
	for _, want := range []string{
		"type CUdeviceptr uint64",
		"type ToyStream uintptr",
		"type ToyHook uintptr",
		"type ToySort = ToyKind",
		"type ToyBits uint32",
		"type ToyPlace struct { Type ToyKind Weight float32 }",
		"Tag byte Place ToyPlace ToyProps_anon Inner ToyProps_inner Narrow ToyProps_narrow Data unsafe.Pointer",
		"func (u *ToyProps_anon) Small() *[5]uint16",
		"C aligns it to 64 bytes",

		"TOY_KIND_B ToyKind = 5",
		"TOY_BIT_HIGH = 2147483648",
		"TOY_FLAG = 8",
		"TOY_MINUS = -1",
		"TOY_DEFAULT_STREAM ToyStream = 2",
		"TOY_FAVOURITE = TOY_KIND_B",
		`case TOY_ERROR_INVALID_PTX: return "invalid PTX"`,

		"Init() error",
		"Alloc(out *CUdeviceptr, size uint64) error",
		"Sync_v2(stream ToyStream, arg1 int32) error",
		"Name(name string, list []string, out **byte, buffer *byte) error",
		"Run(data CUdeviceptr, work CUdeviceptr, host unsafe.Pointer, count int64) error",
		"Move(place ToyPlace, props *ToyProps, type_ float32, len_ float64, t_ byte) error",
		"keptString(name)",

		`{name: "toyInit", symbol: "toyInit", changesSignals: true}`,
		`{name: "toyAlloc", symbol: "toyAlloc_v2", since: 3020}`,
		`{name: "toySync", symbol: "toySync", since: 4000}`,
		`{name: "toySync_v2", symbol: "toySync_v2", since: 13000}`,
		`{name: "toyStart", symbol: "toyStartWithFlags"}`,
		`{name: "toyStartWithFlags", symbol: "toyStartWithFlags"}`,

		"#cgo noescape call_pl #cgo nocallback call_pl",
		"static int64_t callback_ll(",
		"struct s0 { uint32_t m0; float m1; }",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("the output lacks %s", want)
		}
	}
	for _, unwanted := range []string{
		"toyOld", "toyGraphicsMap", "toyDescribe", "Place_v1", "CUdeviceptr_v2", "Alloc_v2(", "PFN_",
		"TOY_END", "TOY_NAME", "TOY_EMPTY", "nocallback callback_", "one of everything", "testdata",
	} {
		if strings.Contains(all, unwanted) {
			t.Errorf("the output has %s", unwanted)
		}
	}
	if n := strings.Count(all, "static int64_t call_li("); n != 1 {
		t.Errorf("three functions of one shape have %d trampolines, want 1", n)
	}
}

func TestRefusedHeaders(t *testing.T) {
	const prelude = "#define TOY_VERSION 13000\ntypedef enum { TOY_SUCCESS } toyResult;\n"
	for _, tc := range []struct{ name, header, want string }{
		{"other version", "#define TOY_VERSION 12090\n", "from CUDA 12.9, and the bindings are pinned to CUDA 13.0"},
		{"no version", "typedef int x;\n", "do not define TOY_VERSION"},
		{"no result type", "#define TOY_VERSION 13000\n", "do not declare toyResult"},
		{"syntax", prelude + "int (;\n", "parsing"},
		{"bit-field", prelude + "typedef struct { int a : 3; } toyS;\n", "field a is a bit-field"},
		{"packed", prelude + "typedef struct __attribute__((packed)) { char a; int b; } toyS;\n", "not where Go would put it"},
		{"padded", prelude + "typedef struct { _Alignas(32) long a; } toyS;\n", "size in Go would not be 32 bytes"},
		{"variadic", prelude + "toyResult toyF(int n, ...);\n", "toyF: it is variadic"},
		{"union by value", prelude + "typedef union { int a; } toyU;\ntoyResult toyF(toyU u);\n", "union cannot be passed"},
		{"long double", prelude + "toyResult toyF(long double x);\n", "no Go type"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(t, filepath.Join(dir, "toy.h"), tc.header)
			if _, err := generate(toySpec(t), dir); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want an error with %q", err, tc.want)
			}
		})
	}
}

func TestFindHeaders(t *testing.T) {
	for _, layout := range []string{"include", "targets/sbsa-linux/include"} {
		root := t.TempDir()
		want := filepath.Join(root, layout)
		for _, name := range []string{"cuda.h", "cudaTypedefs.h", "cufftXt.h", "nvrtc.h", "crt/host_config.h"} {
			if _, err := FindHeaders(root); err == nil || !strings.Contains(err.Error(), name) ||
				!strings.Contains(err.Error(), "libcufft-dev") {
				t.Errorf("%s without %s: got %v, want its name and what to install", layout, name, err)
			}
			writeFile(t, filepath.Join(want, name), "")
		}
		if got, err := FindHeaders(root); got != want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	if _, err := FindHeaders(""); err == nil || !strings.Contains(err.Error(), "cuda-version=13.0") {
		t.Errorf("without CUDA_PATH: got %v, want what to install", err)
	}
}

func TestCommittedFilesAreCurrent(t *testing.T) {
	out := t.TempDir()
	if err := Generate(headersOf(t, "CUDA_PATH"), out); err != nil {
		t.Fatal(err)
	}
	fresh, _ := filepath.Glob(filepath.Join(out, "*"))
	committed, _ := filepath.Glob("../../driver/z*")
	if len(fresh) != len(committed) {
		t.Fatalf("generated %d files, and driver has %d", len(fresh), len(committed))
	}
	for i := range fresh {
		if !bytes.Equal(readFile(t, fresh[i]), readFile(t, committed[i])) {
			t.Errorf("%s is out of date: run go generate ./driver", committed[i])
		}
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
