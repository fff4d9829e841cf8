//go:build gpu

package gpudsp_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// While one goroutine waits in a download behind long work, another closes that
// stream's buffers and uses a second stream. The work must still be running then.
func TestNothingBlocksBehindABusyStream(t *testing.T) {
	Alone(t)
	if testing.Short() {
		t.Skip("the sanitizer runs work at once")
	}
	Each(t, func(e Env) {
		other := e.NewStream()
		one, both := Must(gpudsp.Upload(e.Stream, ramp(1<<20))), Must(gpudsp.Upload(other, ramp(4)))
		read := Keep(e, Must(gpudsp.Upload(e.Stream, ramp(1<<20))))
		own := Keep(e, Must(gpudsp.AllocPinned[int32](e.Device, 4)))
		Busy(e, e.Stream)
		Check(e, errors.Join(gpudsp.Clear(e.Stream, one.MutView()), gpudsp.Copy(e.Stream, Must(one.MutView().Slice(0, 4)), both.View())))
		var wg sync.WaitGroup
		wg.Go(func() { holds(e, e.Stream, read.View(), ramp(1<<20)) })
		time.Sleep(5 * time.Millisecond)

		Check(e, errors.Join(gpudsp.Copy(other, own.MutView(), both.View()), one.Close(), both.Close()))
		ctx, cancel := context.WithTimeout(e.Context(), time.Millisecond)
		defer cancel()
		Refused(e, e.Stream.Wait(ctx), context.DeadlineExceeded)
		wg.Wait()
	})
}

// Each mark lies beside a place where a driver's count of 32 bits would wrap.
func TestClearAndCopyPast4GiB(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		size := 1<<32 + 1<<30 + 5
		if testing.Short() || e.Device.Info().TotalMemory < 48<<30 {
			e.Skip("takes 10 GiB, in two buffers")
		}
		marks := []int{0, 1, 1<<30 + 1, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1<<32 + 1}
		if e.OnVulkan() { // where a buffer is seldom allowed 4 GiB
			size, marks = 1<<32-1<<24+5, marks[:5]
		}
		marks = append(marks, size-2, size-1)
		from, to := Alloc[uint8](e, size), Alloc[uint8](e, size)
		Check(e, e.Stream.Sync())
		for i, at := range marks {
			Check(e, gpudsp.CopyToDevice(e.Stream, Part(from, at, at+1), []uint8{uint8(i + 1)}))
		}
		Check(e, errors.Join(gpudsp.Copy(e.Stream, to, from.View()), e.Stream.Sync()))
		Check(e, errors.Join(gpudsp.Clear(e.Stream, Part(from, 1, size-1)), e.Stream.Sync()))
		for i, at := range marks {
			want := uint8(0)
			if at == 0 || at == size-1 {
				want = uint8(i + 1)
			}
			if copied, left := Download(e, Part(to, at, at+1))[0], Download(e, Part(from, at, at+1))[0]; copied != uint8(i+1) || left != want {
				e.Errorf("byte %d is %d in the copy and %d after the clear", at, copied, left)
			}
		}
	})
}
