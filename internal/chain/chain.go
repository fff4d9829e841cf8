// Package chain runs a whole pipeline of package op on the CPU, as a generated kernel does on a GPU.
//
// Each core takes a few rows at a time through all the loops and transforms, while they are in its
// cache. Between those steps the rows lie in relays, which are planes in the core's own part of the
// work area. How the rows are grouped depends on the pipeline alone, and sums are merged in order,
// so no result depends on the number of cores.
package chain

import (
	"errors"

	"github.com/gpudsp/gpudsp/internal/cpufft"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/hostmem"
	"github.com/gpudsp/gpudsp/internal/layout"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/parallel"
	"github.com/gpudsp/gpudsp/internal/raw"
	"github.com/gpudsp/gpudsp/internal/simd"
	"github.com/gpudsp/gpudsp/internal/tile"
)

const (
	// longest is the longest row that gains by staying on one core.
	longest = 1 << 17
	// chunkPoints is how many points of short rows go through the steps together.
	chunkPoints = 1 << 14
	// runPoints is the least that a core sums before it waits for its turn to merge them.
	runPoints = 1 << 16
)

// Compile returns a pipeline of complex transforms as one executable, whose work area keeps within
// limit unless that is 0. It returns errors.ErrUnsupported for one that it would not speed up.
func Compile(program *op.Program, p *op.Pipeline, limit int) (device.Executable, error) {
	transforms, _ := p.Split()
	lone := len(p.Links) == 1 && p.Sink.Kind == op.StoreSink && p.Source.Plain() && p.Sink.Plain()
	isPart := p.Source.Origin != nil || p.Sink.Origin != nil // of a route, whose relays are its own
	if lone || isPart || len(p.Source.Axes) > 2 || transforms[0].Kind != op.ComplexToComplex || p.Source.RowLen() > longest {
		return nil, errors.ErrUnsupported
	}
	own := *program // the slots that it takes are needed only while it runs
	if p.Precision() == expr.Float64 {
		return compile[float64](&own, p, limit)
	}
	return compile[float32](&own, p, limit)
}

// A builder makes the steps of a chain. After an error its steps must not run.
type builder[T simd.Float] struct {
	*chain[T]
	program *op.Program
	p       *op.Pipeline
	err     error
}

func compile[T simd.Float](program *op.Program, p *op.Pipeline, limit int) (device.Executable, error) {
	n := p.Source.RowLen()
	c := &chain[T]{first: p.First, rows: p.Rows, times: expr.Int(1), n: n, chunk: max(1, min(chunkPoints/n, p.Most)), run: p.Sink.Run}
	c.firstNow, c.rowsNow = program.Scalar("chunk_first", expr.Int64), program.Scalar("chunk_rows", expr.Int64)
	most := p.Most
	if r, at := op.Find[op.Repeat](p.Links); at >= 0 {
		c.times, c.chunk, most = r.Times, 1, most*r.Most
	}
	c.fft = cpufft.NewTransform[T](n, cpufft.Access{Lines: c.chunk, Along: 2})
	c.cost = c.fft.Nanoseconds()
	b := &builder[T]{chain: c, program: program, p: p}
	if b.build(most); b.err != nil {
		return nil, b.err
	}
	cores := parallel.Workers(most, c.cost)
	if limit > 0 && c.bytesEach > 0 {
		if cores = min(cores, limit/c.bytesEach); cores == 0 {
			return nil, errors.ErrUnsupported
		}
	}
	c.workers = make([]worker[T], cores)
	c.footprint = c.fft.TableBytes() + int64((cores+1)*(c.fft.ScratchLen()*raw.SizeOf[T]()+frameBytes))
	if err := hostmem.Reserve(c.footprint); err != nil {
		return nil, err
	}
	return c, nil
}

// build goes through the links. most is the greatest number of rows at the sink.
func (b *builder[T]) build(most int) {
	transforms, between := b.p.Split()
	from, relay := b.p.Source, op.Array{}
	for k, t := range transforms {
		links := between[k]
		if _, at := op.Find[op.Repeat](links); at >= 0 {
			if at > 0 || relay.Planes == nil {
				from = b.copyTo(&relay, from, links[:at], most)
			}
			// The rows so far are those of the source, and the relay holds one of them.
			b.once, b.each, links, relay = b.each, nil, links[at+1:], op.Array{}
			from.Origin = nil
			from.Axes = layout.Array{{N: most, Stride: 0}, from.Axes[1]}
		}
		if len(links) > 0 || !b.transformable(from) || from.Axes[0].Stride == 0 {
			from = b.copyTo(&relay, from, links, most)
		}
		to := b.p.Sink.Array
		if k < len(transforms)-1 || len(between[k+1]) > 0 || b.p.Sink.Kind != op.StoreSink || !b.transformable(to) {
			to = b.ensure(&relay, most)
		}
		b.transform(t.Sign, to, from)
		if from = to; from.Planes[0] == b.p.Sink.Planes[0] {
			return
		}
	}
	b.sink(from, between[len(transforms)], most)
}

// transformable reports whether a transform can take an array as it is.
func (b *builder[T]) transformable(a op.Array) bool {
	return a.Scalar == b.p.Precision() && a.Form != op.Real && a.Length == nil
}

// ensure makes a relay for a chunk, unless there is one.
func (b *builder[T]) ensure(relay *op.Array, most int) op.Array {
	if relay.Planes == nil {
		axes := layout.Pack(most, b.n)
		if tile.Joins(b.n) == 1 { // then each row may as well start a cache line
			axes[0].Stride = simd.Padded[T](b.n)
		}
		*relay = b.program.OutputArray("relay", op.Format{Scalar: b.p.Precision(), Form: op.Planar}, axes)
		relay.Origin = b.firstNow
		for _, plane := range relay.Planes {
			b.reserve(plane, b.chunk*axes[0].Stride)
		}
	}
	return *relay
}

// reserve gives each core some elements of a buffer to itself.
func (b *builder[T]) reserve(buffer *expr.Buffer, n int) {
	size := n * buffer.ElementSize()
	buffer.Private = true
	b.private = append(b.private, part{buffer.Slot, b.bytesEach, size})
	b.bytesEach += simd.Padded[byte](size) + stagger
}

// stagger keeps planes whose size is a power of two from meeting in the same sets of the cache.
const stagger = 5 * simd.Alignment

func (b *builder[T]) loop(l *op.Loop) step[T] {
	compiled, err := tile.Compile(l)
	if b.err = errs.First(b.err, err); err == nil {
		b.cost += compiled.Nanoseconds(b.n)
	}
	return func(w *worker[T]) { compiled.RunAlone(&w.frame) }
}

// mapInto adds a loop that takes the rows of a chunk through some links.
func (b *builder[T]) mapInto(sink op.Sink, from op.Array, links []op.Link, most int) {
	p := op.Pipeline{Name: b.p.Name, First: b.firstNow, Rows: b.rowsNow, Most: most, Source: from, Links: links, Sink: sink}
	b.each = append(b.each, b.loop(p.Loop()))
}

func (b *builder[T]) copyTo(relay *op.Array, from op.Array, links []op.Link, most int) op.Array {
	b.mapInto(op.Sink{Array: b.ensure(relay, most)}, from, links, most)
	return *relay
}

func (b *builder[T]) transform(sign expr.Expr, to, from op.Array) {
	c, dst, src := b.chain, newEnd[T](to), newEnd[T](from)
	c.cost += c.fft.Nanoseconds()
	c.each = append(c.each, func(w *worker[T]) {
		c.fft.Run(&w.fft, w.scratch, dst.grid(w), src.grid(w), w.rows, sign.Eval(w.frame.Scalars[:]) > 0)
	})
}
