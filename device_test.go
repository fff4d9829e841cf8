package gpudsp_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestOpenNames(t *testing.T) {
	for _, name := range []string{"gpu:0", "cuda:", "cuda:-1", "cuda:x", "cuda:0:1", "cpu:0", "cuda:99999999999999999999", " "} {
		Refused(t, Err(gpudsp.Open(name)), gpudsp.ErrInvalid, fmt.Sprintf("%q", name), "cuda:N")
	}
	t.Setenv("GPUDSP_DEVICE", " CPU\n")
	d, _ := Open(t, "")
	if !strings.HasPrefix(d.String(), "cpu") || d.FallbackReason() != nil {
		t.Errorf("opened %v, with fallback reason %v", d, d.FallbackReason())
	}
	t.Setenv("GPUDSP_DEVICE", "tpu")
	Refused(t, Err(gpudsp.Open("")), gpudsp.ErrInvalid, "GPUDSP_DEVICE", "tpu")
}

func TestDeviceIsListed(t *testing.T) {
	Each(t, func(e Env) {
		info := e.Device.Info()
		if !slices.Contains(Must(gpudsp.Devices()), info) || info.TotalMemory <= 0 || info.Processors <= 0 {
			e.Errorf("%+v is implausible, or not among %+v", info, Must(gpudsp.Devices()))
		}
		if !strings.HasPrefix(e.Device.String(), info.Name) || !strings.HasPrefix(info.Name, e.Kind) {
			e.Errorf("%q opened %v", e.Kind, e.Device)
		}
		if e.Stream.Device() != e.Device {
			e.Error("the stream names another device")
		}
	})
}

func TestAutoPrefersTheGPU(t *testing.T) {
	CUDA(t, func(e Env) {
		d, _ := Open(e, "auto")
		if d.Info() != e.Device.Info() || d.FallbackReason() != nil {
			e.Errorf("auto opened %v: %v", d, d.FallbackReason())
		}
		Refused(e, Err(gpudsp.Open("cuda:99")), gpudsp.ErrNoDevice, "cuda:99")
	})
}

func TestHandlesShareBuffersAndCloseIndependently(t *testing.T) {
	Each(t, func(e Env) {
		other, stream := Open(e, e.Kind)
		b := Keep(e, Must(gpudsp.Upload(stream, []int32{1, 2, 3})))
		Check(e, other.Close())
		Refused(e, stream.Sync(), gpudsp.ErrClosed)
		Refused(e, Err(other.NewStream()), gpudsp.ErrClosed)
		if got := Must(gpudsp.Download(e.Stream, b.View())); !slices.Equal(got, []int32{1, 2, 3}) {
			e.Errorf("got %v", got)
		}
	})
}

func TestMemoryFigures(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		const size = 64 << 20
		allocated := func() int64 { return Must(e.Device.Memory()).Allocated }
		if !Collected(func() bool { return allocated() == 0 }) {
			e.Fatalf("%d bytes are allocated at the start", allocated())
		}
		Check(e, e.Device.Trim())
		before := Must(e.Device.Memory())
		b := Must(gpudsp.Alloc[uint8](e.Stream, size))
		Check(e, e.Stream.Sync())
		during := Must(e.Device.Memory())
		if during.Allocated != size || during.Free > before.Free-size || during.Total < during.Free {
			e.Errorf("allocating %d bytes turned %+v into %+v", size, before, during)
		}
		Check(e, errors.Join(b.Close(), e.Device.Trim()))
		if after := Must(e.Device.Memory()); after.Allocated != 0 || after.Idle != 0 || after.Free < during.Free+size {
			e.Errorf("freeing %d bytes turned %+v into %+v", size, during, after)
		}
	})
}

func TestTooMuchIsOutOfMemory(t *testing.T) {
	Each(t, func(e Env) {
		total := int(e.Device.Info().TotalMemory)
		Refused(e, Err(gpudsp.Alloc[uint8](e.Stream, total+1)), gpudsp.ErrOutOfMemory, fmt.Sprint(total+1), fmt.Sprint(total))
		for _, n := range []int{math.MaxInt, math.MaxInt / 16, math.MaxInt/16 + 1, 1 << 50} {
			Refused(e, Err(gpudsp.Alloc[complex128](e.Stream, n)), gpudsp.ErrOutOfMemory)
			Refused(e, Err(gpudsp.AllocPinned[complex128](e.Device, n)), gpudsp.ErrOutOfMemory)
		}
		Refused(e, Err(gpudsp.Alloc[uint8](e.Stream, -1)), gpudsp.ErrLength, "-1")
		Keep(e, Must(gpudsp.Alloc[uint8](e.Stream, 1)))
	})
}

func TestFullDeviceRecovers(t *testing.T) {
	Filling(t, func(e Env) {
		size, total := e.LargeBuffer(), e.Device.Info().TotalMemory
		first, other := Must(gpudsp.Alloc[uint8](e.Stream, size)), e.NewStream()
		var err error
		for held := int64(size); err == nil && held <= total; held += int64(size) {
			var b *gpudsp.DeviceSlice[uint8]
			if b, err = gpudsp.Alloc[uint8](e.Stream, size); err == nil {
				Keep(e, b)
			}
		}
		Refused(e, err, gpudsp.ErrOutOfMemory, fmt.Sprint("need ", size), fmt.Sprint("free of ", total))
		if code := gpudsp.CUDAResult(0); e.OnCUDA() && (!errors.As(err, &code) || code != 2) {
			e.Errorf("%v holds code %d", err, int(code))
		}
		// The free is still queued on one stream when the other one asks.
		Check(e, gpudsp.CopyToDevice(e.Stream, Part(first.MutView(), size-2, size), []uint8{1, 2}))
		for range Size(1, 20) {
			Check(e, gpudsp.Clear(e.Stream, Part(first.MutView(), 0, size-2)))
		}
		Check(e, first.Close())
		end := Part(Keep(e, Must(gpudsp.Alloc[uint8](other, size))).MutView(), size-2, size)
		Check(e, gpudsp.CopyToDevice(other, Part(end, 0, 1), []uint8{7}))
		if got := Must(gpudsp.Download(other, end.View())); got[0] != 7 || got[1] != 0 {
			e.Errorf("the new buffer ends in %v", got)
		}
	})
}

func TestEventsTimeWork(t *testing.T) {
	Each(t, func(e Env) {
		b := Keep(e, Must(gpudsp.Alloc[float32](e.Stream, 1<<20)))
		start := Keep(e, Must(e.Stream.Record()))
		Check(e, gpudsp.Clear(e.Stream, b.MutView()))
		middle := Keep(e, Must(e.Stream.Record()))
		Check(e, gpudsp.Clear(e.Stream, b.MutView()))
		end := Must(e.Stream.Record())
		part, all := Must(middle.Since(start)), Must(end.Since(start))
		if part <= 0 || all <= part || all > time.Minute {
			e.Errorf("one clear took %v and two took %v", part, all)
		}
		Check(e, errors.Join(e.NewStream().After(end), end.Sync(), end.Close(), end.Close()))
		Refused(e, end.Sync(), gpudsp.ErrClosed)
		Refused(e, Err(start.Since(end)), gpudsp.ErrClosed)
		Refused(e, e.Stream.After(end), gpudsp.ErrClosed)
	})
}
