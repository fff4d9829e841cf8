package vulkan

import (
	"slices"
	"sync/atomic"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// A queue is one stream's share of a timeline.
type queue struct {
	dev      *Device
	timeline *timeline
	last     atomic.Uint64 // the batch that ends its work so far
}

// NewQueue implements [device.Device]. Vulkan fixes priorities when a device opens, so there are none.
func (d *Device) NewQueue(int) (device.Queue, error) { return d.newQueue(), nil }

func (d *Device) newQueue() *queue {
	d.choosing.Lock()
	defer d.choosing.Unlock()
	t := slices.MinFunc(d.timelines, func(a, b *timeline) int { return a.streams - b.streams })
	t.streams++
	return &queue{dev: d, timeline: t}
}

func (q *queue) Close() error {
	q.dev.choosing.Lock()
	defer q.dev.choosing.Unlock()
	q.timeline.streams--
	return nil
}

func (q *queue) end() point { return point{q.timeline, q.last.Load()} }

// include counts a batch of the timeline as work of q.
func (q *queue) include(batch uint64) { raise(&q.last, batch) }

func (q *queue) record(load int, command func(vk.CommandBuffer, *commandArgs)) error {
	batch, err := q.timeline.record(load, point{}, command)
	q.include(batch)
	return err
}

// follow makes later work wait for a point.
func (q *queue) follow(p point) error {
	if p.timeline == q.timeline {
		q.include(p.batch)
	}
	if p.timeline == q.timeline || p.reached() {
		return nil
	}
	if err := p.timeline.submitThrough(p.batch); err != nil {
		return err
	}
	batch, err := q.timeline.record(0, p, nil)
	q.include(batch)
	return err
}

func (q *queue) Sync() error {
	err := q.end().await()
	q.dev.trimExcess()
	return err
}

// inPieces queues a command for each piece of some bytes, none too long for a batch.
func (q *queue) inPieces(size int, command func(cmd vk.CommandBuffer, a *commandArgs, at, size int)) (err error) {
	longest := q.dev.batchLoad() * bytesPerThread
	for at := 0; at < size && err == nil; at += longest {
		n := min(longest, size-at)
		err = q.record(n/bytesPerThread, func(cmd vk.CommandBuffer, a *commandArgs) { command(cmd, a, at, n) })
	}
	return err
}

func (q *queue) Copy(dst, src device.Mem) error {
	if c := &q.dev.copier; suitsCopier(dst) && suitsCopier(src) && c.ready(q.dev) {
		return c.run(q, dst, src)
	}
	return q.inPieces(src.Size, func(cmd vk.CommandBuffer, a *commandArgs, at, size int) {
		a.region = vk.BufferCopy{SrcOffset: uint64(src.Off + at), DstOffset: uint64(dst.Off + at), Size: uint64(size)}
		q.dev.api.CmdCopyBuffer(cmd, blockOf(src).buffer, blockOf(dst).buffer, 1, &a.region)
	})
}

// Zero fills whole words, which is all that Vulkan can, and copies zeros to the bytes around them.
func (q *queue) Zero(m device.Mem) error {
	head := min(m.Size, -m.Off&3)
	tail := (m.Size - head) & 3
	words, zeros := m.Slice(head, m.Size-tail), q.dev.zeros.whole()
	return errs.First(
		q.Copy(m.Slice(0, head), zeros.Slice(0, head)),
		q.inPieces(words.Size, func(cmd vk.CommandBuffer, _ *commandArgs, at, size int) {
			q.dev.api.CmdFillBuffer(cmd, blockOf(words).buffer, uint64(words.Off+at), uint64(size), 0)
		}),
		q.Copy(m.From(m.Size-tail), zeros.Slice(0, tail)),
	)
}
