package core

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// An anchor carries a cleanup. It lies behind a pointer in the user's value, so
// that a copy of that value keeps it alive too.
type anchor struct {
	parent *anchor // the device handle's, which must outlive it
}

// closingLost counts the cleanups that are in progress.
var closingLost atomic.Int32

// A lane bounds the cleanups that run at once, since each holds a thread while it is
// in the driver.
type lane chan struct{}

// Buffers have a lane of their own, so that they are freed while other cleanups wait
// for the device.
var promptLane, waitingLane = make(lane, 2), make(lane, 4)

// whenLost calls release once owner is unreachable. That may wait for the device,
// which the runtime's cleanup goroutines must not do.
func whenLost[Owner any](owner *Owner, l lane, release func() error) runtime.Cleanup {
	return runtime.AddCleanup(owner, startCleanup, cleanup{l, release})
}

type cleanup struct {
	lane    lane
	release func() error
}

func startCleanup(c cleanup) {
	closingLost.Add(1)
	go func() {
		defer closingLost.Add(-1)
		c.lane <- struct{}{}
		defer func() { <-c.lane }()
		_ = c.release() // nobody is left to tell
	}()
}

// releases counts those of a device's resources that are being released.
type releases struct {
	changed   sync.Cond
	lost      int // by cleanups
	callbacks int // by users' functions
}

func (r *releases) add(lost, callbacks int) {
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	r.lost += lost
	r.callbacks += callbacks
	r.changed.Broadcast()
}

// waitForLost waits for the cleanups, which keep the backend open. It gives up while a user's
// function runs, since that may be the caller, or be waiting for it.
func (r *releases) waitForLost() {
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	for r.lost > 0 && r.callbacks == 0 {
		r.changed.Wait()
	}
}

// collectLost gives the cleanups of what is unreachable a moment to run, and reports
// whether all are done. Device memory puts no pressure on the Go heap, so no collection
// comes by itself.
func collectLost() (done bool) {
	var begun atomic.Bool
	runtime.AddCleanup(new(anchor), func(begun *atomic.Bool) { begun.Store(true) }, &begun)
	runtime.GC()
	for range 100 {
		if time.Sleep(time.Millisecond); begun.Load() && closingLost.Load() == 0 {
			return true
		}
	}
	return false
}
