package cufft_test

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// leaveFree takes all but about size bytes of the device's memory.
func leaveFree(e Env, size int64) {
	if testing.Short() {
		e.Skip("fills the device")
	}
	Collected(func() bool { return Must(e.Device.Memory()).Allocated == 0 })
	Check(e, e.Device.Trim())
	if extra := Must(e.Device.Memory()).Free - size; extra > 0 {
		Alloc[uint8](e, int(extra))
	}
}

func checkTone(e Env, n int) {
	plan := Must(cufft.NewC2CBatch(e.Stream, n, 1))
	b := Must(gpudsp.Upload(e.Stream, Tone(n, 5)))
	Check(e, plan.Forward(b.MutView(), b.View()))
	want := make([]complex128, n)
	want[5] = complex(float64(n), 0)
	Matches(e, fmt.Sprint("n = ", n), Download(e, b.MutView()), want)
	Check(e, errors.Join(plan.Close(), b.Close()))
}

func TestPlanThatDoesNotFit(t *testing.T) {
	Alone(t)
	CUDA(t, func(e Env) {
		checkTone(e, 1024)
		leaveFree(e, 2<<30)
		before := Must(e.Device.Memory())
		err := Err(cufft.NewC2CBatch(e.Stream, 100_000_007, 1))
		e.Log(err)
		Refused(e, err, gpudsp.ErrOutOfMemory)
		// A prime length runs as a convolution, on at least as much as the data.
		need := regexp.MustCompile(`work area\D*(\d+) bytes`).FindStringSubmatch(fmt.Sprint(err))
		if need == nil || Must(strconv.Atoi(need[1])) < 8*100_000_007 {
			e.Errorf("%q does not give the size of the work area", err)
		}
		Check(e, e.Device.Trim())
		if after := Must(e.Device.Memory()); after.Free < before.Free-16<<20 || after.Allocated != before.Allocated {
			e.Errorf("the failed plan turned %+v into %+v", before, after)
		}
		checkTone(e, 1024)
	})
}

func TestHugePlanIsRefusedAtOnce(t *testing.T) {
	Each(t, func(e Env) {
		Refused(e, Err(cufft.NewC2CBatch(e.Stream, 1<<40, 1)), gpudsp.ErrOutOfMemory, "bytes")
	})
}

func TestIdleMemoryIsGivenUpForAPlan(t *testing.T) {
	Alone(t)
	CUDA(t, func(e Env) {
		const room, prime = 1 << 30, 4_000_037
		checkTone(e, 10007) // cuFFT loads its code
		leaveFree(e, room)
		Check(e, Must(gpudsp.Alloc[uint8](e.Stream, room-40<<20)).Close())
		Check(e, e.Stream.Sync())
		if m := Must(e.Device.Memory()); m.Idle < room/2 {
			e.Fatalf("the pool keeps too little: %+v", m)
		}
		Keep(e, Must(cufft.NewC2CBatch(e.Stream, prime, 1)))
	})
}

// In one piece the work area would be 4 GiB or more.
func TestLargeBatchIsSplit(t *testing.T) {
	Alone(t)
	CUDA(t, func(e Env) {
		n, batch := Size(131, 4099), Size(9001, 30001)
		leaveFree(e, int64(Size(48<<20, 2<<30)))
		in := Noise[complex64](1, batch-1+n)
		plan := Keep(e, Must(cufft.NewC2CBatchWithIdist(e.Stream, n, batch, 1)))
		dst := Alloc[complex64](e, plan.OutputLen())
		Check(e, plan.Forward(dst, Upload(e, in).View()))
		for row := 0; row < batch; row += batch / 10 {
			Matches(e, fmt.Sprint("row ", row), Download(e, Part(dst, row*n, (row+1)*n)), DFT(in[row:][:n], -1))
		}
		if e.StandIn != nil && e.StandIn.Calls("cufftExecC2C") < 2 {
			e.Error("the batch ran in one piece")
		}
	})
}

// cuFFT compiles kernels for many of these lengths, which takes minutes until the
// driver has cached them.
func TestManyPlansLeaveMemoryFlat(t *testing.T) {
	Alone(t)
	CUDA(t, func(e Env) {
		src, dst := Upload(e, Noise[complex64](1, 6000)), Alloc[complex64](e, 6000)
		var free [2]int64
		for pass := range free {
			for n := 1000; n < Size(1010, 6000); n++ {
				plan := Must(cufft.NewC2CBatch(e.Stream, n, 1))
				Check(e, errors.Join(plan.Forward(Part(dst, 0, n), Part(src, 0, n).View()), plan.Close()))
			}
			free[pass] = Must(e.Device.Memory()).Free
		}
		if lost := free[0] - free[1]; lost > 16<<20 {
			e.Errorf("the second pass lost %d bytes", lost)
		}
	})
}
