package core

import (
	"runtime"
	"sync/atomic"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// A Resource is anything on a device that queued work can use: memory, a plan,
// a module, a graph. It is released when it has been closed or lost, no graph
// holds it, and that work is done.
type Resource struct {
	res     *resource
	device  *anchor
	cleanup runtime.Cleanup
}

type resource struct {
	dev    *hardware
	kind   string // for errors
	base   uint64
	size   int
	whole  bool // its memory is a [device.IndivisibleBuffer]
	closed atomic.Bool

	// Guarded by dev.mu, until refs is 0.
	refs    int // one until it is closed, one for each call in progress and each graph
	mem     device.Mem
	log     accessLog
	last    *queue   // where it was used last
	scopes  []extent // what the host has in hand
	release func(*resource) error
}

// Parts are what a backend made for a resource.
type Parts struct {
	// Mem is the memory that views of the resource refer to.
	Mem device.Mem
	// Release frees the parts. It is called once the queued work is done.
	Release func() error
	// Queued means that Release may be called while that work is still queued.
	Queued bool
	// CallsBack means that Release runs a user's function.
	CallsBack bool
}

// Token stands for the memory of a resource that has none to show, so that its
// uses can conflict.
var Token = device.Mem{Size: 1}

// NewResource calls create, again if memory was short, and tracks the result.
// kind names the resource in errors.
func (d *Device) NewResource(kind string, create func(device.Device) (Parts, error)) (r *Resource, err error) {
	err = d.Hold(func(b device.Device) error {
		var parts Parts
		err := d.h.dev.withRoom(func() (err error) {
			parts, err = create(b)
			return err
		})
		if err != nil {
			return err
		}
		r, err = d.h.dev.track(d.anchor, kind, parts.Mem, waitingLane, releaseWhenIdle(parts))
		return err
	})
	return r, err
}

func releaseWhenIdle(parts Parts) func(*resource) error {
	return func(r *resource) error {
		var err error
		if !parts.Queued {
			err = waitAll(r.log.pending())
		}
		if parts.CallsBack {
			r.dev.releases.add(0, 1)
			defer r.dev.releases.add(0, -1)
		}
		return errs.First(err, parts.Release())
	}
}

// track makes a resource on a device that the caller keeps open.
func (dev *hardware) track(handle *anchor, kind string, mem device.Mem, l lane, release func(*resource) error) (*Resource, error) {
	res := &resource{dev: dev, kind: kind, base: mem.Address(), size: mem.Size, refs: 1, mem: mem, log: make(accessLog, 0, 4), release: release}
	_, res.whole = mem.Buf.(device.IndivisibleBuffer)
	dev.mu.Lock()
	dev.refs++
	dev.resources[res] = struct{}{}
	tooLate := dev.closed
	dev.mu.Unlock()
	if tooLate {
		return nil, errs.First(closed("device"), res.close())
	}
	r := &Resource{res: res, device: handle}
	r.cleanup = whenLost(r, l, res.closeLost)
	return r, nil
}

// Hold calls fn, and keeps r from being released until it returns.
func (r *Resource) Hold(fn func() error) (err error) {
	res := r.res
	if !res.retain() {
		return closed(res.kind)
	}
	runtime.KeepAlive(r)
	defer func() { err = errs.First(err, res.unref()) }()
	if err := res.dev.backend.Fault(); err != nil {
		return err
	}
	return fn()
}

// Grow is Hold for a function that allocates, and can be called again if
// memory was short.
func (r *Resource) Grow(fn func() error) error {
	return r.Hold(func() error { return r.res.dev.withRoom(fn) })
}

// Close turns later uses away, and releases r unless something still holds it.
func (r *Resource) Close() error {
	if r == nil {
		return nil
	}
	r.cleanup.Stop()
	defer runtime.KeepAlive(r)
	return r.res.close()
}

func (r *resource) close() error {
	if r.closed.Swap(true) {
		return nil
	}
	return r.unref()
}

func (r *resource) closeLost() error {
	r.dev.releases.add(1, 0)
	defer r.dev.releases.add(-1, 0)
	return r.close()
}

// retain takes a reference, unless r is closed.
func (r *resource) retain() bool {
	r.dev.mu.Lock()
	defer r.dev.mu.Unlock()
	if r.closed.Load() {
		return false
	}
	r.refs++
	return true
}

func (r *resource) unref() error {
	r.dev.mu.Lock()
	r.refs--
	last := r.refs == 0
	r.dev.mu.Unlock()
	if !last {
		return nil
	}
	return r.destroy()
}

// destroy releases a resource that nothing refers to any more.
func (r *resource) destroy() error {
	err := r.release(r)
	r.dev.mu.Lock()
	r.mem, r.log, r.last, r.release = device.Mem{}, nil, nil, nil // old views may stay for long
	delete(r.dev.resources, r)
	r.dev.mu.Unlock()
	return errs.First(err, r.dev.unref())
}
