// Package route compiles a program for a device, from the things that the device may be able to do: run
// a loop, call an FFT library, and run a whole pipeline at once, as generated kernels or a chain.
//
// Any other pipeline becomes loops with the library's transforms between them. Where
// steps need memory to hand rows on, the rows run in chunks.
package route

import (
	stderrors "errors"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/sweep"
)

// A Kernel is a compiled loop or pipeline, which needs no preparing.
type Kernel interface {
	Run(device.Queue, *device.Args) error
	Close() error
}

// A Compiler has a device's abilities. Each may return errors.ErrUnsupported.
type Compiler struct {
	Device    string // its name, for errors
	Loop      func(*op.Loop) (Kernel, error)
	Generator *Generator                 // may be nil
	Library   func(FFTSpec) (FFT, error) // may be nil
	// A device with both of those also has these, to find which is the faster. Model names all that their speeds depend on.
	Model    string
	NewQueue func(priority int) (device.Queue, error)
	// Chain, which may be nil, runs a whole pipeline around the library's transforms, within a work limit.
	Chain func(program *op.Program, p *op.Pipeline, limit int) (device.Executable, error)
	// These run their passes faster than the definitions would. All but the first may be nil.
	Polyphase  func(*op.Polyphase) (device.Executable, error)
	FilterBank func(*op.FilterBank) (device.Executable, error)
	Baseband   func(*op.Baseband) (device.Executable, error)
	Cascade    func(*op.Cascade) Kernel
}

// GPU returns the compiler of a GPU that can load kernels, and has buffers of up to some bytes.
func GPU(t kir.Target, largestBuffer int64, load func(*kir.Kernel) (Kernel, error)) Compiler {
	g := &Generator{t, largestBuffer, load}
	return Compiler{
		Device: t.Name, Generator: g,
		Loop: func(l *op.Loop) (Kernel, error) { return g.checked(lower.Loop(t, l)) },
		Polyphase: func(p *op.Polyphase) (device.Executable, error) {
			k, err := g.checked(lower.Polyphase(t, p))
			return single{Kernel: k}, err
		},
	}
}

// Compile implements [device.Device].
func (c Compiler) Compile(program *op.Program) (device.Executable, error) {
	p := *program // so that what is declared here is not declared twice after a failure
	var passes sequence
	for _, pass := range p.Passes {
		var e device.Executable
		var err error
		switch pass := pass.(type) {
		case op.Clear:
			e = single{Kernel: clearing(pass)}
		case *op.Loop:
			e, err = c.loop(pass)
		case *op.Pipeline:
			e, err = c.pipeline(&p, pass, p.WorkLimit)
		case *op.Polyphase:
			e, err = improved(c, c.Polyphase, pass)
		case *op.Baseband:
			e, err = improved(c, c.Baseband, pass)
		case *op.FilterBank:
			e, err = c.filterBank(p, pass)
		case *op.Cascade:
			e, err = c.cascade(p, pass)
		}
		if err != nil {
			return nil, errs.First(err, passes.Close())
		}
		passes = append(passes, e)
	}
	if len(passes) == 1 {
		return passes[0], nil
	}
	return passes, nil
}

func (c Compiler) loop(l *op.Loop) (device.Executable, error) {
	k, err := c.Loop(l)
	return single{Kernel: k}, err
}

// improved compiles a pass in the device's own way, if it has one that serves, and else as its definition.
func improved[P interface{ Loop() *op.Loop }](c Compiler, own func(P) (device.Executable, error), pass P) (device.Executable, error) {
	if own != nil {
		if e, err := own(pass); !errors.Is(err, stderrors.ErrUnsupported) {
			return e, err
		}
	}
	return c.loop(pass.Loop())
}

func (c Compiler) filterBank(program op.Program, b *op.FilterBank) (device.Executable, error) {
	if c.FilterBank != nil && program.Backend != op.Generated {
		return c.FilterBank(b)
	}
	program.Passes = b.Pipelines()
	return c.Compile(&program)
}

func (c Compiler) cascade(program op.Program, sections *op.Cascade) (device.Executable, error) {
	if c.Cascade != nil {
		return single{Kernel: c.Cascade(sections)}, nil
	}
	program.Passes = sections.Passes
	return c.Compile(&program)
}

// pipeline chooses between generated kernels and the library. limit caps the work area, unless it is 0.
func (c Compiler) pipeline(program *op.Program, p *op.Pipeline, limit int) (device.Executable, error) {
	transforms, _ := p.Split()
	switch {
	case len(transforms) == 0:
		return c.loop(p.Loop())
	case program.Backend == op.Vendor && c.Library == nil:
		return nil, errs.Errorf(stderrors.ErrUnsupported, "the vendor backend is unsupported on %s, which has no FFT library", c.Device)
	case program.Backend == op.Generated && c.Generator == nil:
		return nil, errs.Errorf(stderrors.ErrUnsupported, "no generated kernel serves length %d on %s, which has none", p.Source.RowLen(), c.Device)
	}
	if c.Chain != nil {
		if e, err := c.Chain(program, p, limit); !errors.Is(err, stderrors.ErrUnsupported) {
			return e, err
		}
	}
	if _, at := op.Find[op.Repeat](p.Links); at >= 0 {
		return newBuilder(c, program, p, limit).finish((*builder).repeat)
	}
	build := func(v verdict) (device.Executable, error) {
		if v == generated {
			e, err := c.generateWithin(program, p, limit, false)
			if steps, ok := e.(*chunks); err == nil && ok && limit > 0 && steps.relayed > limit { // the library may need less
				err = errs.First(e.Close(), device.ErrOutOfMemory)
			}
			if !errors.Is(err, stderrors.ErrUnsupported) && !errors.Is(err, device.ErrOutOfMemory) {
				return e, err
			}
		}
		if transforms[0].Kind == op.ComplexToComplex {
			return newBuilder(c, program, p, limit).finish((*builder).complex)
		}
		return newReal(c, program, p, limit)
	}
	switch {
	case program.Backend == op.Generated || c.Library == nil:
		return c.generateWithin(program, p, limit, true)
	case program.Backend == op.Auto && c.Generator != nil:
		return c.faster(p, limit, build)
	}
	return build(library)
}

// generateWithin returns generated kernels that fit the GPU. With must, it tries again if callbacks leave too little room.
func (c Compiler) generateWithin(program *op.Program, p *op.Pipeline, limit int, must bool) (device.Executable, error) {
	t := c.Generator.target
	room := lower.Room(t, p.Sink.Kind.KeepsSums())
	e, err := c.generate(program, p, limit, room)
	if must && t.Callbacks && errors.Is(err, stderrors.ErrUnsupported) {
		return c.generate(program, p, limit, sweep.Room{Lines: room.Lines / 2, Line: room.Lines / 2})
	}
	return e, err
}
