//go:build !gpu

package lower_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/gpudsp/gpudsp/internal/compiler"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/cuda"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

var everyKernel = flag.Bool("every-kernel", false, "compile more kernels, each for every GPU, which takes minutes")

// gpus are a T4, an A10, an L4 and an H100.
var gpus = []device.Info{
	{ComputeCapability: 75, Processors: 40, SharedMemory: 64 << 10},
	{ComputeCapability: 86, Processors: 72, SharedMemory: 99 << 10},
	{ComputeCapability: 89, Processors: 58, SharedMemory: 99 << 10},
	{ComputeCapability: 90, Processors: 132, SharedMemory: 227 << 10},
}

var pairs = op.FormatOf[complex64]()

// A maker starts pipelines of one program.
type maker struct{ *op.Program }

func start(f op.Format, shape ...int) (*op.Pipeline, maker) {
	p := maker{new(op.Program)}
	return p.From("test", p.InputArray("src", f, layout.Pack(shape...)), p.Count("rows", expr.Int64)), p
}

func (p maker) dst(f op.Format, shape ...int) op.Array {
	return p.OutputArray("dst", f, layout.Pack(shape...))
}

func (p maker) eitherWay() op.Link { return op.Transform{Sign: p.Scalar("sign", expr.Int32)} }

func (p maker) callback(step string) op.Map {
	c := &expr.Callback{
		Step: step, Name: "f", Data: p.Input(step+"_data", op.FormatOf[uint8]()), DataSize: 4, Scratch: 16,
		Source: "__device__ float2 f(float2 x, size_t, size_t, const int*, void*) { return x; }",
	}
	return func(z expr.Complex, row, i expr.Expr) expr.Complex {
		return c.Of(z, row.To(expr.Int64), i.To(expr.Int64))
	}
}

func transform(n int) *op.Pipeline {
	pipe, p := start(pairs, 2, n)
	pipe.Then(p.eitherWay()).Store(p.dst(pairs, 2, n))
	return pipe
}

// eachKind returns a pipeline of length n for each kind of kernel and each sink.
func eachKind(n int) []*op.Pipeline {
	all := []*op.Pipeline{transform(n)}
	for _, transforms := range [][]op.Link{{op.Forward, op.Inverse}, {op.Inverse}} {
		lags, p := start(pairs, 2, n)
		lags.Then(transforms...).Store(p.dst(pairs, 2, n))
		peaks, p := start(pairs, 2, n)
		peaks.Then(transforms...).Then(op.Power).Peak(p.Output("dst", op.FormatOf[uint64]()))
		all = append(all, lags, peaks)
	}
	filter, p := start(pairs, 2, n)
	filter.Then(op.Forward, op.Inverse).Store(p.dst(pairs, 2, n).AnyDist())
	filter.Source.Length = p.Scalar("length", expr.Int64)
	filter.Sink.Length = filter.Source.Length
	psd, p := start(op.FormatOf[[2]uint8](), 2, n)
	psd.Centre(127.5, expr.Float32).Then(op.Forward, op.Power).Accumulate(p.Output("dst", op.FormatOf[float64]()))
	means, p := start(op.FormatOf[int16](), 2, n)
	means.Then(op.Forward, op.Power).Mean(p.dst(op.FormatOf[float32](), 1, n), 2)
	return append(all, filter, psd, means)
}

func withCallbacks(transforms bool) *op.Pipeline {
	planar := op.Format{Scalar: expr.Float32, Form: op.Planar}
	pipe, p := start(planar, 2, 60)
	if pipe.Then(p.callback("load")); transforms {
		pipe.Then(p.eitherWay())
	}
	pipe.Then(p.callback("store")).Store(p.dst(planar, 2, 60))
	return pipe
}

func longest(gpu kir.Target) int {
	n := lower.Longest(gpu)
	for !sweep.Smooth(n) {
		n--
	}
	return n
}

// rewritten returns pipelines that take each rewrite.
func rewritten() []*op.Pipeline {
	reals, doubles := op.FormatOf[float64](), op.FormatOf[complex128]()
	forward, p := start(reals, 2, 6, 60)
	forward.Then(op.Transform{Kind: op.RealToComplex}).Store(p.dst(doubles, 2, 6, 31))
	inverse, p := start(doubles, 2, 19)
	inverse.Then(op.Transform{Kind: op.ComplexToReal}).Store(p.dst(reals, 2, 37))
	long := eachKind(30000)
	return []*op.Pipeline{forward, inverse, long[2], long[6], long[7], eachKind(37)[6]}
}

func kernelsOf(gpu kir.Target, pipe *op.Pipeline, change func(*lower.Variant)) (kernels []*kir.Kernel) {
	p := new(op.Program)
	relay := func(f op.Format, like layout.Array) op.Array { return p.OutputArray("relay", f, like) }
	for _, s := range Must(sweep.Rewrite(pipe, lower.Room(gpu, false), relay)) {
		v, _ := lower.Describe(s).Plan(gpu)
		change(&v)
		kernels = append(kernels, v.Kernel(gpu, s))
	}
	return kernels
}

// spread returns each kind of kernel, the transforms with and without every trick.
func spread(t *testing.T, gpu kir.Target) (kernels []*kir.Kernel) {
	t.Helper()
	pipes := append(eachKind(120), transform(1), transform(8184), withCallbacks(true))
	if *everyKernel {
		for _, n := range []int{19, 1023, 4096, 8184, longest(gpu)} {
			pipes = append(pipes, eachKind(n)...)
		}
	}
	for _, tricks := range []lower.Tricks{0, lower.AllTricks} {
		for _, pipe := range pipes {
			kernels = append(kernels, kernelsOf(gpu, pipe, func(v *lower.Variant) { v.Tricks |= tricks })...)
		}
	}
	for _, pipe := range rewritten() {
		kernels = append(kernels, kernelsOf(gpu, pipe, func(*lower.Variant) {})...)
	}
	huge, p := start(op.FormatOf[int8](), 1<<20, 1<<20)
	huge.Store(p.dst(op.FormatOf[float64](), 1<<20, 1<<20))
	mirror, p := start(op.FormatOf[complex128](), 2, 3, 4, 3)
	mirror.Then(op.Expand{}).Store(p.dst(op.FormatOf[complex128](), 2, 3, 4, 5))
	edges := op.Edges(mirror.Sink.Array, 8, mirror.First, mirror.Rows)
	for _, l := range []*op.Loop{withCallbacks(false).Loop(), huge.Loop(), mirror.Loop(), edges} {
		kernels = append(kernels, lower.Loop(gpu, l))
	}
	return kernels
}

// Each compiler takes each kernel of the spread for one of the GPUs, and the older
// one also the longest transform of each.
func TestKernelsCompile(t *testing.T) {
	t.Setenv("GPUDSP_CACHE", "off")
	for c, variable := range []string{"CUDA12_PATH", "CUDA_PATH"} {
		for g, info := range gpus {
			t.Run(fmt.Sprintf("%s/sm_%d", variable, info.ComputeCapability), func(t *testing.T) {
				nvrtc, gpu := Must(compiler.Load([]string{Toolkit(t, variable)}, 0)), cuda.Target(info)
				var kernels []*kir.Kernel
				for i, k := range spread(t, gpu) {
					if *everyKernel || (i+2*c)%len(gpus) == g {
						kernels = append(kernels, k)
					}
				}
				if variable == "CUDA12_PATH" {
					kernels = append(kernels, kernelsOf(gpu, transform(longest(gpu)), func(*lower.Variant) {})...)
				}
				for i, k := range kernels {
					p, err := nvrtc.Compile(cuda.Request(k, gpu.Arch))
					if err := errs.First(err, gpu.Check(k)); err != nil {
						t.Errorf("kernel %d, %s: %v", i, k.Comment, err)
					} else if p.Log != "" {
						t.Errorf("kernel %d, %s: the log says\n%s", i, k.Comment, p.Log)
					}
				}
			})
		}
	}
}
