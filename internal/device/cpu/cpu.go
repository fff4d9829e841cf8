// Package cpu is the host as a device. Its queues run each piece of work at once, in the
// calling goroutine, so there is never anything to wait for.
package cpu

import (
	"runtime"
	"sync"
	"time"

	"github.com/gpudsp/gpudsp/internal/chain"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/fir"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/iir"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/route"
	"github.com/gpudsp/gpudsp/internal/simd"
	"github.com/gpudsp/gpudsp/internal/tile"
)

// Driver finds the CPU.
var Driver = device.Driver{
	Kind: "cpu", Single: true,
	Sources:   func() ([]device.Source, error) { return []device.Source{Source{}}, nil },
	Automatic: func() (device.Source, error) { return Source{}, nil },
}

// Source is the CPU.
type Source struct{}

// Info implements [device.Source].
func (Source) Info() (device.Info, error) {
	return device.Info{Name: "cpu", Model: runtime.GOARCH, TotalMemory: hostmem.Total(), Processors: runtime.GOMAXPROCS(0)}, nil
}

// Standing implements [device.Source].
func (Source) Standing() device.Standing {
	return device.Standing{Class: device.Software, Complete: true}
}

// Open implements [device.Source].
func (Source) Open() (device.Device, error) { return cpuDevice{}, nil }

type cpuDevice struct{}

func (cpuDevice) Memory() (free, idle int64, err error) { return hostmem.Free(), 0, nil }
func (cpuDevice) Trim() error                           { return nil }
func (cpuDevice) Fault() error                          { return nil }
func (cpuDevice) NewQueue(int) (device.Queue, error)    { return queue{}, nil }
func (cpuDevice) NewEvent(bool) (device.Event, error)   { return 0, nil }
func (cpuDevice) SyncEvent(device.Event) error          { return nil }
func (cpuDevice) CloseEvent(device.Event) error         { return nil }
func (cpuDevice) RunsOnHost()                           {}
func (cpuDevice) Enter() error                          { return nil }
func (cpuDevice) Leave() error                          { return nil }
func (cpuDevice) Close() error                          { return nil }

func (cpuDevice) Caps() device.Caps { return device.Caps{OwnCascade: true} }

func (cpuDevice) Compile(p *op.Program) (device.Executable, error) {
	loop := func(l *op.Loop) (route.Kernel, error) { return tile.Compile(l) }
	return route.Compiler{
		Device: "the CPU device", Loop: loop, Chain: chain.Compile, Library: newFFT,
		Polyphase: fir.Polyphase, FilterBank: fir.FilterBank, Baseband: fir.Baseband,
		Cascade: func(c *op.Cascade) route.Kernel { return iir.Cascade{Cascade: c} },
	}.Compile(p)
}

func (cpuDevice) Elapsed(start, end device.Event) (time.Duration, error) {
	return time.Duration(end - start), nil
}

func (cpuDevice) Pin(size int) (device.Mem, func() error, error) {
	m, err := queue{}.Alloc(size, true)
	return m, func() error { return queue{}.Free(m) }, err
}

type buffer []byte

func (b *buffer) Host() []byte { return *b }

type queue struct{}

func (queue) Alloc(size int, _ bool) (device.Mem, error) {
	if err := hostmem.Reserve(int64(size)); err != nil {
		return device.Mem{}, err
	}
	b := buffer(raw.Bytes(simd.Aligned[uint64]((size + 7) / 8))[:size])
	return device.Mem{Buf: &b, Size: size}, nil
}

func (queue) Free(m device.Mem) error {
	hostmem.Release(int64(m.Size))
	return nil
}

func (queue) Zero(m device.Mem) error {
	clear(m.Host())
	return nil
}

func (queue) Upload(dst device.Mem, src []byte) error {
	copy(dst.Host(), src)
	return nil
}

func (queue) Download(dst []byte, src device.Mem) error {
	copy(dst, src.Host())
	return nil
}

// epoch is what the CPU's events count their nanoseconds from.
var epoch = sync.OnceValue(time.Now)

func (queue) Record(e *device.Event) error {
	*e = device.Event(time.Since(epoch()))
	return nil
}

func (q queue) Copy(dst, src device.Mem) error { return q.Upload(dst, src.Host()) }
func (queue) Wait(device.Event) error          { return nil }
func (queue) Sync() error                      { return nil }
func (queue) Close() error                     { return nil }
