//go:build gpu

package gorgonia_test

import (
	_ "embed"
	"math"
	"testing"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

//go:embed testdata/axpy.ptx
var axpyPTX string

// A fixture is a GPU that both libraries have open.
type fixture struct {
	testing.TB
	dev    *gpudsp.Device
	stream *gpudsp.Stream
	ctx    cu.Context
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{TB: t}
	var err error
	f.dev, err = gpudsp.Open("cuda")
	f.check(err)
	f.later(f.dev.Close)
	f.stream, err = f.dev.NewStream()
	f.check(err)
	f.ctx, err = gorgonia.NewContext(f.dev)
	f.check(err)
	f.later(f.ctx.Close)
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// later calls release at the end of the test.
func (f *fixture) later(release func() error) {
	f.Cleanup(func() {
		if err := release(); err != nil {
			f.Error(err)
		}
	})
}

// alloc returns gorgonia's memory, which the caller frees.
func (f *fixture) alloc(size int) cu.DevicePtr {
	f.Helper()
	ptr, err := f.ctx.MemAlloc(int64(size))
	f.check(err)
	return ptr
}

func (f *fixture) free(ptr cu.DevicePtr) error {
	return f.ctx.Do(func() error { return cu.MemFree(ptr) })
}

// allocated asks the driver whether ptr is in an allocation.
func (f *fixture) allocated(ptr cu.DevicePtr) bool {
	return f.ctx.Do(func() error {
		_, _, err := ptr.AddressRange()
		return err
	}) == nil
}

// upload has gorgonia copy src to new memory, which lasts as long as the test.
func upload[T gpudsp.Element](f *fixture, src []T) cu.DevicePtr {
	f.Helper()
	ptr := f.alloc(len(src) * int(unsafe.Sizeof(src[0])))
	f.later(func() error { return f.free(ptr) })
	f.check(f.ctx.Do(func() error { return toDevice(ptr, src) }))
	return ptr
}

func toDevice[T gpudsp.Element](dst cu.DevicePtr, src []T) error {
	return cu.MemcpyHtoD(dst, unsafe.Pointer(&src[0]), int64(len(src))*int64(unsafe.Sizeof(src[0])))
}

func toHost[T gpudsp.Element](dst []T, src cu.DevicePtr) error {
	return cu.MemcpyDtoH(unsafe.Pointer(&dst[0]), src, int64(len(dst))*int64(unsafe.Sizeof(dst[0])))
}

// ownStream returns a stream of gorgonia's that the default one does not wait for.
func (f *fixture) ownStream() cu.Stream {
	f.Helper()
	stream, err := f.ctx.MakeStream(cu.NonBlocking)
	f.check(err)
	f.later(func() error { return f.ctx.Do(stream.Destroy) })
	return stream
}

// axpy is the kernel that computes y[i] += a*x[i].
type axpy struct{ fn cu.Function }

func (f *fixture) axpy() (k axpy) {
	f.Helper()
	var module cu.Module
	f.check(f.ctx.Do(func() (err error) {
		if module, err = cu.LoadData(axpyPTX); err == nil {
			k.fn, err = module.Function("axpy")
		}
		return err
	}))
	f.later(func() error { return f.ctx.Do(module.Unload) })
	return k
}

func (k axpy) launch(stream cu.Stream, y, x cu.DevicePtr, a float32, n int) error {
	const threads = 256
	// Launch reads eight bytes of every argument.
	wideA, wideN := uint64(math.Float32bits(a)), uint64(n)
	args := []unsafe.Pointer{unsafe.Pointer(&y), unsafe.Pointer(&x), unsafe.Pointer(&wideA), unsafe.Pointer(&wideN)}
	return k.fn.Launch((n+threads-1)/threads, 1, 1, threads, 1, 1, 0, stream, args)
}
