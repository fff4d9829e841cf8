package core

import (
	"runtime"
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

// whenLost calls release once owner is unreachable. That may wait for the device,
// which the runtime's cleanup goroutines must not do.
func whenLost[Owner any](owner *Owner, release func() error) runtime.Cleanup {
	return runtime.AddCleanup(owner, func(release func() error) {
		closingLost.Add(1)
		go func() {
			defer closingLost.Add(-1)
			_ = release() // nobody is left to tell
		}()
	}, release)
}

// collectLost gives the cleanups of what is unreachable a moment to run. Device
// memory puts no pressure on the Go heap, so no collection comes by itself.
func collectLost() {
	var begun atomic.Bool
	runtime.AddCleanup(new(anchor), func(begun *atomic.Bool) { begun.Store(true) }, &begun)
	runtime.GC()
	for range 100 {
		if time.Sleep(time.Millisecond); begun.Load() && closingLost.Load() == 0 {
			return
		}
	}
}
