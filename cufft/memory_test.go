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
	Filling(t, func(e Env) {
		prime, room := 100_000_007, 2<<30
		if e.Imported() { // where the host works out the tables first
			prime, room = 10_000_019, 128<<20
		}
		checkTone(e, 1024)
		LeaveFree(e, room)
		before := Must(e.Device.Memory())
		err := Err(cufft.NewC2CBatch(e.Stream, prime, 1))
		e.Log(err)
		Refused(e, err, gpudsp.ErrOutOfMemory)
		// A prime length runs as a convolution, on at least as much as the data.
		need := regexp.MustCompile(`work area\D*(\d+) bytes`).FindStringSubmatch(fmt.Sprint(err))
		if need == nil || Must(strconv.Atoi(need[1])) < 8*prime {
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
	Filling(t, func(e Env) {
		room, prime := 1<<30, 4_000_037
		if e.Imported() { // whose pools keep a share of the memory
			room = e.LargeBuffer()
		}
		checkTone(e, 10007) // cuFFT loads its code
		LeaveFree(e, room)
		Check(e, Must(gpudsp.Alloc[uint8](e.Stream, room-40<<20)).Close())
		Check(e, e.Stream.Sync())
		if m := Must(e.Device.Memory()); m.Idle < int64(room/2) {
			e.Fatalf("the pool keeps too little: %+v", m)
		}
		Keep(e, Must(cufft.NewC2CBatch(e.Stream, prime, 1)))
	})
}

// In one piece the work area would be 4 GiB or more.
func TestLargeBatchIsSplit(t *testing.T) {
	Filling(t, func(e Env) {
		n, batch := Size(131, 4099), Size(9001, 30001)
		LeaveFree(e, Size(48<<20, 2<<30))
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
	Queuing(t, func(e Env) {
		end, slack := Size(1010, 6000), int64(16<<20)
		if e.Imported() { // which compile a kernel for every length, and count their memory to the byte
			end, slack = Size(1001, 1030), 0
		}
		src, dst := Upload(e, Noise[complex64](1, 6000)), Alloc[complex64](e, 6000)
		var free [2]int64
		for pass := range free {
			for n := 1000; n < end; n++ {
				plan := Must(cufft.NewC2CBatch(e.Stream, n, 1))
				Check(e, errors.Join(plan.Forward(Part(dst, 0, n), Part(src, 0, n).View()), plan.Close()))
			}
			if e.Imported() {
				Check(e, e.Device.Trim())
			}
			free[pass] = Must(e.Device.Memory()).Free
			e.Logf("pass %d leaves %d bytes free", pass+1, free[pass])
		}
		if lost := free[0] - free[1]; lost > slack {
			e.Errorf("the second pass lost %d bytes", lost)
		}
	})
}
