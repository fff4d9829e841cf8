package route

import (
	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// A Generator makes a GPU's kernels.
type Generator struct {
	target        kir.Target
	largestBuffer int64
	load          func(*kir.Kernel) (Kernel, error)
}

func (g *Generator) checked(k *kir.Kernel) (Kernel, error) {
	if err := g.target.Check(k); err != nil {
		return nil, err
	}
	return g.load(k)
}

func (g *Generator) kernel(s *sweep.Sweep) (device.Executable, error) {
	code, err := lower.Sweep(g.target, s)
	if err != nil {
		return nil, err
	}
	k, err := g.checked(code)
	return single{k, true}, err
}

// holds refuses memory that no buffer could have, before the time is spent on its tables.
func (g *Generator) holds(what string, bytes float64) error {
	if bytes > float64(g.largestBuffer) {
		return errs.Errorf(device.ErrOutOfMemory, "out of memory: %s needs %.0f bytes, %s allows %d in one buffer", what, bytes, g.target.Name, g.largestBuffer)
	}
	return nil
}

// generate returns the kernels of a pipeline's sweeps.
func (c Compiler) generate(program *op.Program, p *op.Pipeline, limit int, room sweep.Room) (device.Executable, error) {
	g, own := c.Generator, *program // a call runs one pipeline at a time, so the next can use the same slots
	if err := g.holds("one transform", float64(p.Source.RowLen())*float64(p.Precision().Size())); err != nil {
		return nil, err
	}
	b := newBuilder(c, &own, p, limit)
	b.alone = true
	sweeps, err := sweep.Rewrite(p, room, b.relay)
	if err != nil {
		return nil, errors.WithMessage(err, "unsupported on "+c.Device)
	}
	if len(sweeps) == 1 {
		return g.kernel(sweeps[0])
	}
	return b.finish(func(b *builder) {
		if b.err = g.holds("the work area", float64(b.relayed)); b.err != nil {
			return
		}
		for _, s := range sweeps {
			s.First, s.Rows = b.firstNow, b.rowsNow
			b.add(func() (device.Executable, error) { return g.kernel(s) })
		}
		if errors.Is(b.err, device.ErrOutOfMemory) {
			b.err = errors.WithMessagef(b.err, "the tables that go with a work area of %d bytes", b.relayed)
		}
	})
}
