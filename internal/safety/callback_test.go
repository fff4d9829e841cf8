package safety

import (
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// The model has no callbacks, since the stand-in runs no kernels.
func TestCallbackMayNotWriteTheInput(t *testing.T) {
	CUDA(t, func(e Env) {
		NeedNVRTC(e)
		const source = "__device__ float2 f(float2 x, size_t, size_t, float2*, void*) { return x; }"
		both := Alloc[complex64](e, 16)
		plan := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 8, 1, cufft.WithLoad(cufft.Callback{Source: source, Name: "f", Data: Part(both, 0, 8).Use()}))))
		dst := Alloc[complex64](e, 8)
		Refused(e, plan.Forward(dst, Part(both, 7, 15).View()), gpudsp.ErrOverlap, "callback")
		Check(e, plan.Forward(dst, Part(both, 8, 16).View()))
	})
}
