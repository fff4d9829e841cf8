package cuda_test

import (
	"errors"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
)

const tickerSource = `__device__ int count; extern "C" __global__ void tick() { count++; }`

func ticker(e Env) *cuda.Module { return Keep(e, Must(cuda.Compile(e.Device, tickerSource))) }

func clearing(e Env) *cuda.Graph {
	x := upload[int32](e, 1)
	return Keep(e, Must(cuda.Capture(e.Device, func(s *gpudsp.Stream) error { return gpudsp.Clear(s, x) })))
}

// closing closes what was made.
func closing[T interface{ Close() error }](made T, err error) error {
	if err != nil {
		return err
	}
	return made.Close()
}

// bystanders each set up a call for another goroutine to make during a capture.
var bystanders = map[string]func(Env) func() error{
	"load a module": func(e Env) func() error {
		ticker(e) // so that the call need not compile
		return func() error { return Err(cuda.Compile(e.Device, tickerSource)) }
	},
	"find a kernel": func(e Env) func() error {
		m := ticker(e)
		return func() error { return Err(m.Kernel("tick")) }
	},
	"find a variable": func(e Env) func() error {
		m := ticker(e)
		return func() error { return Err(cuda.Global[int32](m, "count")) }
	},
	"first launch": func(e Env) func() error {
		k := Must(ticker(e).Kernel("tick"))
		return func() error { return errors.Join(k.Launch(e.Stream, one), e.Stream.Sync()) }
	},
	"close a module": func(e Env) func() error {
		m := ticker(e)
		Check(e, Must(m.Kernel("tick")).Launch(e.Stream, one))
		return m.Close
	},
	"first formula": func(e Env) func() error {
		x := upload[float32](e, 1)
		return func() error { return vec.Scale(e.Stream, x, x.View(), 2) }
	},
	"make a plan": func(e Env) func() error {
		return func() error { return Err(cufft.NewC2CBatch(e.Stream, 128, 1)) }
	},
	"first transform": func(e Env) func() error {
		plan, x := Keep(e, Must(cufft.NewC2CBatch(e.Stream, 1031, 1, cufft.WithBackend(cufft.Vendor)))), Alloc[complex64](e, 1031)
		return func() error { return errors.Join(plan.Forward(x, x.View()), e.Stream.Sync()) }
	},
	"close a plan": func(e Env) func() error {
		return Must(cufft.NewC2CBatch(e.Stream, 16, 1, cufft.WithBackend(cufft.Generated))).Close
	},
	"pin": func(e Env) func() error {
		return func() error { return Err(gpudsp.AllocPinned[int32](e.Device, 1<<20)) }
	},
	"unpin": func(e Env) func() error { return Must(gpudsp.AllocPinned[int32](e.Device, 1<<20)).Close },
	"use a buffer": func(e Env) func() error {
		return func() error {
			b := Must(gpudsp.Upload(e.Stream, make([]int32, 16<<20)))
			return errors.Join(Err(gpudsp.Download(e.Stream, b.View())), b.Close(), e.Stream.Sync())
		}
	},
	"trim": func(e Env) func() error {
		Check(e, closing(gpudsp.Alloc[int32](e.Stream, 16<<20)))
		return func() error { return errors.Join(e.Device.Trim(), Err(e.Device.Memory())) }
	},
	"use a stream": func(e Env) func() error {
		return func() error {
			s := e.NewStream()
			event := Must(s.Record())
			return errors.Join(event.Sync(), event.Close(), s.Close())
		}
	},
	"open a handle": func(e Env) func() error { return func() error { return closing(gpudsp.Open(e.Kind)) } },
	"empty graph": func(e Env) func() error {
		return func() error { return closing(cuda.Capture(e.Device, func(*gpudsp.Stream) error { return nil })) }
	},
	"replay a graph": func(e Env) func() error {
		g := clearing(e)
		return func() error { return errors.Join(g.Replay(e.Stream), e.Stream.Sync()) }
	},
	"close a graph": func(e Env) func() error {
		g := clearing(e)
		Check(e, g.Replay(e.Stream))
		return g.Close
	},
}

// A driver call that waits for the whole context aborts every open capture, so it must wait its turn.
func TestAnOpenCaptureSurvivesOtherGoroutines(t *testing.T) {
	patience := 10 * time.Millisecond // for the call to reach the driver
	if OnGPU {
		patience = time.Second
	}
	for name, setUp := range bystanders {
		t.Run(name, func(t *testing.T) {
			CUDA(t, func(e Env) {
				NeedNVRTC(e)
				call, x, done := setUp(e), upload[int32](e, 1), make(chan struct{})
				var callErr error
				g, err := cuda.Capture(e.Device, func(s *gpudsp.Stream) error {
					return errors.Join(s.Borrow(func(gpudsp.Lease) error { // which holds the capture open
						go func() {
							defer close(done)
							callErr = call()
						}()
						select {
						case <-done:
						case <-time.After(patience):
						}
						return nil
					}), gpudsp.Clear(s, x))
				})
				<-done
				Check(e, errors.Join(err, callErr))
				Check(e, Keep(e, g).Replay(e.Stream))
				holds(e, x, 0)
			})
		})
	}
}
