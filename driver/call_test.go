//go:build cgo && linux && (amd64 || arm64)

package driver

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"
)

// received returns what the fake driver's last call recorded.
func received(t *testing.T, c CUDA) string {
	t.Helper()
	var text *byte
	ok(t, c.GetErrorString(0, &text))
	return GoString(text)
}

func TestArgumentsArriveIntact(t *testing.T) {
	c := fakeCUDA(t)
	var handle CUipcMemHandle
	full := strings.Repeat("0123456789abcdef", 4)
	copy(handle.Reserved[:], full)
	host := CUmemLocation{Type: CU_MEM_LOCATION_TYPE_HOST, Id: -7}
	grid, block := [3]uint32{2, 3, 4}, [3]uint32{5, 6, 1 << 31}
	for want, call := range map[string]func() error{
		"ffffffff00000001 5 {2 -7} 6 8": func() error { return c.MemPrefetchAsync(0xffffffff00000001, 5, host, 6, 8) },
		full + " 9":                     func() error { return c.IpcOpenMemHandle(new(CUdeviceptr), handle, 9) },
		"a 2 65535 4 5 6":               func() error { return c.MemsetD2D16Async(10, 2, 0xffff, 4, 5, 6) },
		"3 <kernel>":                    func() error { return c.ModuleGetFunction(new(CUfunction), 3, "kernel and more"[:6]) },
		"4 <>":                          func() error { return c.ModuleGetFunction(new(CUfunction), 4, "") },
		"1 f00 data":                    func() error { return c.LaunchHostFunc(1, 0xf00, unsafe.Pointer(&[]byte("data\x00")[0])) },
		"1 2,3,4 5,6,2147483648 8 9 <abc> in 7": func() error {
			return c.With(7).LaunchPacked(1, grid, block, 8, 9, []byte("abcdef")[:3])
		},
		"1 2,3,4 5,6,2147483648 8 9 <> in 0": func() error { return c.LaunchPacked(1, grid, block, 8, 9, nil) },
	} {
		ok(t, call())
		if got := received(t, c); got != want {
			t.Errorf("the driver received %q, want %q", got, want)
		}
	}

	f := fakeFFT(t, c, "libcufft.so.12")
	n := []int64{3, 4}
	var work uint64
	ok(t, f.MakePlanMany64(-1, 2, &n[0], &n[0], -5, 6<<32, nil, 7, 8, CUFFT_C2C, 9<<32, &work))
	if work != 1<<33 {
		t.Errorf("work size %d, want 1<<33", work)
	}

	rtc := fakeNVRTC(t)
	ok(t, rtc.CreateProgram(new(NvrtcProgram), "source", "", 2, []string{"one", "two"}, []string{"1.h", "2.h"}))
	ok(t, rtc.CreateProgram(new(NvrtcProgram), "source", "", 0, nil, []string{}))
}

func TestResultMayBeAFieldBesideGoPointers(t *testing.T) {
	owner := &struct {
		other *int
		ptr   CUdeviceptr
	}{other: new(int)}
	escaped = owner
	ok(t, fakeCUDA(t).MemAlloc(&owner.ptr, 41))
	if owner.ptr != 42 {
		t.Errorf("got %d, want 42", owner.ptr)
	}
}

var escaped any

func TestSuccessAllocatesNothing(t *testing.T) {
	c := fakeCUDA(t).With(7)
	f := fakeFFT(t, c, "libcufft.so.12").With(7)
	rtc := fakeNVRTC(t)
	allocs := testing.AllocsPerRun(20, func() {
		var (
			ptr    CUdeviceptr
			fn     CUfunction
			prog   NvrtcProgram
			work   uint64
			params [24]byte
			n      = [2]int64{3, 4}
		)
		ok(t, c.MemAlloc(&ptr, 1))
		ok(t, c.MemPrefetchAsync(ptr, 1, CUmemLocation{}, 0, 0))
		ok(t, c.ModuleGetFunction(&fn, 1, "kernel"))
		ok(t, c.LaunchPacked(fn, [3]uint32{}, [3]uint32{}, 0, 0, params[:]))
		ok(t, f.MakePlanMany64(-1, 2, &n[0], &n[0], -5, 6<<32, nil, 7, 8, CUFFT_C2C, 9<<32, &work))
		ok(t, f.XtSetJITCallback(0, "load", nil, 0, CUFFT_CB_LD_COMPLEX, &ptr))
		ok(t, rtc.CreateProgram(&prog, "source", "", 2, []string{"one", "two"}, []string{"1.h", "2.h"}))
	})
	if allocs != 0 {
		t.Errorf("%v allocations, want 0", allocs)
	}
}

func TestContextIsCurrentForTheCallAlone(t *testing.T) {
	c := fakeCUDA(t)
	f := fakeFFT(t, c, "libcufft.so.12", "-DWITH_DRIVER", c.Path())
	var wg sync.WaitGroup
	for ctx := range CUcontext(16) {
		wg.Go(func() {
			for range 200 {
				var inCUDA, after CUcontext
				var inFFT uint64
				err := errors.Join(c.With(ctx).CtxGetCurrent(&inCUDA), f.With(ctx).GetSize(0, &inFFT), c.CtxGetCurrent(&after))
				if err != nil || inCUDA != ctx || inFFT != uint64(ctx) || after != 0 {
					t.Errorf("with context %d: saw %d and %d, then %d; error %v", ctx, inCUDA, inFFT, after, err)
					return
				}
				runtime.Gosched()
			}
		})
	}
	wg.Wait()
}

func TestContextFailures(t *testing.T) {
	const unpushable, unpoppable = 0xbad, 0xdead
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	c := fakeCUDA(t)
	f := fakeFFT(t, c, "libcufft.so.12")

	var ptr CUdeviceptr
	for _, err := range []error{c.With(unpushable).MemAlloc(&ptr, 1), f.With(unpushable).Destroy(0)} {
		mentions(t, err, "cuCtxPushCurrent failed: invalid context")
		if !errors.Is(err, CUDA_ERROR_INVALID_CONTEXT) {
			t.Errorf("%v does not match its code", err)
		}
	}
	if ptr != 0 {
		t.Error("the function was called after a failed push")
	}

	ok(t, c.With(unpoppable).MemAlloc(&ptr, 1))
	mentions(t, c.With(unpoppable).Init(2), "cuInit failed: out of memory")
	mentions(t, c.With(7).MemFree(0), "cuMemFree_v2")
	var left CUcontext
	ok(t, c.CtxGetCurrent(&left))
	if left != 0 {
		t.Errorf("failed calls left context %#x current", left)
	}

	mentions(t, fakeCUDA(t, "-DNO_POP").With(7).Init(0), "no symbol cuCtxPopCurrent_v2")
	mentions(t, fakeFFT(t, CUDA{}, "libcufft.so.12").With(7).Destroy(0), "cuCtxPushCurrent", "not loaded")
}

func TestCallErrors(t *testing.T) {
	c := fakeCUDA(t)
	f := fakeFFT(t, c, "libcufft.so.12")
	for _, tc := range []struct {
		err, code error
		text      string
	}{
		{c.MemAlloc(new(CUdeviceptr), 1<<50), CUDA_ERROR_OUT_OF_MEMORY, "cuMemAlloc failed: out of memory"},
		{c.Init(700), CUDA_ERROR_ILLEGAL_ADDRESS, "cuInit failed: illegal address"},
		{c.Init(12345), CUresult(12345), "cuInit failed: unknown return code 12345"},
		{c.StreamQuery(0), CUDA_ERROR_NOT_READY, "cuStreamQuery failed: not ready"},
		{f.Destroy(8), CUFFT_INVALID_SIZE, "cufftDestroy failed: invalid size"},
		{f.Destroy(-1), CufftResult(-1), "cufftDestroy failed: unknown return code -1"},
		{
			fakeNVRTC(t).CreateProgram(nil, "", "", 0, []string{""}, nil),
			NVRTC_ERROR_INVALID_INPUT, "nvrtcCreateProgram failed: invalid input",
		},
	} {
		var call *CallError
		if !errors.As(tc.err, &call) || !errors.Is(tc.err, tc.code) || tc.err.Error() != tc.text {
			t.Errorf("got %v, want a CallError %q", tc.err, tc.text)
		}
		hasStack := strings.Contains(fmt.Sprintf("%+v", tc.err), "TestCallErrors")
		if want := !errors.Is(tc.code, CUDA_ERROR_NOT_READY); hasStack != want {
			t.Errorf("%v: has a stack: %v, want %v", tc.err, hasStack, want)
		}
	}
}

func TestMissingSymbol(t *testing.T) {
	c := fakeCUDA(t)
	err := c.FuncGetParamInfo(0, 0, nil, nil)
	want := SymbolError{Func: "cuFuncGetParamInfo", Symbol: "cuFuncGetParamInfo", Library: c.Path(), DriverVersion: 12040}
	var got *SymbolError
	if !errors.As(err, &got) || *got != want || !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v, want %v", err, &want)
	}
	mentions(t, err, "CUDA 12.4")
	mentions(t, c.MemFree(0), "cuMemFree is unavailable", "no symbol cuMemFree_v2")
	ok(t, c.Init(0))
}

func TestSymbolsOfCUDA12(t *testing.T) {
	for version, want := range map[string]float32{"12040": 1.5, "13000": 2.5} {
		var ms float32
		ok(t, fakeCUDA(t, "-DVERSION="+version).EventElapsedTime(&ms, 0, 0))
		if ms != want {
			t.Errorf("driver %s: got %v, want %v", version, ms, want)
		}
	}

	for name, flag := range map[string]string{"libcufft.so.11": "-DCUDA=12", "libcufft.so.12": "-DCUDA=13"} {
		f := fakeFFT(t, CUDA{}, name, flag)
		ok(t, f.XtSetJITCallback(0, "load", nil, 0, CUFFT_CB_LD_COMPLEX, nil))
		ok(t, f.MakePlan1d(0, 1, CUFFT_C2C, 1, nil))
	}
	old := fakeFFT(t, CUDA{}, "libcufft.so.11", "-DCUDA=12", "-DNO_NAMED_CALLBACKS")
	mentions(t, old.XtSetJITCallback(0, "load", nil, 0, CUFFT_CB_LD_COMPLEX, nil), "no symbol __cufftXtSetJITCallback_12_7")
}

func BenchmarkCall(b *testing.B) {
	c := fakeCUDA(b, "-O2")
	for name, c := range map[string]CUDA{"plain": c, "context": c.With(7)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := c.Init(0); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
