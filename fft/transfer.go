package fft

import (
	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
)

// A slot is one piece of a job on its way to the device and back. A lane takes
// its slots in turn, so the host copies one while the device works on another.
type slot[T cufft.Complex] struct {
	staging *gpudsp.PinnedSlice[T] // for operands that are not in a buffer
	awaited span                   // the results that are on their way, if any
}

// deliver waits for the slot's results, and sees that they are in dst.
func (s *slot[T]) deliver(dst operand[T]) error {
	part := s.awaited
	s.awaited = span{}
	switch {
	case part.len() == 0:
		return nil
	case dst.buffer != nil:
		return dst.buffer.pinned.Read(dst.offset+part.lo, dst.offset+part.hi, func([]T) error { return nil })
	}
	return s.staging.Read(0, part.len(), func(results []T) error {
		copy(dst.data[part.lo:], results)
		return nil
	})
}

// deliverAll delivers every slot, the oldest first.
func (l *lane[T]) deliverAll(j *job[T]) error {
	for i := range l.slots {
		if err := l.slots[(l.current+i)%len(l.slots)].deliver(j.dst); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane[T]) nextSlot() { l.current = (l.current + 1) % len(l.slots) }

// pinnedView returns where the device reaches a part of o: in its buffer, or
// else in the staging memory of s.
func (l *lane[T]) pinnedView(o operand[T], s *slot[T], part span) (v gpudsp.MutView[T], err error) {
	if o.buffer != nil {
		return o.buffer.pinned.MutView().Slice(o.offset+part.lo, o.offset+part.hi)
	}
	if s.staging == nil {
		if s.staging, err = gpudsp.AllocPinned[T](l.device, l.chunkLen); err != nil {
			return v, err
		}
	}
	return s.staging.MutView().Slice(0, part.len())
}

// stage puts a part of the job's input within the device's reach.
func (l *lane[T]) stage(j *job[T], s *slot[T], part span) (gpudsp.View[T], error) {
	v, err := l.pinnedView(j.src, s, part)
	if err == nil && j.src.buffer == nil {
		err = s.staging.Write(0, part.len(), func(staged []T) error {
			copy(staged, j.src.data[part.lo:])
			return nil
		})
	}
	return v.View(), err
}

// inPieces divides rows, which data holds on the device, into pieces that o can
// move at once. It calls move for each, with a slot that awaits nothing. The
// last slot stays current, so a chunk comes down where it went up.
func (l *lane[T]) inPieces(j *job[T], o operand[T], data gpudsp.MutView[T], rows span, move func(*slot[T], gpudsp.MutView[T], span) error) error {
	step := l.chunkLen
	if o.buffer != nil {
		step = rows.len()
	}
	for lo := rows.lo; lo < rows.hi; lo += step {
		if lo > rows.lo {
			l.nextSlot()
		}
		s, part := &l.slots[l.current], span{lo, min(lo+step, rows.hi)}
		if err := s.deliver(j.dst); err != nil {
			return err
		}
		piece, err := data.Slice(part.lo-rows.lo, part.hi-rows.lo)
		if err != nil {
			return err
		}
		if err := move(s, piece, part); err != nil {
			return err
		}
	}
	return nil
}

// upload queues the copy of rows of the job's input to data.
func (l *lane[T]) upload(j *job[T], data gpudsp.MutView[T], rows span) error {
	err := l.inPieces(j, j.src, data, rows, func(s *slot[T], piece gpudsp.MutView[T], part span) error {
		from, err := l.stage(j, s, part)
		if err != nil {
			return err
		}
		return gpudsp.Copy(l.stream, piece, from)
	})
	if err != nil {
		return err
	}
	return l.lap(j, &l.spent.upload)
}

// download queues the copy of data towards rows of the job's output. They are
// there once the slots have been delivered.
func (l *lane[T]) download(j *job[T], data gpudsp.MutView[T], rows span) error {
	err := l.inPieces(j, j.dst, data, rows, func(s *slot[T], piece gpudsp.MutView[T], part span) error {
		to, err := l.pinnedView(j.dst, s, part)
		if err != nil {
			return err
		}
		s.awaited = part
		return gpudsp.Copy(l.stream, to, piece.View())
	})
	if err != nil {
		return err
	}
	l.nextSlot()
	return l.lap(j, &l.spent.download)
}
