//go:build gpu

package devtest

import (
	"runtime"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
)

// OnGPU tells whether the tests run on a real GPU.
const OnGPU = true

// Default is the device for benchmarks.
const Default = "cuda"

// warm keeps the GPU's context between tests, since making one takes a second.
var warm = sync.OnceValues(func() (*gpudsp.Device, error) { return gpudsp.Open("cuda") })

func each(t *testing.T, _, _ bool, test func(Env)) {
	t.Helper()
	Check(t, Err(warm()))
	t.Cleanup(runtime.GC) // for the buffers that the test left open
	test(newEnv(t, "cuda", nil))
}
