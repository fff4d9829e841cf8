package core

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// A Device is one handle to a device.
type Device struct {
	h      *handle
	anchor *anchor
}

type handle struct {
	dev      *hardware
	fallback error // why "auto" chose the CPU
	closing  sync.Once
	closed   bool // guarded by dev.mu
}

// hardware is the state that all handles to one device share.
type hardware struct {
	backend  device.Device
	source   device.Source
	info     device.Info
	serial   int    // orders devices, for work that spans two
	service  *queue // frees what several streams used; no user work goes here
	handles  int    // guarded by registry.mu
	cache    cache
	releases releases

	streams   atomic.Int32 // how many users have open
	captures  atomic.Int32 // len(capturers), for a test without the lock
	allocated atomic.Int64 // bytes in buffers

	mu        sync.Mutex
	issued    sync.Cond // signalled when any queue's issued grows
	refs      int       // one for all handles, one for each resource and each call in progress
	closed    bool
	queues    map[*queue]struct{}
	resources map[*resource]struct{}
	capturers map[int]struct{} // the threads that are capturing a graph
}

var registry struct {
	mu      sync.Mutex
	devices map[device.Source]*hardware
	opened  int
}

func openSource(source device.Source, fallback error) (*Device, error) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	dev := registry.devices[source]
	if dev != nil {
		if err := dev.backend.Fault(); err != nil {
			return nil, err
		}
	}
	if dev == nil || dev.handles == 0 && !dev.revive() {
		var err error
		if dev, err = newDevice(source); err != nil {
			return nil, err
		}
		if registry.devices == nil {
			registry.devices = map[device.Source]*hardware{}
		}
		registry.devices[source] = dev
		registry.opened++
		dev.serial = registry.opened
	}
	dev.handles++
	h := &handle{dev: dev, fallback: fallback}
	d := &Device{h, new(anchor)}
	whenLost(d.anchor, waitingLane, func() error { return h.close(true) })
	return d, nil
}

// revive takes the handles' reference again, if a resource has kept the device open
// since its last handle was lost.
func (dev *hardware) revive() bool {
	dev.mu.Lock()
	defer dev.mu.Unlock()
	if dev.refs == 0 {
		return false
	}
	dev.refs++
	return true
}

func newDevice(source device.Source) (*hardware, error) {
	info, err := source.Info()
	if err != nil {
		return nil, err
	}
	b, err := source.Open()
	if err != nil {
		return nil, err
	}
	service, err := b.NewQueue(0)
	if err != nil {
		return nil, errs.First(err, b.Close())
	}
	dev := &hardware{
		backend: b, source: source, info: info, refs: 1,
		queues:    map[*queue]struct{}{},
		resources: map[*resource]struct{}{},
		capturers: map[int]struct{}{},
	}
	dev.issued.L, dev.releases.changed.L = &dev.mu, &dev.mu
	dev.service = newQueue(dev, service)
	return dev, nil
}

// Info describes the device. It is zero for a nil or zero Device.
func (d *Device) Info() device.Info {
	if d == nil || d.h == nil {
		return device.Info{}
	}
	return d.h.dev.info
}

// Has reports whether the backend of d is an Ability, such as [device.Host].
func Has[Ability any](d *Device) bool {
	if d == nil || d.h == nil {
		return false
	}
	_, ok := d.h.dev.backend.(Ability)
	return ok
}

// Fallback returns why "auto" chose the CPU, or nil.
func (d *Device) Fallback() error {
	if d == nil || d.h == nil {
		return nil
	}
	return d.h.fallback
}

// Hold calls fn with the backend, which stays open until fn returns.
func (d *Device) Hold(fn func(device.Device) error) (err error) {
	if d == nil || d.h == nil {
		return Unset("device")
	}
	dev := d.h.dev
	dev.mu.Lock()
	if d.h.closed {
		dev.mu.Unlock()
		return closed("device")
	}
	dev.refs++
	dev.mu.Unlock()
	defer func() {
		err = errs.First(err, dev.unref())
		runtime.KeepAlive(d)
	}()
	if err := dev.backend.Fault(); err != nil {
		return err
	}
	return fn(dev.backend)
}

// Memory returns the bytes that are free, in buffers, and kept idle.
func (d *Device) Memory() (free, allocated, idle int64, err error) {
	err = d.Hold(func(b device.Device) (err error) {
		free, idle, err = b.Memory()
		allocated = d.h.dev.allocated.Load()
		return err
	})
	return free, allocated, idle, err
}

// Trim waits for the queued work and gives all idle memory back.
func (d *Device) Trim() error {
	return d.Hold(func(device.Device) error { return d.h.dev.reclaim() })
}

// reclaim lets every queued free happen, then empties the pool.
func (dev *hardware) reclaim() error {
	dev.mu.Lock()
	queues := slices.Collect(maps.Keys(dev.queues))
	dev.mu.Unlock()
	var err error
	for _, q := range append(queues, dev.service) {
		if q.recording == nil {
			err = errs.First(err, q.sync())
		}
	}
	return errs.First(err, dev.backend.Trim())
}

// withRoom calls try, and if memory is short reclaims some and calls it again.
func (dev *hardware) withRoom(try func() error) error {
	err := try()
	if !errors.Is(err, device.ErrOutOfMemory) {
		return err
	}
	if !collectLost() {
		// Some cleanups free nothing until the work that they wait for is done.
		if err := dev.reclaim(); err != nil {
			return err
		}
		collectLost()
	}
	if err := dev.reclaim(); err != nil {
		return err
	}
	return try()
}

// Close closes the handle and its streams. The last handle to a device also
// closes everything else on it.
func (d *Device) Close() error {
	if d == nil || d.h == nil {
		return nil
	}
	defer runtime.KeepAlive(d)
	return d.h.close(false)
}

// close closes the handle. One that was only lost leaves the resources open, since
// they may have come from another handle and be in use.
func (h *handle) close(lost bool) (err error) {
	h.closing.Do(func() {
		dev := h.dev
		dev.mu.Lock()
		h.closed = true
		queues := slices.Collect(maps.Keys(dev.queues))
		dev.mu.Unlock()
		for _, q := range queues {
			if q.handle == h {
				err = errs.First(err, q.close())
			}
		}

		registry.mu.Lock()
		dev.handles--
		last := dev.handles == 0
		if last && !lost {
			delete(registry.devices, dev.source)
		}
		var cached []*entry
		if last {
			cached = dev.cache.dropAll()
		}
		registry.mu.Unlock()
		for _, e := range cached {
			err = errs.First(err, e.close())
		}
		if last && !lost {
			err = errs.First(err, dev.closeResources())
		}
		if last {
			err = errs.First(err, dev.unref())
		}
	})
	return err
}

func (dev *hardware) closeResources() error {
	dev.mu.Lock()
	dev.closed = true
	resources := slices.Collect(maps.Keys(dev.resources))
	dev.mu.Unlock()
	var err error
	for _, r := range resources {
		err = errs.First(err, r.close())
	}
	dev.releases.waitForLost()
	return err
}

// unref drops one reference. The last one closes the backend.
func (dev *hardware) unref() error {
	dev.mu.Lock()
	dev.refs--
	last := dev.refs == 0
	dev.mu.Unlock()
	if !last {
		return nil
	}
	return errs.First(dev.service.close(), dev.backend.Close())
}
