//go:build gpu

package gorgonia_test

import (
	"errors"
	"slices"
	"testing"

	"gorgonia.org/cu"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

// A counter adds 1 to an array many times. That takes the GPU far longer than
// queuing it takes the host, so a reader that does not wait sees too little.
type counter struct {
	*fixture
	kernel  axpy
	y, ones cu.DevicePtr
}

const counterLen = 1 << 24

// counterRounds is small under -short, which is how the sanitizer runs.
func counterRounds() int {
	if testing.Short() {
		return 2
	}
	return 400
}

func newCounter(t *testing.T) counter {
	t.Helper()
	f := newFixture(t)
	c := counter{f, f.axpy(), upload(f, make([]float32, counterLen)), upload(f, slices.Repeat([]float32{1}, counterLen))}
	f.check(f.ctx.Do(cu.Synchronize))
	return c
}

func (c counter) count(stream cu.Stream, y cu.DevicePtr) error {
	for range counterRounds() {
		if err := c.kernel.launch(stream, y, c.ones, 1, counterLen); err != nil {
			return err
		}
	}
	return nil
}

func (c counter) wrap() *gpudsp.DeviceSlice[float32] {
	c.Helper()
	buf, err := gorgonia.Wrap[float32](c.stream, c.y, counterLen)
	c.check(err)
	c.later(buf.Close)
	return buf
}

// queue counts on a stream of gpudsp's.
func (c counter) queue(s *gpudsp.Stream, buf *gpudsp.DeviceSlice[float32]) {
	c.Helper()
	c.check(gorgonia.Queue(s, func(stream cu.Stream, ptrs []cu.DevicePtr) error {
		return c.count(stream, ptrs[0])
	}, buf.MutView().Use()))
}

// wantDone reads the count with gpudsp.
func (c counter) wantDone(buf *gpudsp.DeviceSlice[float32]) {
	c.Helper()
	got, err := gpudsp.Download(c.stream, must(buf.View().Slice(0, 1)))
	c.check(err)
	if got[0] != float32(counterRounds()) {
		c.Errorf("gpudsp read %v, want %d", got[0], counterRounds())
	}
}

// wantDoneAt reads the count with gorgonia, in the current context.
func (c counter) wantDoneAt(y cu.DevicePtr) error {
	got := make([]float32, 1)
	err := toHost(got, y)
	if got[0] != float32(counterRounds()) {
		c.Errorf("gorgonia read %v, want %d", got[0], counterRounds())
	}
	return err
}

// onGorgoniasStreams runs test with each kind of stream that gpudsp does not know.
func onGorgoniasStreams(t *testing.T, test func(counter, cu.Stream)) {
	t.Run("default stream", func(t *testing.T) { test(newCounter(t), cu.NoStream) })
	t.Run("own stream", func(t *testing.T) {
		c := newCounter(t)
		test(c, c.ownStream())
	})
}

func TestWrapWaitsForGorgonia(t *testing.T) {
	onGorgoniasStreams(t, func(c counter, stream cu.Stream) {
		c.check(c.ctx.Do(func() error { return c.count(stream, c.y) }))
		c.wantDone(c.wrap())
	})
}

func TestLendWaitsForGorgoniaEvenAfterAnError(t *testing.T) {
	onGorgoniasStreams(t, func(c counter, stream cu.Stream) {
		buf, stop := c.wrap(), errors.New("stop")
		err := gorgonia.Lend(c.stream, func(_ cu.Stream, ptrs []cu.DevicePtr) error {
			if err := c.count(stream, ptrs[0]); err != nil {
				return err
			}
			return stop
		}, buf.MutView().Use())
		if !errors.Is(err, stop) {
			c.Fatalf("got %v, want the function's error", err)
		}
		c.wantDone(buf)
	})
}

func TestLendWaitsForAnotherStream(t *testing.T) {
	c := newCounter(t)
	buf := c.wrap()
	c.queue(must(c.dev.NewStream()), buf)
	c.check(gorgonia.Lend(c.stream, func(_ cu.Stream, ptrs []cu.DevicePtr) error {
		return c.wantDoneAt(ptrs[0])
	}, buf.View().Use()))
}

func TestQueuedWorkOrdersStreams(t *testing.T) {
	c := newCounter(t)
	buf := c.wrap()
	c.queue(must(c.dev.NewStream()), buf)
	c.wantDone(buf)
}

func TestCloseWaitsBeforeGivingMemoryBack(t *testing.T) {
	c := newCounter(t)
	buf := c.wrap()
	c.queue(c.stream, buf)
	c.check(buf.Close())
	c.check(c.ctx.Do(func() error { return c.wantDoneAt(c.y) }))
}
