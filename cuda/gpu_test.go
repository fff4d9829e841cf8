//go:build gpu

package cuda_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func storesThrough(e Env, m *cuda.Module) {
	k, out := Must(Keep(e, m).Kernel("store")), upload[int32](e, 0)
	Refused(e, k.Launch(e.Stream, one, out, int64(7)), gpudsp.ErrInvalid, "argument 1")
	Check(e, k.Launch(e.Stream, one, out, int32(7)))
	holds(e, out, 7)
}

func TestLoadPTX(t *testing.T) {
	CUDA(t, func(e Env) {
		storesThrough(e, Must(cuda.Load(e.Device, storePTX)))
		asWindowsSavesIt := append([]byte("\ufeff"), bytes.ReplaceAll(storePTX, []byte("\n"), []byte("\r\n"))...)
		storesThrough(e, Must(cuda.Load(e.Device, asWindowsSavesIt)))
		Refused(e, Err(cuda.Load(e.Device, bytes.Replace(storePTX, []byte("ret;"), []byte("retreat;"), 1))), nil, "line 13", "retreat")
	})
}

func TestLoadFatbin(t *testing.T) {
	if _, err := exec.LookPath("nvcc"); err != nil || testing.Short() {
		t.Skip("makes its fatbin with nvcc")
	}
	CUDA(t, func(e Env) {
		path := filepath.Join(e.TempDir(), "store.fatbin")
		nvcc := exec.CommandContext(e.Context(), "nvcc", "-fatbin", "-arch=native", "-x", "cu", "-o", path, "-")
		nvcc.Stdin = bytes.NewBufferString(`extern "C" __global__ void store(int* out, int value) { *out = value; }`)
		if output, err := nvcc.CombinedOutput(); err != nil {
			e.Fatalf("%v\n%s", err, output)
		}
		storesThrough(e, Must(cuda.LoadFile(e.Device, path)))
	})
}

func TestKernelThatFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("the sanitizer would report the fault")
	}
	if !InChild(t) {
		return
	}
	d := Must(gpudsp.Open("cuda"))
	s := Must(d.NewStream())
	m, plan := Must(cuda.Compile(d, kernels)), Must(cufft.NewC2CBatch(s, 8, 1))
	b, p := Must(gpudsp.Alloc[complex64](s, 8)), Must(gpudsp.AllocPinned[complex64](d, 8))
	g := Must(cuda.Capture(d, func(s *gpudsp.Stream) error { return gpudsp.Copy(s, p.MutView(), b.View()) }))
	k := Must(m.Kernel("store_at"))
	Check(t, k.Launch(s, one, uint64(0)))
	for _, err := range []error{
		s.Sync(), k.Launch(s, one, uint64(0)), plan.Forward(b.MutView(), b.View()), g.Replay(s), Err(gpudsp.Download(s, b.View())),
		Err(d.NewStream()), Err(cuda.Compile(d, kernels)), Err(gpudsp.Open("cuda")),
	} {
		Refused(t, err, gpudsp.ErrFault, "cuStreamSynchronize failed: illegal address")
		Refused(t, err, gpudsp.CUDAResult(700))
	}
	for _, err := range []error{g.Close(), b.Close(), p.Close(), plan.Close(), m.Close(), s.Close(), d.Close()} {
		if err != nil {
			Refused(t, err, gpudsp.ErrFault, "illegal address")
		}
	}
	Refused(t, Err(gpudsp.Open("auto")), gpudsp.ErrFault)
}
