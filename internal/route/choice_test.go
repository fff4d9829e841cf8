package route

import (
	"errors"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
)

// A track is a device whose clock moves only when a rival runs. It counts what is open.
type track struct {
	device.Queue
	clock      time.Time
	runs, open int
	full       bool
}

func (t *track) Alloc(size int, _ bool) (device.Mem, error) {
	if t.full && size > 1 {
		return device.Mem{}, device.ErrOutOfMemory
	}
	t.open++
	return device.Mem{}, nil
}

func (t *track) Free(device.Mem) error { return t.Close() }
func (t *track) Sync() error           { return nil }
func (t *track) Close() error          { t.open--; return nil }

type rival struct {
	*track
	verdict
	each, jitter time.Duration
}

func (r rival) Prepare(*device.Args) (int, error) { return 0, nil }
func (r rival) Generated() bool                   { return r.verdict == generated }

func (r rival) Run(device.Queue, *device.Args) error {
	r.runs++
	r.clock = r.clock.Add(r.each + r.jitter*time.Duration(r.runs))
	return nil
}

func TestARaceIsKeptOnlyIfItIsSteady(t *testing.T) {
	t.Setenv("GPUDSP_CACHE", "off")
	t.Cleanup(func() { now = time.Now })
	for i, c := range []struct {
		ours, theirs, jitter time.Duration
		full, kept           bool
		want                 verdict
	}{
		{ours: 90, theirs: 100, kept: true, want: generated}, {ours: 100, theirs: 90, kept: true, want: library},
		{ours: 10, theirs: 100, jitter: 5, want: generated}, {ours: 10, theirs: 100, full: true, want: library},
	} {
		p, rows, pairs := new(op.Program), layout.Pack(10000+i, 3300), op.FormatOf[complex64]()
		pipe := p.From("test", p.InputArray("src", pairs, rows), p.Count("rows", expr.Int64))
		pipe.Then(op.Forward).Store(p.OutputArray("dst", pairs, rows))
		gpu := &track{full: c.full}
		now = func() time.Time { return gpu.clock }
		compiler := GPU(kir.Target{SharedMemory: 48 << 10}, 1<<40, nil)
		compiler.NewQueue = func(int) (device.Queue, error) { gpu.open++; return gpu, nil }
		for plan := range 2 {
			gpu.runs = 0
			e, err := compiler.faster(pipe, 0, func(v verdict) (device.Executable, error) {
				gpu.open++
				return rival{gpu, v, [...]time.Duration{library: c.theirs, generated: c.ours}[v], c.jitter}, nil
			})
			if err != nil || e.Generated() != (c.want == generated) || gpu.open != 1 {
				t.Fatalf("%+v: got %+v and %v, with %d things open", c, e, err, gpu.open)
			}
			if raced := gpu.runs > 0; raced != (!c.full && (plan == 0 || !c.kept)) {
				t.Errorf("%+v: plan %d took %d runs", c, plan, gpu.runs)
			}
			gpu.open--
		}
	}
}

type idle struct{}

func (idle) Run(device.Queue, *device.Args) error { return nil }
func (idle) Close() error                         { return nil }

func TestAutoLeavesToTheLibraryWhatPassesTheWorkLimit(t *testing.T) {
	const n = 1 << 15
	asked := errors.New("the library was asked")
	compiler := GPU(kir.Target{SharedMemory: 48 << 10, MaxThreads: 1024}, 1<<40, func(*kir.Kernel) (Kernel, error) { return idle{}, nil })
	compiler.Library = func(FFTSpec) (FFT, error) { return nil, asked }
	for limit, want := range map[int]error{8 * n: nil, 8*n - 1: asked} {
		p, rows, pairs := &op.Program{WorkLimit: limit}, layout.Pack(1024, n), op.FormatOf[complex64]()
		pipe := p.From("test", p.InputArray("src", pairs, rows), p.Count("rows", expr.Int64))
		pipe.Then(op.Forward, op.Scale{By: p.Scalar("scale", expr.Float32)}).Store(p.OutputArray("dst", pairs, rows))
		if _, err := compiler.Compile(p); !errors.Is(err, want) {
			t.Errorf("a limit of %d gives %v, want %v", limit, err, want)
		}
	}
}
