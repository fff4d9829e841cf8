package gpudsp_test

import (
	"io"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/driver"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestBorrowedWorkJoinsTheOrder(t *testing.T) {
	Each(t, func(e Env) {
		src := Must(gpudsp.Upload(e.Stream, ramp(8)))
		dst := Keep(e, Must(gpudsp.Alloc[int32](e.Stream, 4)))
		other := e.NewStream()
		Busy(e, other)
		Check(e, other.Borrow(func(l gpudsp.Lease) error {
			if l.Pointer(2) != 0 || l.Pointer(-1) != 0 || gpudsp.Borrowed[int32](l, 2) != nil || gpudsp.Borrowed[int64](l, 1) != nil {
				e.Error("the lease gives more than was asked for")
			}
			Check(e, src.Close())
			if l.Stream() == 0 {
				copy(gpudsp.Borrowed[int32](l, 0), gpudsp.Borrowed[int32](l, 1))
				return nil
			}
			return RawDriver().MemcpyAsync(driver.CUdeviceptr(l.Pointer(0)), driver.CUdeviceptr(l.Pointer(1)), 16, driver.CUstream(l.Stream()))
		}, dst.MutView().Use(), Must(src.View().Slice(3, 7)).Use()))
		holds(e, e.Stream, dst.View(), []int32{4, 5, 6, 7})
	})
}

func TestBorrowSurvivesItsFunction(t *testing.T) {
	Each(t, func(e Env) {
		b := Must(gpudsp.Upload(e.Stream, ramp(4)))
		use := b.MutView().Use()
		Refused(e, e.Stream.Borrow(func(gpudsp.Lease) error { return io.EOF }, use), io.EOF)
		panics(e, func() { _ = e.Stream.Borrow(func(gpudsp.Lease) error { panic("borrowed") }, use) })
		var kept gpudsp.Lease
		if allocs := testing.AllocsPerRun(10, func() {
			_ = e.Stream.Borrow(func(l gpudsp.Lease) error { kept = l; return nil }, use)
		}); allocs != 0 {
			e.Errorf("Borrow allocates %v times", allocs)
		}
		Check(e, e.Stream.Borrow(func(gpudsp.Lease) error {
			if kept.Pointer(0) != 0 || gpudsp.Borrowed[int32](kept, 0) != nil {
				e.Error("the lease outlives its function")
			}
			return nil
		}, use))
		holds(e, e.NewStream(), b.View(), ramp(4))
		Check(e, b.Close())
		Refused(e, e.Stream.Borrow(func(gpudsp.Lease) error { panic("called") }, use), gpudsp.ErrClosed)
	})
}
