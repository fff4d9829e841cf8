// Package fir runs the FIR filters of package op on the CPU: a polyphase filter, a filter bank and a baseband.
// Each core copies a piece of the signal to memory of its own, as floats, and works on it
// there with the routines of package simd. No result depends on the number of cores.
package fir

import (
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/simd"
)

// A filter is what both kinds have.
type filter struct {
	set     *simd.Set[float32]
	signal  op.Signal
	parts   int       // of a sample
	centres []float32 // copies of the signal's centre, or nil for 0

	workers   int
	workLen   int // the numbers of the work area that each worker has
	footprint int64

	args *device.Args // of the call in progress
}

func newFilter(s op.Signal) filter {
	f := filter{set: simd.Best[float32](), signal: s, parts: len(op.Parts(s.Samples, expr.Complex{}))}
	if s.Centre != 0 {
		f.centres = make([]float32, 1024)
		f.set.Fill(f.centres, []float32{float32(s.Centre)})
	}
	return f
}

// A piece is some numbers of a worker's memory.
type piece struct{ start, len int }

// reserve gives each worker some more numbers.
func (f *filter) reserve(n int) piece {
	p := piece{f.workLen, n}
	f.workLen += simd.Padded[float32](n)
	return p
}

func (f *filter) memory(worker int, p piece) []float32 {
	return raw.Elements[float32](f.args.Work.Host())[worker*f.workLen+p.start:][:p.len]
}

func (f *filter) floats(b *expr.Buffer) []float32 {
	return raw.Elements[float32](f.args.Buffers[b.Slot].Host())
}

func (f *filter) value(e expr.Expr) int { return e.Eval(f.args.Scalars[:]) }

// inPlace returns the samples from some number on, if n of them are the call's own and need no conversion. Else it is nil.
func (f *filter) inPlace(from, n int) []float32 {
	if f.signal.Samples.Type != expr.Float32 || from < 0 || from+n > f.value(f.signal.Len) {
		return nil
	}
	return f.floats(f.signal.Samples)[from*f.parts:]
}

// read fills dst with the samples from some number on. Those that the call does not have are zero.
func (f *filter) read(dst []float32, from int) {
	// take removes from dst the samples below some number, and returns them with the number of the first.
	take := func(end int) (part []float32, first int) {
		n := min(max(end-from, 0), len(dst)/f.parts)
		part, first, dst, from = dst[:n*f.parts], from, dst[n*f.parts:], from+n
		return part, first
	}
	tooOld, _ := take(-f.signal.Kept)
	clear(tooOld)
	if old, first := take(0); len(old) > 0 {
		copy(old, f.floats(f.signal.History)[(first+f.signal.Kept)*f.parts:])
	}
	if own, first := take(f.value(f.signal.Len)); len(own) > 0 {
		f.convert(own, f.args.Buffers[f.signal.Samples.Slot].Host()[first*f.signal.Samples.ElementSize():])
	}
	clear(dst)
}

func (f *filter) convert(dst []float32, from []byte) {
	switch f.signal.Samples.Type {
	case expr.Int8:
		simd.Widen(f.set, dst, raw.Elements[int8](from))
	case expr.Uint8:
		simd.Widen(f.set, dst, from)
	case expr.Int16:
		simd.Widen(f.set, dst, raw.Elements[int16](from))
	default:
		copy(dst, raw.First[float32](from, len(dst)))
	}
	for ; f.centres != nil && len(dst) > 0; dst = dst[min(len(dst), len(f.centres)):] {
		some := dst[:min(len(dst), len(f.centres))]
		f.set.Sub(some, some, f.centres)
	}
}

// hold reserves the memory of the filter's tables until Close.
func (f *filter) hold(bytes int64) error {
	if err := hostmem.Reserve(bytes); err != nil {
		return err
	}
	f.footprint = bytes
	return nil
}

func (f *filter) Prepare(*device.Args) (int, error) { return 4 * f.workers * f.workLen, nil }

// Generated is false, since the CPU device has one back end.
func (*filter) Generated() bool { return false }

func (f *filter) Close() error {
	hostmem.Release(f.footprint)
	return nil
}

func roundUp(n, unit int) int { return layout.CeilDiv(n, unit) * unit }
