package devtest

import (
	"errors"
	"testing"

	"github.com/gpudsp/gpudsp"
)

// Filling runs a test that fills a device's memory. It leaves out software GPUs, whose memory is the host's.
func Filling(t *testing.T, test func(Env)) {
	t.Helper()
	if Alone(t); testing.Short() {
		t.Skip("fills the device")
	}
	if OnGPU {
		Queuing(t, test)
	} else {
		CUDA(t, test)
	}
}

// LargeBuffer returns a size in bytes that the device allows, and that soon fills it.
func (e Env) LargeBuffer() int {
	total := int(e.Device.Info().TotalMemory)
	if e.OnCUDA() {
		return total / 4
	}
	return min(total/8, 1<<30)
}

// LeaveFree takes all but about size bytes of the device's memory, until the test ends.
func LeaveFree(e Env, size int) {
	Collected(func() bool { return Must(e.Device.Memory()).Allocated == 0 })
	Check(e, e.Device.Trim())
	if e.OnCUDA() {
		if extra := int(Must(e.Device.Memory()).Free) - size; extra > 0 {
			Alloc[uint8](e, extra)
		}
		return
	}
	// The other interfaces do not say how much their drivers hold.
	var room []*gpudsp.DeviceSlice[uint8]
	for ; size > 0; size -= e.LargeBuffer() {
		room = append(room, Must(gpudsp.Alloc[uint8](e.Stream, min(size, e.LargeBuffer()))))
	}
	for piece := e.LargeBuffer(); piece >= 4<<20; {
		if b, err := gpudsp.Alloc[uint8](e.Stream, piece); errors.Is(err, gpudsp.ErrOutOfMemory) {
			piece /= 2
		} else {
			Keep(e, Must(b, err))
		}
	}
	for _, b := range room {
		Check(e, b.Close())
	}
	Check(e, errors.Join(e.Stream.Sync(), e.Device.Trim()))
}
