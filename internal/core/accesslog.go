package core

import "slices"

// maxAccesses bounds a resource's log, or the number of streams does if that is
// greater. Past it, old entries are merged, which can only add waits.
const maxAccesses = 64

// Mode is the way in which an operation touches memory.
type Mode uint8

const (
	// Read may run beside other reads.
	Read Mode = iota
	// Write runs alone.
	Write
	// Shared may run beside other shared uses, and beside nothing else. It is
	// how kernels use the globals of their module.
	Shared
)

// An extent is bytes lo to hi of a resource, and how they are used.
type extent struct {
	lo, hi int
	mode   Mode
}

func (e extent) overlaps(o extent) bool { return max(e.lo, o.lo) < min(e.hi, o.hi) }

func (e extent) conflicts(o extent) bool {
	return (e.mode == Write || e.mode != o.mode) && e.overlaps(o)
}

// covers reports whether everything that conflicts with o conflicts with e.
func (e extent) covers(o extent) bool {
	return (e.mode == Write || e.mode == o.mode) && e.lo <= o.lo && o.hi <= e.hi
}

type access struct {
	extent
	point
}

// An accessLog lists, oldest first, the operations that may still be using a
// resource. It is guarded by the device's lock.
type accessLog []access

// renew is add for the usual case in a loop, and reports whether this is that
// case: only q has used the resource, and last in just the same way.
func (l accessLog) renew(e *extent, q *queue) bool {
	for i := range l {
		if l[i].q != q {
			return false
		}
	}
	if len(l) == 0 || l[len(l)-1].extent != *e {
		return false
	}
	l[len(l)-1].seq = q.seq
	return true
}

// add logs a, whose queue's op lock is held, and adds to needs the operations
// that a must wait for.
func (l *accessLog) add(a access, needs []point) []point {
	kept := (*l)[:0]
	for _, old := range *l {
		switch {
		case old.done():
			continue
		case a.q.follows(old.point):
			// Only now can a stand in for old. Had it replaced an entry that it
			// has yet to wait for, a failed wait would lose that entry.
			if a.covers(old.extent) {
				continue
			}
		case a.conflicts(old.extent):
			needs = latest(needs, old.point)
		}
		kept = append(kept, old)
	}
	clear((*l)[len(kept):])
	kept = append(kept, a)
	*l = kept
	if len(*l) > maxAccesses {
		l.merge()
	}
	return needs
}

// merge joins the oldest two entries that belong to one queue.
func (l *accessLog) merge() {
	log := *l
	for j := 1; j < len(log); j++ {
		for i, old := range log[:j] {
			if newer := &log[j]; old.q == newer.q {
				newer.lo, newer.hi = min(old.lo, newer.lo), max(old.hi, newer.hi)
				if old.mode != newer.mode {
					newer.mode = Write
				}
				*l = slices.Delete(log, i, i+1)
				return
			}
		}
	}
}

// conflicts appends to points the unfinished operations that conflict with e.
func (l accessLog) conflicts(e extent, points []point) []point {
	for _, old := range l {
		if e.conflicts(old.extent) && !old.done() {
			points = latest(points, old.point)
		}
	}
	return points
}

// pending returns the last unfinished operation of each queue.
func (l accessLog) pending() (points []point) {
	for _, old := range l {
		if !old.done() {
			points = latest(points, old.point)
		}
	}
	return points
}
