package gorgonia

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/pkg/errors"
	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
)

// NewContext is cu.NewContext for the primary context of d's GPU, the one that
// gpudsp works in. The result is already running: call its methods, or the
// functions of package cu inside its Do. As with any cu.Context, one goroutine
// at a time may use it.
//
// The context and d close in either order. Close is idempotent, and later calls
// give [gpudsp.ErrClosed]. It leaves the primary context to its other users, so
// free what you allocated first. The CPU device gives errors.ErrUnsupported.
func NewContext(d *gpudsp.Device) (cu.Context, error) {
	w, err := retain(d)
	if err != nil {
		return nil, failed("new context", err)
	}
	ctx := cu.CtxFromCUContext(w.gpu, w.primary, cu.SchedAuto)
	runtime.SetFinalizer(ctx, nil) // gorgonia's would destroy the primary context
	lost := make(chan struct{})
	runtime.AddCleanup(ctx, func(lost chan struct{}) { close(lost) }, lost)
	go w.serve(ctx.Work(), ctx.ErrChan(), lost)
	return &sharedContext{ctx, w}, nil
}

// A sharedContext is a cu.Context that does not destroy its CUDA context.
type sharedContext struct {
	cu.Context
	worker *worker
}

// Close gives up this reference to the primary context.
func (c *sharedContext) Close() error { return failed("close context", c.worker.release()) }

// A worker holds a reference to a primary context, and makes calls in it.
type worker struct {
	gpu     cu.Device
	primary cu.CUContext

	mu       sync.Mutex // held during a call
	released bool
}

func retain(d *gpudsp.Device) (*worker, error) {
	if _, err := d.Memory(); err != nil { // d is nil or closed
		return nil, err
	}
	var ordinal int
	if _, err := fmt.Sscanf(d.Info().Name, "cuda:%d", &ordinal); err != nil {
		return nil, errNeedsGPU()
	}
	gpu, err := cu.GetDevice(ordinal)
	if err != nil {
		return nil, errors.Wrap(err, "cuDeviceGet failed")
	}
	primary, err := gpu.RetainPrimaryCtx()
	if err != nil {
		return nil, errors.Wrap(err, "cuDevicePrimaryCtxRetain failed")
	}
	return &worker{gpu: gpu, primary: primary}, nil
}

// serve answers the calls of a cu.Ctx until that is collected. It stands in for
// Ctx.Run, which only destroying the context can stop.
func (w *worker) serve(calls <-chan func() error, results chan<- error, lost <-chan struct{}) {
	for {
		select {
		case call := <-calls:
			results <- w.do(call)
		case <-lost:
			return
		}
	}
}

func (w *worker) do(call func() error) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.released {
		return errors.Wrap(gpudsp.ErrClosed, "gorgonia: context")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.PushCurrentCtx(w.primary); err != nil {
		return errors.Wrap(err, "gorgonia: cuCtxPushCurrent failed")
	}
	defer func() {
		if _, popErr := cu.PopCurrentCtx(); err == nil {
			err = errors.Wrap(popErr, "gorgonia: cuCtxPopCurrent failed")
		}
	}()
	return call()
}

func (w *worker) release() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.released {
		return nil
	}
	w.released = true
	return errors.Wrap(w.gpu.ReleasePrimaryCtx(), "cuDevicePrimaryCtxRelease failed")
}
