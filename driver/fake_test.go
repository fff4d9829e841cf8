//go:build cgo && linux && (amd64 || arm64)

package driver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// build compiles a file of testdata to the shared library at dir/name, and
// returns its path.
func build(t testing.TB, source, dir, name string, flags ...string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	args := append([]string{"-shared", "-fPIC", "-o", path, filepath.Join("testdata", source)}, flags...)
	if out, err := exec.CommandContext(t.Context(), "cc", append(args, "-ldl")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func fakeCUDA(t testing.TB, flags ...string) CUDA {
	t.Helper()
	dir := t.TempDir()
	build(t, "cuda.c", dir, "libcuda.so.1", flags...)
	c, err := LoadCUDA([]string{dir})
	ok(t, err)
	return c
}

func fakeFFT(t *testing.T, c CUDA, name string, flags ...string) FFT {
	t.Helper()
	dir := t.TempDir()
	build(t, "cufft.c", dir, name, flags...)
	f, err := LoadFFT(c, []string{dir})
	ok(t, err)
	return f
}

func fakeNVRTC(t *testing.T) NVRTC {
	t.Helper()
	dir := t.TempDir()
	build(t, "nvrtc.c", dir, "libnvrtc.so.13", "-DCUDA=13")
	n, err := LoadNVRTC([]string{dir}, 0)
	ok(t, err)
	return n
}

// inFreshProcess runs the calling test again in a process of its own, with
// env added. It returns true there, and false once that process has passed.
func inFreshProcess(t *testing.T, env ...string) bool {
	t.Helper()
	const marker = "GPUDSP_DRIVER_TEST"
	if os.Getenv(marker) == t.Name() {
		return true
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), marker+"="+t.Name()), env...)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}
