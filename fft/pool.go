package fft

import (
	"sync"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// A lanePool lends out an engine's lanes. With each goes the right to allocate
// some extra bytes on the device, for a row that is longer than a chunk.
type lanePool[T cufft.Complex] struct {
	budget int

	mu      sync.Mutex
	changed sync.Cond
	free    []*lane[T] // a stack, so that calls made one at a time open one lane
	extra   int        // lent out now
	// Callers of take are served in order, so that none starves.
	arrived, served uint64
}

func newLanePool[T cufft.Complex](d *gpudsp.Device, t tuning) *lanePool[T] {
	p := &lanePool[T]{budget: t.rowBudget}
	p.changed.L = &p.mu
	for i := range t.lanes {
		p.free = append(p.free, &lane[T]{index: i, device: d, chunkLen: t.chunkBytes / sizeOf[T]()})
	}
	return p
}

// take waits for a lane.
func (p *lanePool[T]) take(extra int) *lane[T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	turn := p.arrived
	p.arrived++
	for turn != p.served || !p.canLend(extra) {
		p.changed.Wait()
	}
	p.served++
	p.changed.Broadcast()
	return p.lend(extra)
}

// takeIfFree returns a lane that nobody is waiting for, or nil.
func (p *lanePool[T]) takeIfFree(extra int) *lane[T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.arrived != p.served || !p.canLend(extra) {
		return nil
	}
	return p.lend(extra)
}

func (p *lanePool[T]) canLend(extra int) bool {
	return len(p.free) > 0 && (extra == 0 || p.extra == 0 || extra <= p.budget-p.extra)
}

func (p *lanePool[T]) lend(extra int) *lane[T] {
	l := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	p.extra += extra
	return l
}

// put takes back a lane, with the extra bytes that it was lent with.
func (p *lanePool[T]) put(l *lane[T], extra int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, l)
	p.extra -= extra
	p.changed.Broadcast()
}

// close closes the lanes, none of which is lent out.
func (p *lanePool[T]) close() (err error) {
	for _, l := range p.free {
		err = errs.First(err, l.close())
	}
	return err
}
