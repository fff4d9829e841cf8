package backend

import (
	"math"
	"sync"

	"github.com/pbnjay/memory"

	"github.com/gpudsp/gpudsp/internal/errs"
)

// hostTotal is the machine's memory. Go ends the process when it cannot get
// memory, so requests are compared with this first.
var hostTotal = sync.OnceValue(func() int64 {
	if total := memory.TotalMemory(); total > 0 {
		return int64(min(total, math.MaxInt))
	}
	return min(1<<40, math.MaxInt) // a system that does not tell
})

// hostLedger counts the host memory that devices have handed out.
type hostLedger struct {
	mu   sync.Mutex
	used int64
}

var host hostLedger

func (h *hostLedger) free() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return hostTotal() - h.used
}

func (h *hostLedger) reserve(size int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if free := hostTotal() - h.used; size > free {
		return outOfMemory("the host", size, free, hostTotal())
	}
	h.used += size
	return nil
}

func (h *hostLedger) release(size int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.used -= size
}

// CheckHostRoom returns ErrOutOfMemory if the host cannot hold size more bytes.
func CheckHostRoom(size int) error {
	if free := host.free(); int64(size) > free {
		return outOfMemory("the host", int64(size), free, hostTotal())
	}
	return nil
}

func outOfMemory(where string, need, free, total int64) error {
	return errs.Errorf(ErrOutOfMemory, "out of memory: need %d bytes, %s has %d free of %d", need, where, free, total)
}
