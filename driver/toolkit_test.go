//go:build cgo && linux && (amd64 || arm64)

package driver

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// eachToolkit runs test on NVIDIA's own libraries, in a process of its own.
func eachToolkit(t *testing.T, test func(t *testing.T, dirs []string)) {
	for _, variable := range []string{"CUDA_PATH", "CUDA12_PATH"} {
		t.Run(variable, func(t *testing.T) {
			if os.Getenv(variable) == "" {
				t.Skip(variable + " is not set")
			}
			if inFreshProcess(t, "LD_LIBRARY_PATH=") {
				test(t, []string{os.Getenv(variable)})
			}
		})
	}
}

func compile(n NVRTC, source string) (ptx string, err error) {
	var prog NvrtcProgram
	if err := n.CreateProgram(&prog, source, "k.cu", 1, []string{"#define TWO 2"}, []string{"two.h"}); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, n.DestroyProgram(&prog)) }()
	if err := n.CompileProgram(prog, 2, []string{"-arch=compute_80", "-DNAME=twice"}); err != nil {
		return "", err
	}
	var size uint64
	if err := n.GetPTXSize(prog, &size); err != nil {
		return "", err
	}
	text := make([]byte, size)
	err = n.GetPTX(prog, &text[0])
	return GoString(&text[0]), err
}

func TestToolkitCompilesAndKeepsSignals(t *testing.T) {
	const source = "#include <two.h>\nextern \"C\" __global__ void NAME(float *x) { *x *= TWO; }"
	eachToolkit(t, func(t *testing.T, dirs []string) {
		t.Helper()
		fake := fakeNVRTC(t)
		signals := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ}
		caught := make(chan os.Signal, 1)
		before := map[syscall.Signal]uint64{}
		for _, sig := range signals {
			signal.Notify(caught, sig)
			before[sig] = handlerFlags(t, fake, sig)
		}

		n, err := LoadNVRTC(dirs, 0)
		ok(t, err)
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				if ptx, err := compile(n, source); err != nil || !strings.Contains(ptx, ".entry twice") {
					t.Errorf("got %q, %v", ptx, err)
				}
			})
		}
		wg.Wait()
		if _, err := compile(n, "not CUDA"); !errors.Is(err, NVRTC_ERROR_COMPILATION) {
			t.Errorf("got %v, want a compilation error", err)
		}

		for _, sig := range signals {
			if got := handlerFlags(t, fake, sig); got != before[sig] {
				t.Fatalf("%v: the handler has flags %#x, want %#x", sig, got, before[sig])
			}
			ok(t, syscall.Kill(os.Getpid(), sig))
			<-caught
		}
	})
}

func TestToolkitHasEverySymbol(t *testing.T) {
	eachToolkit(t, func(t *testing.T, dirs []string) {
		t.Helper()
		f, err := LoadFFT(CUDA{}, dirs)
		ok(t, err)
		n, err := LoadNVRTC(dirs, 0)
		ok(t, err)
		for _, lib := range []*library{f.lib, n.lib} {
			if id := slices.Index(lib.addrs, 0); id >= 0 {
				t.Error(lib.missing(&lib.api.functions[id]))
			}
		}
		var major int32
		ok(t, f.GetProperty(MAJOR_VERSION, &major))
		if want := int32(f.lib.file.major - 1); major != want {
			t.Errorf("%s is cuFFT %d, want %d", f.Path(), major, want)
		}
	})
}

// A toolkit's stub has the symbols of the driver of its release.
func TestDriverHasEverySymbolThatIsOldEnough(t *testing.T) {
	eachToolkit(t, func(t *testing.T, dirs []string) {
		t.Helper()
		stubs, _ := filepath.Glob(filepath.Join(dirs[0], "targets/*/lib/stubs/libcuda.so"))
		if len(stubs) == 0 {
			t.Fatalf("%s has no stub of the driver: install cuda-driver-dev", dirs[0])
		}
		lib, err := cudaAPI.open(cudaAPI.files[0], stubs[0])
		ok(t, err)
		n, err := LoadNVRTC(dirs, 0)
		ok(t, err)
		var major, minor int32
		ok(t, n.Version(&major, &minor))
		for id, fn := range cuFunctions {
			if id == int(cuGreenCtxGetId) { // NVIDIA dates it to 12.9, which lacks it
				continue
			}
			if got, want := lib.addrs[id] != 0, fn.since <= int(1000*major+10*minor); got != want {
				t.Errorf("%s, of CUDA %s: found in %d.%d is %t", fn.symbol, versionText(fn.since), major, minor, got)
			}
		}
	})
}
