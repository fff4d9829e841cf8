// Package fftw calls a copy of FFTW that the user has installed, so that benchmarks
// can show it beside gpudsp. FFTW is under the GPL: it is loaded at run time, and
// nothing of it is linked or distributed.
package fftw

import (
	stderrors "errors"
	"runtime"
	"sync"
	"time"

	"github.com/pkg/errors"
)

// ErrNotFound means that FFTW is not installed, or that this build cannot load it.
var ErrNotFound = stderrors.New("FFTW not found")

// Values from FFTW's manual.
const (
	signForward = -1
	flagMeasure = 0
)

// A dimension is one axis of a transform or of its batch.
type dimension struct{ n, inStride, outStride int64 }

// A Library is single-precision FFTW. It is safe for concurrent use.
type Library struct {
	Version string // such as "3.3.10-sse2-avx"
	Path    string
	Threads int // that a plan may use: 1 without the threads library

	planner     sync.Mutex // only executing a plan is thread-safe
	setLimit    func(seconds float64)
	planDFT     func(rank int32, dims *dimension, batchRank int32, batch *dimension, in, out *complex64, sign int32, flags uint32) uintptr
	execute     func(plan uintptr)
	destroyPlan func(plan uintptr)
}

var system = sync.OnceValues(func() (*Library, error) { return load(systemFiles()) })

// Load loads libfftw3f, and its threads library if that is present.
func Load() (*Library, error) { return system() }

// A Plan is a batch of forward transforms, unscaled, between two slices of its own.
// It is not safe for concurrent use.
type Plan struct {
	In, Out []complex64

	lib    *Library
	handle uintptr
	pins   runtime.Pinner // FFTW keeps the addresses of In and Out
}

// NewPlan plans batch transforms of length n. FFTW measures candidates for about
// limit at most, and leaves unspecified values in both slices.
func (l *Library) NewPlan(n, batch int, limit time.Duration) (*Plan, error) {
	if n < 1 || batch < 1 || n*batch/batch != n {
		return nil, errors.Errorf("fftw: cannot plan %d transforms of length %d", batch, n)
	}
	p := &Plan{In: make([]complex64, n*batch), Out: make([]complex64, n*batch), lib: l}
	p.pins.Pin(&p.In[0])
	p.pins.Pin(&p.Out[0])
	l.planner.Lock()
	defer l.planner.Unlock()
	l.setLimit(limit.Seconds())
	p.handle = l.planDFT(1, &dimension{int64(n), 1, 1}, 1, &dimension{int64(batch), int64(n), int64(n)},
		&p.In[0], &p.Out[0], signForward, flagMeasure)
	if p.handle == 0 {
		p.pins.Unpin()
		return nil, errors.Errorf("fftw: found no plan for %d transforms of length %d", batch, n)
	}
	return p, nil
}

// Execute transforms In, which it leaves as it is, and writes the result to Out.
func (p *Plan) Execute() error {
	if p.handle == 0 {
		return errors.New("fftw: the plan is closed")
	}
	p.lib.execute(p.handle)
	return nil
}

// Close releases the plan. It must be called, and may be called more than once.
func (p *Plan) Close() error {
	if p.handle != 0 {
		p.lib.planner.Lock()
		defer p.lib.planner.Unlock()
		p.lib.destroyPlan(p.handle)
		p.handle = 0
		p.pins.Unpin()
	}
	return nil
}

// files names FFTW and its threads library, as the system's loader takes them.
type files struct{ main, threads string }

func systemFiles() (candidates []files) {
	if runtime.GOOS != "darwin" {
		return []files{{"libfftw3f.so.3", "libfftw3f_threads.so.3"}}
	}
	for _, dir := range []string{"", "/opt/homebrew/lib/", "/usr/local/lib/", "/opt/local/lib/"} {
		candidates = append(candidates, files{dir + "libfftw3f.3.dylib", dir + "libfftw3f_threads.3.dylib"})
	}
	return candidates
}
