package gpudsp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/device"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestManyGoroutinesOnAnyThread(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		const n = 1024
		var wg sync.WaitGroup
		for g := range 64 {
			wg.Go(func() {
				in := Noise[complex64](uint64(g), n)
				want := DFT(in, -1)
				s := e.Stream // half of them share a stream
				if g%2 == 0 {
					s = e.NewStream()
				}
				plan := Must(cufft.NewC2CBatch(s, n, 1))
				for range Size(10, 1000) {
					b := Must(gpudsp.Alloc[complex64](s, n))
					got := make([]complex64, n)
					for _, step := range []func() error{
						func() error { return gpudsp.CopyToDevice(s, b.MutView(), in) },
						func() error { return plan.Forward(b.MutView(), b.View()) },
						func() error { return gpudsp.CopyToHost(s, got, b.View()) },
						b.Close,
					} {
						runtime.Gosched()
						if err := step(); err != nil {
							e.Errorf("%+v", err)
							return
						}
					}
					Matches(e, "spectrum", got, want)
				}
				Keep(e, plan)
			})
		}
		wg.Wait()
	})
}

func TestLostBufferLastsAsLongAsItsWork(t *testing.T) {
	Each(t, func(e Env) {
		n := Size(1<<18, 16<<20) // 64 MiB
		out := Keep(e, Must(gpudsp.Alloc[int32](e.Stream, n-1)))
		before := Must(e.Device.Memory()).Allocated
		reader := e.NewStream()
		func() {
			in := Must(gpudsp.Upload(e.Stream, ramp(n)))
			Busy(e, reader)
			Check(e, gpudsp.Copy(reader, out.MutView(), Must(in.View().Slice(1, n))))
		}()
		if !Collected(func() bool { return Must(e.Device.Memory()).Allocated <= before }) {
			e.Fatal("the lost buffer was never released")
		}
		for range 20 { // each would zero the memory, if it got it too soon
			Check(e, Must(gpudsp.Alloc[int32](e.Stream, n)).Close())
		}
		Check(e, e.Stream.Sync())
		holds(e, reader, out.View(), ramp(n)[1:])
	})
}

func TestViewAloneKeepsEverythingAlive(t *testing.T) {
	Each(t, func(e Env) {
		view, stream := func() (gpudsp.View[int32], *gpudsp.Stream) {
			d := Must(gpudsp.Open(e.Kind))
			return Must(Must(gpudsp.Upload(Must(d.NewStream()), ramp(9))).View().Slice(0, 5)), Must(d.NewStream())
		}()
		Check(e, e.Device.Close())
		for range 3 {
			runtime.GC()
			holds(e, stream, view, ramp(5))
		}
		Check(e, stream.Device().Close())
	})
}

func permutations(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, p := range permutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(p), at, n-1))
		}
	}
	return all
}

func TestCloseInEveryOrder(t *testing.T) {
	Each(t, func(e Env) {
		Check(e, e.Device.Close())
		for _, order := range permutations(4) {
			d := Must(gpudsp.Open(e.Kind))
			s := Must(d.NewStream())
			plan := Must(cufft.NewC2CBatch(s, 10, 1))
			b := Must(gpudsp.Upload(s, Noise[complex64](1, 10)))
			view := b.MutView()
			run := func() error { return plan.Forward(view, view.View()) }
			Check(e, run())
			things := []io.Closer{d, s, plan, b}
			uses := []func() error{
				func() error { return Err(d.NewStream()) }, s.Sync, run,
				func() error { return Err(view.Slice(0, 1)) },
			}
			for _, i := range order {
				Check(e, errors.Join(things[i].Close(), things[i].Close()))
				Refused(e, uses[i](), gpudsp.ErrClosed)
				Refused(e, run(), gpudsp.ErrClosed)
			}
			if e.StandIn != nil && e.StandIn.Leaks() != "" {
				e.Errorf("order %v leaks %s", order, e.StandIn.Leaks())
			}
		}
	})
}

func TestCloseRacesWithUse(t *testing.T) {
	Each(t, func(e Env) {
		n := 8192
		if e.Imported() { // where each round loads a kernel
			n = 4
		}
		Check(e, e.Device.Close())
		for round := range Size(100, 300) {
			d := Must(gpudsp.Open(e.Kind))
			s1, s2 := Must(d.NewStream()), Must(d.NewStream())
			plan := Must(cufft.NewC2CBatch(s1, n, 16384/n))
			a, b := Must(gpudsp.Alloc[complex64](s1, 16384)), Must(gpudsp.Alloc[complex64](s2, 16384))
			p := Must(gpudsp.AllocPinned[complex64](d, 16384))
			calls := []func() error{
				d.Close, d.Close, s1.Close, s2.Close, plan.Close, a.Close, b.Close, p.Close, s1.Sync, d.Trim,
				func() error { return s2.Wait(e.Context()) },
				func() error { return plan.Forward(a.MutView(), b.View()) },
				func() error { return plan.On(s2).Inverse(b.MutView(), a.View()) },
				func() error { return gpudsp.Copy(s2, p.MutView(), a.View()) },
				func() error { return gpudsp.Copy(s1, b.MutView(), p.View()) },
				func() error { return p.Read(0, 1, func([]complex64) error { return nil }) },
				func() error { return Err(gpudsp.Download(s2, b.View())) },
				func() error { return Err(gpudsp.Alloc[int8](s1, 5)) },
				func() error { return Err(cufft.NewC2CBatch(s2, n, 1)) },
				func() error { return Err(s1.Record()) },
				func() error { return Err(d.NewStream()) },
			}
			var wg sync.WaitGroup
			for _, i := range Rand(uint64(round)).Perm(len(calls)) {
				wg.Go(func() {
					if err := calls[i](); err != nil && !errors.Is(err, gpudsp.ErrClosed) && !errors.Is(err, gpudsp.ErrBusy) {
						e.Errorf("round %d, call %d: %+v", round, i, err)
					}
				})
			}
			wg.Wait()
		}
	})
}

func TestBufferOutlivesItsStream(t *testing.T) {
	Each(t, func(e Env) {
		maker := e.NewStream()
		src := Keep(e, Must(gpudsp.Upload(maker, ramp(100))))
		b := Keep(e, Must(gpudsp.Alloc[int32](maker, 100)))
		Busy(e, maker)
		Check(e, errors.Join(gpudsp.Copy(maker, b.MutView(), src.View()), maker.Close()))
		holds(e, e.Stream, b.View(), ramp(100))
	})
}

func TestWaitCanBeGivenUp(t *testing.T) {
	Each(t, func(e Env) {
		src := Keep(e, Must(gpudsp.Upload(e.Stream, ramp(100))))
		p := Keep(e, Must(gpudsp.AllocPinned[int32](e.Device, 100)))
		Busy(e, e.Stream)
		Check(e, gpudsp.Copy(e.Stream, p.MutView(), src.View()))
		ended, cancel := context.WithCancel(e.Context())
		cancel()
		Refused(e, e.Stream.Wait(ended), context.Canceled)
		Check(e, e.Stream.Wait(e.Context()))
		holds(e, e.Stream, p.View(), ramp(100))
	})
}

func TestZeroAndNilValues(t *testing.T) {
	Each(t, func(e Env) {
		view := Keep(e, Must(gpudsp.Alloc[complex64](e.Stream, 1))).MutView()
		var none gpudsp.MutView[complex64]
		errs := []error{
			gpudsp.Copy(e.Stream, none, none.View()), gpudsp.Copy(e.Stream, view, none.View()), gpudsp.Clear(e.Stream, none),
			gpudsp.CopyToDevice(e.Stream, none, nil), gpudsp.CopyToHost(e.Stream, nil, none.View()),
			Err(gpudsp.Download(e.Stream, none.View())), Err(none.Slice(0, 0)), Err(gpudsp.Reinterpret[int8](none.View())),
			Keep(e, Must(cufft.NewC2CBatch(e.Stream, 1, 1))).Forward(none, view.View()),
			e.Stream.Borrow(nil), e.Stream.Borrow(func(gpudsp.Lease) error { return nil }, gpudsp.Use{}),
			e.Stream.Wait(nil), //nolint:staticcheck // the nil is the point
			Err(e.Device.NewStream(nil)), Err(cufft.NewC2CBatch(e.Stream, 1, 1, nil)),
			Keep(e, Must(gpudsp.AllocPinned[int8](e.Device, 1))).Read(0, 1, nil),
		}
		errs = append(errs, useUnset(e, view, nil, nil, nil, nil, nil, nil)...)
		errs = append(errs, useUnset(e, view, new(gpudsp.Device), new(gpudsp.Stream), new(gpudsp.Event),
			new(gpudsp.DeviceSlice[complex64]), new(gpudsp.PinnedSlice[complex64]), new(cufft.Plan[complex64]))...)
		for i, err := range errs {
			if !errors.Is(err, gpudsp.ErrInvalid) {
				e.Errorf("call %d: got %v", i, err)
			}
		}
	})
}

// useUnset calls every entry point of values that were never opened.
func useUnset(e Env, view gpudsp.MutView[complex64], d *gpudsp.Device, s *gpudsp.Stream, event *gpudsp.Event,
	b *gpudsp.DeviceSlice[complex64], p *gpudsp.PinnedSlice[complex64], plan *cufft.Plan[complex64],
) []error {
	Check(e, errors.Join(d.Close(), s.Close(), event.Close(), b.Close(), p.Close(), plan.Close(), d.FallbackReason()))
	if got := fmt.Sprint(d, d.Info().Name, b.Len(), p.Len(), plan.InputLen(), plan.OutputLen(), s.Device() == nil); got != "no device0 0 0 0 true" {
		e.Errorf("got %q", got)
	}
	return []error{
		Err(d.NewStream()), Err(d.Memory()), d.Trim(), Err(gpudsp.AllocPinned[int8](d, 1)),
		s.Sync(), s.Wait(e.Context()), Err(s.Record()), s.After(event), s.Borrow(func(gpudsp.Lease) error { return nil }),
		Err(gpudsp.Alloc[int8](s, 1)), Err(gpudsp.Upload(s, []int8{1})), Err(gpudsp.Download(s, view.View())),
		gpudsp.Copy(s, view, view.View()), gpudsp.Clear(s, view), gpudsp.CopyToDevice(s, view, []complex64{1}),
		gpudsp.Transfer(s, view, e.Stream, view.View()), gpudsp.Transfer(e.Stream, view, s, view.View()),
		event.Sync(), Err(event.Since(event)), e.Stream.After(event),
		gpudsp.Clear(e.Stream, b.MutView()), gpudsp.Clear(e.Stream, p.MutView()), p.Write(0, 0, func([]complex64) error { return nil }),
		Err(cufft.NewC2CBatch(s, 1, 1)), plan.Forward(view, view.View()), plan.On(e.Stream).Inverse(view, view.View()),
		Keep(e, Must(cufft.NewC2CBatch(e.Stream, 1, 1))).On(s).Forward(view, view.View()),
	}
}

func TestErrorsCarryAStack(t *testing.T) {
	Each(t, func(e Env) {
		b := Must(gpudsp.Alloc[int32](e.Stream, 2))
		errs := []error{gpudsp.CopyToDevice(e.Stream, b.MutView(), nil), Err(gpudsp.Alloc[int8](e.Stream, 1<<60)), Err(gpudsp.Open("?"))}
		Check(e, b.Close())
		for _, err := range append(errs, gpudsp.Clear(e.Stream, b.MutView()), Err(cufft.NewC2CBatch(e.Stream, 0, 1))) {
			Refused(e, fmt.Errorf("%+v", err), nil, "lifetime_test.go:") //nolint:errorlint // it is the text that is tested
		}
	})
}

func TestCopiesOfHandlesKeepThemOpen(t *testing.T) {
	Each(t, func(e Env) {
		d := *Must(gpudsp.Open(e.Kind))
		s := *Must(d.NewStream())
		for range 3 {
			runtime.GC()
			time.Sleep(time.Millisecond)
			Check(e, errors.Join(s.Sync(), Err(d.Memory())))
		}
		Check(e, d.Close())
	})
}

func TestLostHandleLeavesOtherHandlesBuffers(t *testing.T) {
	Each(t, func(e Env) {
		b := Must(gpudsp.Upload(e.Stream, ramp(3)))
		func() {
			defer runtime.KeepAlive(Must(gpudsp.Open(e.Kind)))
			Check(e, e.Device.Close())
		}()
		for range 3 {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
		_, s := Open(e, e.Kind)
		holds(e, s, b.View(), ramp(3))
	})
}

// Otherwise a program that closes a device to recover from a fault, or to get its memory back, could open it too soon.
func TestCloseWaitsForWhatTheCollectorIsReleasing(t *testing.T) {
	if !InChild(t) { // where no other test has left a handle open
		return
	}
	d, _ := Open(t, Default)
	var begun, released atomic.Bool
	closing := make(chan struct{})
	Must((*core.Device)(d).NewResource("test", func(device.Device) (core.Parts, error) {
		return core.Parts{Mem: core.Token, Release: func() error {
			begun.Store(true)
			<-closing
			time.Sleep(50 * time.Millisecond)
			released.Store(true)
			return nil
		}}, nil
	}))
	collected := Collected(begun.Load)
	close(closing)
	if Check(t, d.Close()); !collected || !released.Load() {
		t.Errorf("collected: %v; released when Close returned: %v", collected, released.Load())
	}
}

func TestLostBuffersMakeRoom(t *testing.T) {
	Filling(t, func(e Env) {
		for range 2 * e.Device.Info().TotalMemory / int64(e.LargeBuffer()) {
			Must(gpudsp.Alloc[uint8](e.Stream, e.LargeBuffer()))
		}
	})
}
