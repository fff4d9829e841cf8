//go:build gpu

package gorgonia_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/interop/gorgonia"
)

// blockSize is a whole number of the GPU's pages, so the driver does not round it.
const blockSize = 4 << 20

func TestWrapDoesNotFree(t *testing.T) {
	f := newFixture(t)
	ptr := f.alloc(blockSize)
	buf, err := gorgonia.Wrap[uint8](f.stream, ptr+256, blockSize-256)
	f.check(err)
	f.check(buf.Close())
	if err := gpudsp.Clear(f.stream, buf.MutView()); !errors.Is(err, gpudsp.ErrClosed) {
		t.Errorf("use after Close gave %v", err)
	}
	f.check(f.free(ptr))
}

func TestAdoptFreesOnceOnClose(t *testing.T) {
	f := newFixture(t)
	ptr := f.alloc(blockSize)
	buf, err := gorgonia.Adopt[uint8](f.stream, ptr, blockSize)
	f.check(err)
	f.check(gpudsp.Clear(f.stream, buf.MutView()))
	runtime.GC()
	if !f.allocated(ptr) {
		t.Fatal("freed before Close")
	}
	f.check(buf.Close())
	if f.allocated(ptr) {
		t.Fatal("not freed by Close")
	}
	next := f.alloc(blockSize) // usually at the same address
	f.check(buf.Close())
	f.check(f.free(next))
}

func TestAdoptFreesAForgottenSlice(t *testing.T) {
	f := newFixture(t)
	ptr := f.alloc(blockSize)
	_, err := gorgonia.Adopt[uint8](f.stream, ptr, blockSize)
	f.check(err)
	for deadline := time.Now().Add(10 * time.Second); f.allocated(ptr); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("not freed after collection")
		}
	}
}

func TestDeviceOutlivesContext(t *testing.T) {
	f := newFixture(t)
	buf, err := gpudsp.Upload(f.stream, []int32{7})
	f.check(err)
	f.check(f.ctx.Close())
	f.check(f.ctx.Close())
	if err := f.ctx.Do(func() error { return nil }); !errors.Is(err, gpudsp.ErrClosed) {
		t.Errorf("use after Close gave %v", err)
	}
	if got, err := gpudsp.Download(f.stream, buf.View()); err != nil || got[0] != 7 {
		t.Errorf("got %v, %v; want [7]", got, err)
	}
}

func TestContextOutlivesDevice(t *testing.T) {
	f := newFixture(t)
	ptr := upload(f, []int32{7})
	f.check(f.dev.Close())
	got := make([]int32, 1)
	if err := f.ctx.Do(func() error { return toHost(got, ptr) }); err != nil || got[0] != 7 {
		t.Errorf("got %v, %v; want [7]", got, err)
	}
}
