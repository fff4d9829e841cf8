package backend

import (
	"runtime"
	"sync"
	"time"
)

// CPU is the host as a device. Its queues run each piece of work at once, in
// the calling goroutine, so there is never anything to wait for.
type CPU struct{}

// Info implements [Source].
func (CPU) Info() (Info, error) {
	return Info{Name: "cpu", Model: runtime.GOARCH, TotalMemory: hostTotal(), Processors: runtime.GOMAXPROCS(0)}, nil
}

// Open implements [Source].
func (CPU) Open() (Device, error) { return cpuDevice{}, nil }

type cpuDevice struct{}

func (cpuDevice) Memory() (free, idle int64, err error) { return host.free(), 0, nil }
func (cpuDevice) Trim() error                           { return nil }
func (cpuDevice) Fault() error                          { return nil }
func (cpuDevice) NewQueue(int) (Queue, error)           { return cpuQueue{}, nil }
func (cpuDevice) NewEvent(bool) (Event, error)          { return 0, nil }
func (cpuDevice) SyncEvent(Event) error                 { return nil }
func (cpuDevice) CloseEvent(Event) error                { return nil }
func (cpuDevice) Enter() error                          { return nil }
func (cpuDevice) Leave() error                          { return nil }
func (cpuDevice) Close() error                          { return nil }

func (cpuDevice) Elapsed(start, end Event) (time.Duration, error) {
	return time.Duration(end - start), nil
}

func (cpuDevice) Pin(size int) (Mem, func() error, error) {
	m, err := cpuQueue{}.Alloc(size, true)
	return m, func() error { return cpuQueue{}.Free(m) }, err
}

type cpuQueue struct{}

func (cpuQueue) Alloc(size int, _ bool) (Mem, error) {
	if err := host.reserve(int64(size)); err != nil {
		return Mem{}, err
	}
	words := make([]uint64, (size+7)/8) // aligned for every element type
	return Mem{Host: Bytes(words)[:size], Size: size}, nil
}

func (cpuQueue) Free(m Mem) error {
	host.release(int64(m.Size))
	return nil
}

func (cpuQueue) Zero(m Mem) error {
	clear(m.Host)
	return nil
}

func (cpuQueue) Upload(dst Mem, src []byte) error {
	copy(dst.Host, src)
	return nil
}

func (cpuQueue) Download(dst []byte, src Mem) error {
	copy(dst, src.Host)
	return nil
}

// epoch is what the CPU's events count their nanoseconds from.
var epoch = sync.OnceValue(time.Now)

func (cpuQueue) Record(e *Event) error {
	*e = Event(time.Since(epoch()))
	return nil
}

func (q cpuQueue) Copy(dst, src Mem) error            { return q.Upload(dst, src.Host) }
func (cpuQueue) Fetch(dst, src Mem, from Queue) error { return from.Download(dst.Host, src) }
func (cpuQueue) Handle() uintptr                      { return 0 }
func (cpuQueue) Wait(Event) error                     { return nil }
func (cpuQueue) Sync() error                          { return nil }
func (cpuQueue) Close() error                         { return nil }
