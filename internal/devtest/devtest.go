// Package devtest runs the conformance tests on each device that the build has:
// the CPU, a stand-in for NVIDIA's driver, OpenCL and Vulkan by default. Under the build tag
// gpu that is one real GPU, which $GPUDSP_TEST_DEVICE may name. It also holds the reference
// answers that those tests share.
package devtest

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/driver"
)

// An Env is a test with a device and a stream, which are closed when it ends.
type Env struct {
	*testing.T
	Kind    string // what gpudsp.Open takes for another handle to Device
	Device  *gpudsp.Device
	Stream  *gpudsp.Stream
	StandIn *StandIn // nil unless Device is one
}

// kinds is a set of kinds of device.
type kinds int

const (
	cpuKind kinds = 1 << iota
	cudaKind
	openCLKind
	vulkanKind
	importedKinds = openCLKind | vulkanKind
)

func kindOf(name string) kinds {
	kind, _, _ := strings.Cut(name, ":")
	return map[string]kinds{"cpu": cpuKind, "cuda": cudaKind, "opencl": openCLKind, "vulkan": vulkanKind}[kind]
}

// OnCUDA reports whether the device is a CUDA GPU or the stand-in.
func (e Env) OnCUDA() bool { return kindOf(e.Kind) == cudaKind }

// OnOpenCL reports whether the device is OpenCL's.
func (e Env) OnOpenCL() bool { return kindOf(e.Kind) == openCLKind }

// OnVulkan reports whether the device is Vulkan's.
func (e Env) OnVulkan() bool { return kindOf(e.Kind) == vulkanKind }

// Imported reports whether the device is one that an import adds. Those have no FFT library.
func (e Env) Imported() bool { return kindOf(e.Kind)&importedKinds != 0 }

// Each runs a test on every device.
func Each(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, cpuKind|cudaKind|importedKinds, test)
}

// Computing runs a test on every device that computes, which leaves out the stand-in.
func Computing(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, cpuKind|importedKinds, test)
}

// ComputingNatively is [Computing] for tests that would take software GPUs too long. They take them only under -every-case.
func ComputingNatively(t *testing.T, test func(Env)) {
	t.Helper()
	if OnGPU || *everyCase {
		Computing(t, test)
	} else {
		ComputingBuiltIn(t, test)
	}
}

// ComputingBuiltIn is [EachBuiltIn] without the stand-in.
func ComputingBuiltIn(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, cpuKind, test)
}

// EachBuiltIn runs a test on every device that needs no import. Those have an FFT library,
// Borrow and cuda.Op.
func EachBuiltIn(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, cpuKind|cudaKind, test)
}

// Generating runs a test on every device that runs generated kernels.
func Generating(t *testing.T, test func(Env)) {
	t.Helper()
	if OnGPU {
		each(t, cudaKind|importedKinds, test)
	} else {
		each(t, importedKinds, test)
	}
}

// Queuing runs a test on every device that works while the caller goes on, which leaves out the CPU.
func Queuing(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, cudaKind|importedKinds, test)
}

// CUDA runs a test on the GPU, or in its place on the stand-in.
func CUDA(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, cudaKind, test)
}

// OpenCL runs a test on the best OpenCL device.
func OpenCL(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, openCLKind, test)
}

// Vulkan runs a test on the best Vulkan device.
func Vulkan(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, vulkanKind, test)
}

// Imports runs a test on [OpenCL] and on [Vulkan].
func Imports(t *testing.T, test func(Env)) {
	t.Helper()
	each(t, importedKinds, test)
}

// Open opens a device with one stream, for the rest of a test or benchmark.
func Open(tb testing.TB, name string) (*gpudsp.Device, *gpudsp.Stream) {
	tb.Helper()
	d, err := gpudsp.Open(name)
	Check(tb, err)
	Keep(tb, d)
	s, err := d.NewStream()
	Check(tb, err)
	return d, s
}

func newEnv(t *testing.T, name string, standIn *StandIn) Env {
	t.Helper()
	d, s := Open(t, name)
	return Env{T: t, Kind: name, Device: d, Stream: s, StandIn: standIn}
}

// run ends only this test at a panic from [Must], so that one run shows every failure.
func (e Env) run(test func(Env)) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			e.Errorf("%s\n%s", p, debug.Stack())
		default:
			panic(p)
		}
	}()
	test(e)
}

// A failure is an error with its stack, as text.
type failure string

// NewStream returns another stream of the device.
func (e Env) NewStream() *gpudsp.Stream { return Must(e.Device.NewStream()) }

// Size returns the amount of work that suits the device: full on a real GPU, and
// quick elsewhere or under -short, which is how the sanitizer runs.
func Size(quick, full int) int {
	if OnGPU && !testing.Short() {
		return full
	}
	return quick
}

var everyCase = flag.Bool("every-case", false, "have software GPUs take all the cases that other devices do")

// Thinned returns a function that says whether to skip the next of a test's cases. A software GPU is slow to
// compile and run them, so OpenCL's and Vulkan's each take a different one in every few. Other devices take all.
func Thinned(e Env, few int) (skip func() bool) {
	number := map[bool]int{true: few - 1}[e.OnVulkan()]
	return func() bool {
		number++
		return e.Imported() && !OnGPU && !*everyCase && number%few != 1
	}
}

// Must returns v, or panics with err and its stack.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(failure(fmt.Sprintf("%+v", err)))
	}
	return v
}

// Err returns err alone.
func Err[T any](_ T, err error) error { return err }

// Check ends the test if err is not nil.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("%+v", err)
	}
}

// Keep closes c when the test ends.
func Keep[C io.Closer](tb testing.TB, c C) C {
	tb.Helper()
	tb.Cleanup(func() {
		if err := c.Close(); err != nil {
			tb.Errorf("close: %+v", err)
		}
	})
	return c
}

// Refused fails the test unless err matches kind, if that is not nil, and
// contains each of the texts.
func Refused(tb testing.TB, err, kind error, texts ...string) {
	tb.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		tb.Errorf("got error %v, want one that matches %v", err, kind)
		return
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			tb.Errorf("error %q does not contain %q", err, text)
		}
	}
}

// Alone skips a test while tools/gputest has other processes on the GPU, and that then runs it by itself. It is for
// tests that fill the GPU's memory or measure it, and for those that wait so often that each turn of another process counts.
func Alone(tb testing.TB) {
	tb.Helper()
	if os.Getenv("GPUDSP_TEST_SHARED") != "" {
		tb.Skipf("%s needs the GPU to itself", tb.Name())
	}
}

const childVariable = "GPUDSP_TEST_CHILD"

func isChild(t *testing.T) bool { return os.Getenv(childVariable) == t.Name() }

// InChild runs the calling test again in a process of its own, and reports
// whether this is that process. It is for tests that kill the GPU's context or
// need the only handle to it.
func InChild(t *testing.T) bool {
	t.Helper()
	if isChild(t) {
		return true
	}
	child := exec.CommandContext(t.Context(), Must(os.Executable()), "-test.v", "-test.timeout=2m", "-test.run=^"+t.Name()+"$")
	// glibc would reserve 64 MiB of addresses for each thread, at times that upset a test of a limit.
	child.Env = append(os.Environ(), childVariable+"="+t.Name(), "MALLOC_ARENA_MAX=1")
	output, err := child.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Fatalf("child process: %v\n%s", err, output)
	}
	t.Logf("child process:\n%s", output)
	return false
}

// Eventually reports whether done becomes true within some seconds.
func Eventually(done func() bool) bool {
	for deadline := time.Now().Add(10 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Allocs is testing.AllocsPerRun. That also counts what other goroutines allocate, such as the
// cleanups of earlier tests, so this takes the least of a few tries.
func Allocs(runs int, f func()) float64 {
	least := testing.AllocsPerRun(runs, f)
	for try := 0; try < 3 && least > 0 && !Race; try++ {
		runtime.GC()
		least = min(least, testing.AllocsPerRun(runs, f))
	}
	return least
}

// Collected is Eventually, with garbage collections in between.
func Collected(done func() bool) bool {
	return Eventually(func() bool {
		runtime.GC()
		return done()
	})
}

// Busy queues about 200 ms of work on a real GPU, and some ms in software, so that what follows
// on s is still waiting while the test goes on. The stand-in puts work off by itself.
func Busy(tb testing.TB, s *gpudsp.Stream) {
	tb.Helper()
	size := Size(1<<20, 1<<30)
	if !OnGPU {
		if kindOf(s.Device().Info().Name)&importedKinds == 0 {
			return
		}
		size = 16 << 20
	}
	b := Must(gpudsp.Alloc[uint8](s, size))
	for range Size(4, 500) {
		Check(tb, gpudsp.Clear(s, b.MutView()))
	}
	Check(tb, b.Close())
}

// SkipOutsideCI skips a test for want of something that CI installs.
func SkipOutsideCI(tb testing.TB, format string, args ...any) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("%s; with $CI set, that is a failure", fmt.Sprintf(format, args...))
	}
	tb.Skipf(format, args...)
}

// Toolkit returns the CUDA toolkit that a variable names, or skips the test.
func Toolkit(tb testing.TB, variable string) string {
	tb.Helper()
	dir := os.Getenv(variable)
	if !canLoad {
		tb.Skip("needs cgo on Linux")
	} else if dir == "" {
		SkipOutsideCI(tb, "needs $%s to name a toolkit with NVRTC", variable)
	}
	return dir
}

// NeedNVRTC skips a test on the stand-in if there is no real compiler to go with it.
func NeedNVRTC(tb testing.TB) {
	tb.Helper()
	if !OnGPU {
		Toolkit(tb, "CUDA_PATH")
	}
}

// Main runs a package's tests, and returns the exit status. They get a kernel cache
// of their own unless $GPUDSP_CACHE names one. Vulkan is validated, except on a real GPU.
func Main(m *testing.M) int {
	dir := Must(os.MkdirTemp("", "gpudsp-test"))
	defer os.RemoveAll(dir)
	if os.Getenv("GPUDSP_CACHE") == "" {
		Must(0, os.Setenv("GPUDSP_CACHE", filepath.Join(dir, "kernels")))
	}
	if !OnGPU {
		validate(dir)
	}
	return m.Run()
}

// RawDriver returns the driver that devices use, with no context of its own, as
// another library would have it.
func RawDriver() driver.CUDA {
	return Must(driver.LoadCUDA(filepath.SplitList(os.Getenv("GPUDSP_CUDA_DRIVER"))))
}

// CallUnset calls each method of zero, a pointer to a zero value, and of the nil
// pointer of its type. Close must succeed, and any other call that can fail must give
// ErrInvalid.
func CallUnset(tb testing.TB, zero any) {
	tb.Helper()
	for _, v := range []reflect.Value{reflect.ValueOf(zero), reflect.Zero(reflect.TypeOf(zero))} {
		for method, call := range v.Methods() {
			var args []reflect.Value
			for in := range call.Type().Ins() {
				args = append(args, reflect.Zero(in))
			}
			if call.Type().IsVariadic() {
				args = args[:len(args)-1]
			}
			for _, result := range call.Call(args) {
				if result.Type() != reflect.TypeFor[error]() {
					continue
				}
				err, _ := result.Interface().(error)
				if closes := method.Name == "Close"; closes && err != nil || !closes && !errors.Is(err, gpudsp.ErrInvalid) {
					tb.Errorf("%T.%s: got %v", zero, method.Name, err)
				}
			}
		}
	}
}
