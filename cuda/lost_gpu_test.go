//go:build gpu

package cuda_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// watchSource copies its input over and over for a given time. An element that is ever
// other than its index plus 2 leaves -1.
const watchSource = `
__device__ unsigned long long now() {
  unsigned long long t;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(t));
  return t;
}

__global__ void watch(int* out, const int* in, int n, unsigned long long nanoseconds) {
  unsigned long long start = now();
  do {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
      int value = ((const volatile int*)in)[i];
      if (out[i] == 0) out[i] = value;
      if (value != i + 2) out[i] = -1;
    }
  } while (now() - start < nanoseconds);
}`

// The kernel leaves most of the GPU free, so each new buffer is zeroed while it reads.
func TestLostBufferIsNotReusedUnderARunningKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("the sanitizer runs work at once")
	}
	CUDA(t, func(e Env) {
		const n = 16 << 20 // 64 MiB
		k, reader := Must(Keep(e, Must(cuda.Compile(e.Device, watchSource))).Kernel("watch")), e.NewStream()
		out, values := Alloc[int32](e, n-1), ramp(n)
		func() {
			view := Must(Must(gpudsp.Upload(e.Stream, values)).View().Slice(1, n))
			c := cuda.Config{Grid: cuda.Dim{X: 16}, Block: cuda.Dim{X: 256}}
			Check(e, k.Launch(reader, c, out, view, int32(n-1), uint64(200*time.Millisecond)))
		}()
		running := func() bool {
			ctx, cancel := context.WithTimeout(e.Context(), time.Millisecond)
			defer cancel()
			return errors.Is(reader.Wait(ctx), context.DeadlineExceeded)
		}
		rounds := 0
		for ; running(); rounds++ {
			runtime.GC()
			Check(e, Must(gpudsp.Alloc[int32](e.Stream, n)).Close())
		}
		if e.Logf("%d allocations during the work", rounds); rounds == 0 {
			e.Error("the work ended before the first allocation")
		}
		holds(e, out, values[1:]...)
	})
}
