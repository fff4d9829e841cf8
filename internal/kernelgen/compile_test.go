//go:build !gpu

package kernelgen_test

import (
	"fmt"
	"testing"

	"github.com/gpudsp/gpudsp/internal/compiler"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	k "github.com/gpudsp/gpudsp/internal/kernelgen"
	"github.com/gpudsp/gpudsp/internal/layout"
)

// Each kind of kernel, with and without every trick, for an old GPU by the older
// compiler and for a new one by the newer.
func TestKernelsCompile(t *testing.T) {
	for variable, limits := range map[string]k.Limits{
		"CUDA12_PATH": {Arch: 75, Processors: 40, SharedMemory: 64 << 10},
		"CUDA_PATH":   {Arch: 90, Processors: 132, SharedMemory: 227 << 10},
	} {
		t.Run(variable, func(t *testing.T) {
			nvrtc := Must(compiler.Load([]string{Toolkit(t, variable)}, 0))
			t.Setenv("GPUDSP_CACHE", "off")
			compile := func(what any, code k.Code) {
				t.Helper()
				p, err := nvrtc.Compile(compiler.Request{Source: code.Source, FileName: "k.cu", Headers: code.Headers, Arch: limits.Arch})
				if err != nil {
					t.Errorf("%+v: %v", what, err)
				} else if p.Log != "" || code.SharedBytes > limits.SharedMemory {
					t.Errorf("%+v: %d bytes of shared memory, and the log\n%s", what, code.SharedBytes, p.Log)
				}
			}
			port := func(scalar k.Scalar, form k.Form, ns ...int) k.Port {
				return k.Port{Format: k.Format{Scalar: scalar, Form: form}, Array: layout.Pack(ns...), Adjust: true}
			}
			plain := func(n int) k.Port { return k.Port{Array: layout.Pack(2, n)} }
			hooked := port(k.Float32, k.Planar, 2, 60)
			hooked.Callback = k.Callback{Name: "f", Elem: 4, Scratch: 8, Source: "__device__ float2 f(float2 x, size_t, size_t, const int*, void*) { return x; }"}

			ffts := []k.FFT{
				{N: 1, In: plain(1), Out: plain(1)}, {N: 8184, In: plain(8184), Out: plain(8184)}, {N: 60, In: hooked, Out: hooked},
				{Kind: k.Spectrum, N: 120, In: port(k.Uint8, k.Interleaved, 2, 120)}, {Kind: k.Spectrum, N: 7, In: port(k.Int16, k.Real, 2, 7)},
				{Kind: k.Spectrogram, N: 120, In: plain(120)}, {Kind: k.CorrelateSpectra, N: 19, Result: k.Peak},
			}
			for result := range k.Filtered + 1 {
				ffts = append(ffts, k.FFT{Kind: k.Correlate, N: 120, Result: result})
			}
			for i, f := range ffts {
				v, ok := f.Plan(limits)
				if v.Tricks = k.AllTricks * k.Tricks((i+limits.Arch)%2); !ok {
					t.Fatalf("%+v has no plan", f)
				}
				compile(fmt.Sprint(f, v), f.Code(v, limits))
			}
			for _, c := range []k.Copy{
				{In: hooked, Out: hooked}, {In: port(k.Int8, k.Real, 1<<20, 1<<20), Out: port(k.Float64, k.Real, 1<<20, 1<<20)},
				{In: port(k.Float64, k.Interleaved, 2, 3, 4, 3), Out: port(k.Float64, k.Interleaved, 2, 3, 4, 5), Mirror: true},
			} {
				compile(c, c.Code())
			}
			compile("edges", k.Edges{Port: k.Port{Array: layout.Pack(2, 3, 4)}, N: 6}.Code())
		})
	}
}
