//go:build !gpu

package kernelgen_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/gpudsp/gpudsp/internal/compiler"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	k "github.com/gpudsp/gpudsp/internal/kernelgen"
	"github.com/gpudsp/gpudsp/internal/layout"
)

var everyKernel = flag.Bool("every-kernel", false, "compile more kernels, each for every GPU, which takes minutes")

// gpus are a T4, an A10, an L4 and an H100.
var gpus = []k.Limits{
	{Arch: 75, Processors: 40, SharedMemory: 64 << 10},
	{Arch: 86, Processors: 72, SharedMemory: 99 << 10},
	{Arch: 89, Processors: 58, SharedMemory: 99 << 10},
	{Arch: 90, Processors: 132, SharedMemory: 227 << 10},
}

func port(scalar k.Scalar, form k.Form, ns ...int) k.Port {
	return k.Port{Format: k.Format{Scalar: scalar, Form: form}, Array: layout.Pack(ns...), Adjust: true}
}

func plain(n int) k.Port { return k.Port{Array: layout.Pack(2, n)} }

func hooked() k.Port {
	p := port(k.Float32, k.Planar, 2, 60)
	p.Callback = k.Callback{Name: "f", Elem: 4, Scratch: 8, Source: "__device__ float2 f(float2 x, size_t, size_t, const int*, void*) { return x; }"}
	return p
}

// eachKind returns an FFT of length n for each kind and result.
func eachKind(n int) []k.FFT {
	ffts := []k.FFT{
		{N: n, In: plain(n), Out: plain(n)},
		{Kind: k.Spectrum, N: n, In: port(k.Uint8, k.Interleaved, 2, n)},
		{Kind: k.Spectrogram, N: n, In: plain(n)},
	}
	for result := range k.Filtered + 1 {
		ffts = append(ffts, k.FFT{Kind: k.Correlate, N: n, Result: result})
		if result != k.Filtered {
			ffts = append(ffts, k.FFT{Kind: k.CorrelateSpectra, N: n, Result: result})
		}
	}
	return ffts
}

func longest(gpu k.Limits) int {
	n := gpu.SharedMemory / 8
	for !gpu.Serves(n) {
		n--
	}
	return n
}

// A kernel is one case for the compiler.
type kernel struct {
	name string
	code k.Code
}

func planned(t *testing.T, f k.FFT, gpu k.Limits) k.Variant {
	t.Helper()
	v, ok := f.Plan(gpu)
	if !ok {
		t.Fatalf("%+v has no plan", f)
	}
	return v
}

func fftKernel(f k.FFT, v k.Variant, gpu k.Limits) kernel {
	return kernel{fmt.Sprint(f, v), f.Code(v, gpu)}
}

// spread returns each kind of kernel, the FFTs with and without every trick.
func spread(t *testing.T, gpu k.Limits) (kernels []kernel) {
	t.Helper()
	ffts := append(eachKind(120),
		k.FFT{N: 1, In: plain(1), Out: plain(1)}, k.FFT{N: 60, In: hooked(), Out: hooked()},
		k.FFT{Kind: k.Spectrum, N: 7, In: port(k.Int16, k.Real, 2, 7)}, k.FFT{Kind: k.CorrelateSpectra, N: 19, Result: k.Peak},
		k.FFT{N: 8184, In: plain(8184), Out: plain(8184)})
	if *everyKernel {
		for _, n := range []int{1023, 4096, 8184, longest(gpu)} {
			ffts = append(ffts, eachKind(n)...)
		}
	}
	for _, tricks := range []k.Tricks{0, k.AllTricks} {
		for _, f := range ffts {
			v := planned(t, f, gpu)
			v.Tricks = tricks
			kernels = append(kernels, fftKernel(f, v, gpu))
		}
	}
	for _, c := range []k.Copy{
		{In: hooked(), Out: hooked()}, {In: port(k.Int8, k.Real, 1<<20, 1<<20), Out: port(k.Float64, k.Real, 1<<20, 1<<20)},
		{In: port(k.Float64, k.Interleaved, 2, 3, 4, 3), Out: port(k.Float64, k.Interleaved, 2, 3, 4, 5), Mirror: true},
	} {
		kernels = append(kernels, kernel{fmt.Sprint(c), c.Code()})
	}
	return append(kernels, kernel{"edges", k.Edges{Port: k.Port{Array: layout.Pack(2, 3, 4)}, N: 6}.Code()})
}

// Each compiler takes each kernel of the spread for one of the GPUs, and the older
// one also the longest transform of each.
func TestKernelsCompile(t *testing.T) {
	t.Setenv("GPUDSP_CACHE", "off")
	for c, variable := range []string{"CUDA12_PATH", "CUDA_PATH"} {
		for g, gpu := range gpus {
			t.Run(fmt.Sprintf("%s/sm_%d", variable, gpu.Arch), func(t *testing.T) {
				nvrtc := Must(compiler.Load([]string{Toolkit(t, variable)}, 0))
				var kernels []kernel
				for i, kernel := range spread(t, gpu) {
					if *everyKernel || (i+2*c)%len(gpus) == g {
						kernels = append(kernels, kernel)
					}
				}
				if n := longest(gpu); variable == "CUDA12_PATH" {
					f := k.FFT{N: n, In: plain(n), Out: plain(n)}
					kernels = append(kernels, fftKernel(f, planned(t, f, gpu), gpu))
				}
				for _, kernel := range kernels {
					code := kernel.code
					p, err := nvrtc.Compile(compiler.Request{Source: code.Source, FileName: "k.cu", Headers: code.Headers, Arch: gpu.Arch})
					if err != nil {
						t.Errorf("%s: %v", kernel.name, err)
					} else if p.Log != "" || code.SharedBytes > gpu.SharedMemory {
						t.Errorf("%s: %d bytes of shared memory, and the log\n%s", kernel.name, code.SharedBytes, p.Log)
					}
				}
				t.Logf("%d kernels", len(kernels))
			})
		}
	}
}
