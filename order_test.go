package gpudsp_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestReadWaitsForWriteAndWriteForRead(t *testing.T) {
	Each(t, func(e Env) {
		const n = 1000
		slow, fast := e.NewStream(), e.NewStream()
		src := Keep(e, Must(gpudsp.Upload(e.Stream, ramp(n))))
		mid, dst := Keep(e, Must(gpudsp.Alloc[int32](e.Stream, n))), Keep(e, Must(gpudsp.Alloc[int32](e.Stream, n)))
		Busy(e, slow)
		Check(e, gpudsp.Copy(slow, mid.MutView(), src.View()))
		holds(e, fast, mid.View(), ramp(n))

		Busy(e, slow)
		Check(e, gpudsp.Copy(slow, dst.MutView(), mid.View()))
		Check(e, gpudsp.Clear(fast, Must(mid.MutView().Slice(n-1, n))))
		Check(e, fast.Sync())
		holds(e, slow, dst.View(), ramp(n))
	})
}

// Random copies between ranges of a few buffers, on random streams, must give
// what they give when done one after another. The ranges are many and small, so
// that the logs overflow and are merged, and events are reused.
func TestStreamsAgreeWithASequentialModel(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		const n = 600
		for seed := range uint64(Size(4, 12)) {
			rng := Rand(seed)
			streams := []*gpudsp.Stream{e.NewStream(), e.NewStream(), e.NewStream(), e.NewStream()}
			pinned := Keep(e, Must(gpudsp.AllocPinned[int32](e.Device, n)))
			buffers := []*gpudsp.DeviceSlice[int32]{Must(gpudsp.Upload(streams[0], ramp(n))), Must(gpudsp.Alloc[int32](streams[1], n))}
			views := []gpudsp.MutView[int32]{buffers[0].MutView(), buffers[1].MutView(), pinned.MutView()}
			model := [][]int32{ramp(n), make([]int32, n), make([]int32, n)}
			Busy(e, streams[seed%4])
			for step := range 5000 {
				k, to, from := rng.IntN(len(streams)), rng.IntN(3), rng.IntN(3)
				size := 1 + rng.IntN(1+int(seed%4)*20)
				d, s := rng.IntN(n-size), rng.IntN(n-size)
				switch r := rng.IntN(1000); {
				case r < 1: // another stream takes this one's place
					Check(e, streams[k].Close())
					streams[k] = e.NewStream()
				case r < 4 && to < 2: // another buffer takes this one's place
					fresh := Must(gpudsp.Alloc[int32](streams[k], n))
					Check(e, gpudsp.Copy(streams[rng.IntN(4)], fresh.MutView(), views[to].View()))
					Check(e, buffers[to].Close())
					buffers[to], views[to] = fresh, fresh.MutView()
				case r < 10 && step > 2500:
					Check(e, pinned.Write(d, d+size, func(x []int32) error {
						if !slices.Equal(x, model[2][d:d+size]) {
							e.Fatalf("seed %d, step %d: the host sees %v, want %v", seed, step, x, model[2][d:d+size])
						}
						x[0], model[2][d] = int32(-step), int32(-step)
						return nil
					}))
				default:
					Check(e, gpudsp.Copy(streams[k], Must(views[to].Slice(d, d+size)), Must(views[from].View().Slice(s, s+size))))
					copy(model[to][d:], model[from][s:s+size])
				}
			}
			for i, v := range views {
				holds(e, streams[i], v.View(), model[i])
			}
			for _, s := range streams {
				Check(e, s.Close())
			}
		}
	})
}

// Whole-buffer writes from several goroutines must never be seen mixed.
func TestConcurrentStreamsNeverTear(t *testing.T) {
	Alone(t)
	Each(t, func(e Env) {
		n := Size(1<<12, 1<<20)
		shared := Keep(e, Must(gpudsp.Alloc[int32](e.Stream, n)))
		var wg sync.WaitGroup
		for g := range 6 {
			s := e.NewStream()
			own := Keep(e, Must(gpudsp.Upload(s, slices.Repeat([]int32{int32(g + 1)}, n))))
			wg.Go(func() {
				for range 50 {
					if err := gpudsp.Copy(s, shared.MutView(), own.View()); err != nil {
						e.Error(err)
					}
					if got := Must(gpudsp.Download(s, shared.View())); slices.Min(got) != slices.Max(got) {
						e.Errorf("saw values from %d to %d at once", slices.Min(got), slices.Max(got))
					}
				}
			})
		}
		wg.Wait()
	})
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	Each(t, func(e Env) {
		other := e.NewStream()
		p := Keep(e, Must(gpudsp.AllocPinned[complex64](e.Device, 64)))
		b := Keep(e, Must(gpudsp.Alloc[complex64](e.Stream, 64)))
		plan := Keep(e, Must(cufft.NewC2CBatch(other, 64, 1)))
		round := func() {
			Check(e.T, p.Write(0, 64, func([]complex64) error { return nil }))
			Check(e.T, gpudsp.Copy(e.Stream, b.MutView(), p.View()))
			Check(e.T, plan.Forward(b.MutView(), b.View()))
			Check(e.T, other.Sync())
		}
		round()
		if allocs := Allocs(200, round); allocs != 0 && (!Race || !e.Imported()) { // under the race detector a sync.Pool drops values
			e.Errorf("a round over two streams allocates %v times", allocs)
		}
	})
}

// A buffer's log is bounded, so the write is merged with the reads that follow it.
func TestWriteIsRememberedBehindManyReads(t *testing.T) {
	Each(t, func(e Env) {
		const n = 200
		other, b, sink := e.NewStream(), Upload(e, ramp(n)), Alloc[int32](e, 1)
		Busy(e, e.Stream)
		Check(e, gpudsp.Clear(e.Stream, Part(b, 0, 1)))
		for i := 1; i < n; i++ {
			Check(e, gpudsp.Copy(e.Stream, sink, Part(b, i, i+1).View()))
		}
		holds(e, other, Part(b, 0, 1).View(), []int32{0})
	})
}

func TestWriteWaitsForWrite(t *testing.T) {
	Each(t, func(e Env) {
		other, src, b := e.NewStream(), Upload(e, ramp(4)), Upload(e, ramp(4))
		Busy(e, e.Stream)
		Check(e, gpudsp.Clear(e.Stream, b))
		Check(e, gpudsp.Copy(other, b, src.View()))
		Check(e, other.Sync())
		holds(e, e.Stream, b.View(), ramp(4))
	})
}
