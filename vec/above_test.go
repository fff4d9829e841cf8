package vec_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cuda"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
)

// The search itself is tested in package compact.

func ExampleAbove() {
	dev := Must(gpudsp.Open("auto"))
	defer dev.Close()
	stream := Must(dev.NewStream())

	src := Must(gpudsp.Upload(stream, []float32{1, 7, 2, 5, 9, 8}))
	buffer := Must(vec.NewHitBuffer(stream, 2))
	var hits vec.Hits
	Must(0, vec.Above(stream, buffer, src.View(), 5))
	Must(0, buffer.Read(stream, &hits))
	fmt.Printf("%+v\n", hits)
	// Output: {List:[{Index:1 Value:7} {Index:4 Value:9}] Count:3 Overflow:true}
}

func TestAboveRefusesMisuse(t *testing.T) {
	CallUnset(t, new(vec.HitBuffer))
	ComputingNatively(t, func(e Env) {
		s := e.Stream
		Refused(e, Err(vec.NewHitBuffer(s, -1)), gpudsp.ErrLength, "capacity")
		Refused(e, Err(vec.NewHitBuffer(s, math.MaxInt)), gpudsp.ErrLength, "capacity")
		Refused(e, Err(vec.NewHitBuffer(nil, 1)), gpudsp.ErrInvalid)

		buffer, src, closed := Must(vec.NewHitBuffer(s, 4)), Upload(e, []float32{0, 3}).View(), Must(gpudsp.Alloc[float32](s, 2))
		var hits vec.Hits
		if allocs := Allocs(5, func() { Check(e.T, errors.Join(vec.Above(s, buffer, src, 1), buffer.Read(s, &hits))) }); allocs > 0 && !Race {
			e.Errorf("a search and a read allocate %v times", allocs)
		}
		Check(e, closed.Close())
		Refused(e, vec.Above(s, buffer, closed.View(), 1), gpudsp.ErrClosed)
		Refused(e, vec.Above(s, buffer, src, float32(math.NaN())), gpudsp.ErrInvalid, "threshold")
		Refused(e, vec.Above(s, buffer, src, float32(math.Inf(-1))), gpudsp.ErrInvalid, "threshold")
		Refused(e, vec.Above(s, nil, src, 1), gpudsp.ErrInvalid, "hit buffer")
		Refused(e, vec.Above(nil, buffer, src, 1), gpudsp.ErrInvalid)
		Refused(e, buffer.Read(s, nil), gpudsp.ErrInvalid, "dst")
		if Check(e, buffer.Read(s, &hits)); !slices.Equal(hits.List, []vec.Hit{{Index: 1, Value: 3}}) || hits.Count != 1 || hits.Overflow {
			e.Errorf("after refusals the hits are %v", hits)
		}
		Check(e, errors.Join(buffer.Close(), buffer.Close()))
		Refused(e, vec.Above(s, buffer, src, 1), gpudsp.ErrClosed)
		Refused(e, buffer.Read(s, &hits), gpudsp.ErrClosed)
	})
}

// Whichever search was the last, a read must have its count and its list. The longer list takes two copies.
func TestStreamsShareAHitBuffer(t *testing.T) {
	Computing(t, func(e Env) {
		buffer := Keep(e, Must(vec.NewHitBuffer(e.Stream, 2000)))
		var wg sync.WaitGroup
		for _, n := range []int{3, 2000} {
			s, src := e.NewStream(), Upload(e, slices.Repeat([]float32{float32(n)}, n)).View()
			wg.Go(func() {
				var hits vec.Hits
				for range 20 {
					err := errors.Join(vec.Above(s, buffer, src, 0), buffer.Read(s, &hits))
					if err != nil || hits.Count == 0 || len(hits.List) != hits.Count || slices.ContainsFunc(hits.List, func(h vec.Hit) bool { return int(h.Value) != hits.Count }) {
						e.Errorf("got a list of %d, a count of %d and the error %v", len(hits.List), hits.Count, err)
					}
				}
			})
		}
		wg.Wait()
	})
}

func TestAboveReplaysInAGraph(t *testing.T) {
	CUDA(t, func(e Env) {
		NeedNVRTC(e)
		buffer, src := Keep(e, Must(vec.NewHitBuffer(e.Stream, 4))), Alloc[float32](e, 5000)
		var hits vec.Hits
		g := Keep(e, Must(cuda.Capture(e.Device, func(s *gpudsp.Stream) error {
			Refused(e, buffer.Read(s, &hits), cuda.ErrCapture)
			return vec.Above(s, buffer, src.View(), 1)
		})))
		Check(e, errors.Join(gpudsp.CopyToDevice(e.Stream, Part(src, 4321, 4322), []float32{2}), g.Replay(e.Stream), buffer.Read(e.Stream, &hits)))
		if e.StandIn == nil && !slices.Equal(hits.List, []vec.Hit{{Index: 4321, Value: 2}}) {
			e.Errorf("got %v", hits)
		}
	})
}
