package fir

import (
	"errors"
	"math"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/parallel"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/simd"
	"github.com/gpudsp/gpudsp/internal/tile"
)

// A stretch is the elements of a baseband's row that are made together: at most stretchElements, from at most stretchSamples.
const stretchElements, stretchSamples = 512, 4096

// A baseband mixes the samples of a stretch once, where the definition does so for each element that takes them.
type baseband struct {
	*op.Baseband
	set     *simd.Set[float32]
	filter  simd.Interpolator[float32]
	stretch int

	// The call in progress. The stretches of a row start again where it wraps.
	call                tile.Call
	columns, wrap       int
	beforeWrap, eachRow int // stretches
}

// A mixer is the memory of one goroutine.
type mixer struct {
	samples [2 * stretchSamples]float32
	coarse  [stretchSamples]complex64   // the phasor of each vector's first sample, from that of the first
	fine    [simd.MostLanes]complex128  // and of each of its lanes
	each    [2 * simd.MostLanes]float32 // those lanes in the present stretch, as an element of a block
	places  [stretchElements]simd.Place
}

var mixers parallel.Pool[mixer]

// Baseband compiles a baseband. It returns errors.ErrUnsupported for a filter that is too long for a stretch.
func Baseband(p *op.Baseband) (device.Executable, error) {
	b := &baseband{Baseband: p, set: simd.Best[float32]()}
	room := stretchSamples - simd.InterpolatorSpan(p.Span) - 2
	if b.stretch = min(stretchElements, int(float64(room)/math.Ceil(p.Reach))) &^ (simd.MostLanes - 1); b.stretch <= 0 {
		return nil, errors.ErrUnsupported
	}
	b.filter = simd.NewInterpolator(p.Weights, p.Span, p.Pitch)
	return b, nil
}

func (*baseband) Prepare(*device.Args) (int, error) { return 0, nil }
func (*baseband) Close() error                      { return nil }

// Generated is false, since the CPU device has one back end.
func (*baseband) Generated() bool { return false }

func (b *baseband) Run(_ device.Queue, a *device.Args) error {
	b.call = tile.NewCall(a)
	defer func() { b.call = tile.Call{} }() // it must keep no memory alive
	b.columns = b.Columns.Eval(a.Scalars[:])
	b.wrap = min(b.Wrap.Eval(a.Scalars[:]), b.columns)
	b.beforeWrap = layout.CeilDiv(b.wrap, b.stretch)
	b.eachRow = b.beforeWrap + layout.CeilDiv(b.columns-b.wrap, b.stretch)
	stretches := b.Rows.Eval(a.Scalars[:]) * b.eachRow
	parallel.Run(b, stretches, parallel.Workers(stretches, b.stretch*(1+b.Span/6)))
	return nil
}

// Do makes some stretches.
func (b *baseband) Do(_, lo, hi int) {
	m := mixers.Get()
	defer mixers.Put(m)
	for i := lo; i < hi; i++ {
		row, number := i/b.eachRow, i%b.eachRow
		turn, step := raw.Elements[uint64](b.call.Buffers[b.Turns.Slot])[row], raw.Elements[float64](b.call.Buffers[b.Steps.Slot])[row]
		if i == lo || number == 0 {
			m.tune(turn, b.set.Lanes, int(step*float64(b.stretch))+simd.InterpolatorSpan(b.Span)+2)
		}
		dst := raw.Elements[float32](b.call.Buffers[b.Dst.Slot])[2*row*b.columns:][:2*b.columns]
		if number < b.beforeWrap {
			dst = dst[:2*b.wrap]
		} else {
			dst, number = dst[2*b.wrap:], number-b.beforeWrap
		}
		dst = dst[2*number*b.stretch:]
		dst = dst[:min(len(dst), 2*b.stretch)]
		left := float64(number*b.stretch)*step - b.Reach
		first := math.Floor(left)
		samples := m.samples[:2*b.filter.Samples(len(dst)/2, left-first, step)]
		b.mix(m, samples, int(first), turn)
		b.set.Interpolate(dst, samples, &b.filter, left-first, step, m.places[:])
	}
}

// tune sets the phasors for some samples.
func (m *mixer) tune(turn uint64, lanes, samples int) {
	for lane := range lanes {
		m.fine[lane] = op.Phasor(turn * uint64(lane))
	}
	z, step := complex(1, 0), op.Phasor(turn*uint64(lanes))
	for i := range m.coarse[:min(samples/lanes+1, len(m.coarse))] {
		m.coarse[i], z = complex64(z), z*step
	}
}

// mix fills dst with the samples from some number on, times their phasors. Those that the call does not have are zero.
func (b *baseband) mix(m *mixer, dst []float32, first int, turn uint64) {
	n := len(dst) / 2
	lo := min(max(-first, 0), n)
	hi := min(max(b.Len.Eval(b.call.Scalars[:])-first, lo), n)
	clear(dst[:2*lo])
	clear(dst[2*hi:])
	if lo == hi {
		return
	}
	lanes, start := b.set.Lanes, op.Phasor(turn*uint64(first+lo))
	for lane, z := range m.fine[:lanes] {
		m.each[lane], m.each[lanes+lane] = float32(real(z*start)), float32(imag(z*start))
	}
	x := raw.Elements[float32](b.call.Buffers[b.Samples.Slot])[2*(first+lo):]
	b.set.Mix(dst[2*lo:2*hi], x, raw.Elements[float32](raw.Bytes(m.coarse[:])), m.each[:])
}
