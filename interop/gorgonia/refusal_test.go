//go:build gpu

package gorgonia_test

import (
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

// foreign returns memory in a context that is not the primary one.
func (f *fixture) foreign() cu.DevicePtr {
	f.Helper()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ctx, err := cu.Device(0).MakeContext(cu.SchedAuto)
	f.check(err)
	f.later(ctx.Destroy)
	ptr, allocErr := cu.MemAlloc(blockSize)
	_, popErr := cu.PopCurrentCtx()
	f.check(errors.Join(allocErr, popErr))
	return ptr
}

func (f *fixture) cpuStream() *gpudsp.Stream {
	cpu := must(gpudsp.Open("cpu"))
	f.later(cpu.Close)
	return must(cpu.NewStream())
}

func TestWrapAndAdoptRefuse(t *testing.T) {
	f := newFixture(t)
	ptr, host := f.alloc(blockSize), make([]float32, blockSize)
	for _, tc := range []struct {
		name   string
		stream *gpudsp.Stream
		ptr    cu.DevicePtr
		n      int
		want   error
	}{
		{"too long", f.stream, ptr, blockSize/4 + 1, gpudsp.ErrLength},
		{"empty", f.stream, ptr, 0, gpudsp.ErrLength},
		{"misaligned", f.stream, ptr + 2, 1, gpudsp.ErrInvalid},
		{"null", f.stream, 0, 1, gpudsp.ErrInvalid},
		{"host address", f.stream, cu.DevicePtr(uintptr(unsafe.Pointer(&host[0]))), 1, gpudsp.ErrInvalid},
		{"another context", f.stream, f.foreign(), 1, gpudsp.ErrWrongDevice},
		{"nil stream", nil, ptr, 1, gpudsp.ErrInvalid},
		{"CPU", f.cpuStream(), ptr, 1, errors.ErrUnsupported},
	} {
		if _, err := gorgonia.Wrap[float32](tc.stream, tc.ptr, tc.n); !errors.Is(err, tc.want) {
			t.Errorf("Wrap, %s: got %v, want %v", tc.name, err, tc.want)
		}
		if _, err := gorgonia.Adopt[float32](tc.stream, tc.ptr, tc.n); !errors.Is(err, tc.want) {
			t.Errorf("Adopt, %s: got %v, want %v", tc.name, err, tc.want)
		}
	}
	runtime.KeepAlive(host)
	if _, err := gorgonia.Adopt[float32](f.stream, ptr+256, 1); !errors.Is(err, gpudsp.ErrInvalid) {
		t.Errorf("Adopt, inside an allocation: got %v, want ErrInvalid", err)
	}
	f.check(f.free(ptr)) // no refusal took it
}

func TestLendAndQueueRefuse(t *testing.T) {
	f := newFixture(t)
	closed := must(gpudsp.Alloc[float32](f.stream, 1))
	f.check(closed.Close())
	never := func(cu.Stream, []cu.DevicePtr) error { return errors.New("the function ran") }
	for _, tc := range []struct {
		name   string
		stream *gpudsp.Stream
		fn     gorgonia.Work
		uses   []gpudsp.Use
		want   error
	}{
		{"nil function", f.stream, nil, nil, gpudsp.ErrInvalid},
		{"nil stream", nil, never, nil, gpudsp.ErrInvalid},
		{"closed slice", f.stream, never, []gpudsp.Use{closed.View().Use()}, gpudsp.ErrClosed},
		{"CPU", f.cpuStream(), never, nil, errors.ErrUnsupported},
	} {
		if err := gorgonia.Lend(tc.stream, tc.fn, tc.uses...); !errors.Is(err, tc.want) {
			t.Errorf("Lend, %s: got %v, want %v", tc.name, err, tc.want)
		}
		if err := gorgonia.Queue(tc.stream, tc.fn, tc.uses...); !errors.Is(err, tc.want) {
			t.Errorf("Queue, %s: got %v, want %v", tc.name, err, tc.want)
		}
	}
}

func TestNewContextRefuses(t *testing.T) {
	f := newFixture(t)
	f.check(f.dev.Close())
	for dev, want := range map[*gpudsp.Device]error{
		nil:                    gpudsp.ErrInvalid,
		f.dev:                  gpudsp.ErrClosed,
		f.cpuStream().Device(): errors.ErrUnsupported,
	} {
		if _, err := gorgonia.NewContext(dev); !errors.Is(err, want) {
			t.Errorf("%v: got %v, want %v", dev, err, want)
		}
	}
}
