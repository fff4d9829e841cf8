package opencl

import (
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/emit"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/route"
)

// A driver may take a little of a work-group's local memory for itself.
const driversLocalMemory = 64

// A CPU's driver offers megabytes and thousands of work-items, and the planner knows a GPU's sizes.
// Tests lower these to stand for a small GPU.
var (
	MostLocalMemory = 256 << 10
	MostThreads     = 1024
)

func (d *Device) target() kir.Target {
	l := d.source.Limits
	return kir.Target{
		Name: d.source.info.Name, Family: "opencl", Processors: l.ComputeUnits, Doubles: l.Float64, Atomics64: l.Atomics64,
		SharedMemory: min(l.LocalMemory, MostLocalMemory) - driversLocalMemory, MaxThreads: min(l.GroupSize, MostThreads),
	}
}

// Caps implements [device.Device].
func (d *Device) Caps() device.Caps { return device.Caps{LongestGenerated: lower.Longest(d.target())} }

// Compile implements [device.Device]. There is no FFT library, so every transform is generated.
func (d *Device) Compile(p *op.Program) (device.Executable, error) {
	return route.GPU(d.target(), d.source.Limits.BufferSize, d.Load).Compile(p)
}

// A generated is a kernel of package kir, with its tables on the device.
type generated struct {
	launch   kir.Launch
	kernel   *Kernel
	tables   []*buffer
	resident int
}

// Load builds a kernel and uploads its tables.
func (d *Device) Load(k *kir.Kernel) (_ route.Kernel, err error) {
	// OpenCL does not say how many groups a unit holds, so this is what the planner meant it to.
	g := &generated{launch: k.Launch, resident: max(1, k.MinGroups) * d.source.Limits.ComputeUnits}
	if g.kernel, err = d.Build(emit.OpenCL(k), k.Entry()); err != nil {
		return nil, err
	}
	for _, t := range k.Tables {
		if err := g.upload(t); err != nil {
			return nil, errs.First(err, g.Close())
		}
	}
	return g, nil
}

func (g *generated) upload(t kir.Table) error {
	table, err := t.Bytes()
	if err != nil {
		return err
	}
	d := g.kernel.dev
	b, err := d.newBuffer(len(table))
	if err != nil {
		return err
	}
	g.tables = append(g.tables, b)
	return d.check(errs.First(d.cl.transfer(clEnqueueWriteBuffer, d.setup, b.mem, 0, table, blocked), on(d.cl, clFinish, d.setup)))
}

func (g *generated) Run(q device.Queue, a *device.Args) error {
	buffers, scalars := make([]Buffer, 0, 2*op.MaxBuffers), make([]Scalar, 0, 2*op.MaxScalars)
	for _, b := range g.launch.Buffers {
		buffers = append(buffers, Buffer{a.Buffers[b.Slot], b.Written})
	}
	for _, t := range g.tables {
		buffers = append(buffers, Buffer{Mem: device.Mem{Buf: t, Size: t.size}})
	}
	for _, s := range g.launch.Scalars {
		scalars = append(scalars, Scalar{s.Argument(a.Scalars[:]), s.Type.Size()})
	}
	return g.kernel.Launch(q, g.launch.Groups(a.Scalars[:], g.resident), g.launch.Threads, buffers, scalars)
}

func (g *generated) Close() error {
	err := g.kernel.Close()
	for _, t := range g.tables {
		err = errs.First(err, g.kernel.dev.release(t))
	}
	return err
}
