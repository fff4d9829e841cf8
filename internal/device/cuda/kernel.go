package cuda

import (
	"encoding/binary"
	stderrors "errors"
	"fmt"
	"math"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/compiler"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/emit"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/route"
)

// Target returns what an NVIDIA GPU offers to kernels.
func Target(i device.Info) kir.Target {
	return kir.Target{
		Name: i.Name, Family: fmt.Sprint("sm_", i.ComputeCapability), Arch: i.ComputeCapability,
		Processors: i.Processors, SharedMemory: i.SharedMemory, MaxThreads: 1024,
		Shuffles: true, Prefetch: i.ComputeCapability >= 90, Doubles: true, Atomics64: i.ComputeCapability >= 60, Callbacks: true,
	}
}

// Caps implements [device.Device].
func (c *Device) Caps() device.Caps {
	return device.Caps{LongestGenerated: lower.Longest(Target(c.Info))}
}

// Compile implements [device.Device].
func (c *Device) Compile(p *op.Program) (device.Executable, error) {
	gpu := route.GPU(Target(c.Info), c.Info.TotalMemory, c.Load)
	gpu.Library, gpu.NewQueue, gpu.Model = c.newFFT, c.NewQueue, fmt.Sprint(c.Info.Model, " ", c.Info.DriverVersion)
	return gpu.Compile(p)
}

// Request returns what NVRTC is to compile for a kernel.
func Request(k *kir.Kernel, arch int) compiler.Request {
	source, headers := emit.CUDA(k)
	return compiler.Request{Source: source, FileName: "generated.cu", Headers: headers, Arch: arch}
}

type kernel struct {
	kir.Launch
	dev      *Device
	module   driver.CUmodule
	function driver.CUfunction
	resident int
	tables   []device.Mem // those that are not in the module
	upkeep   device.Queue // uploads and frees them, and is nil if there are none
}

// Load compiles a kernel and loads it.
func (c *Device) Load(k *kir.Kernel) (route.Kernel, error) {
	nvrtc, err := c.LoadCompiler()
	if errors.Is(err, driver.ErrNotFound) {
		err = errs.Mark(stderrors.ErrUnsupported, err) // cuFFT may do without it
	}
	if err != nil {
		return nil, err
	}
	program, err := nvrtc.Compile(Request(k, c.Info.ComputeCapability))
	if err != nil {
		return nil, err
	}
	return c.loadImage(k, program.Image)
}

// loadImage loads a kernel that has been compiled.
func (c *Device) loadImage(code *kir.Kernel, image []byte) (_ route.Kernel, err error) {
	k := &kernel{Launch: code.Launch, dev: c}
	if k.module, err = c.LoadModule(image); err != nil {
		return nil, err
	}
	if k.function, err = c.LoadFunction(k.module, code.Entry()); err == nil {
		err = c.Check(c.Driver.FuncSetAttribute(k.function, driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, int32(k.SharedBytes)))
	}
	if err == nil && k.Persistent {
		var blocks int32
		err = c.Check(c.Driver.OccupancyMaxActiveBlocksPerMultiprocessor(&blocks, k.function, int32(k.Threads), uint64(k.SharedBytes)))
		k.resident = max(1, int(blocks)) * c.Info.Processors
	}
	for _, t := range code.Tables {
		if err == nil && t.Small == nil {
			err = k.upload(t)
		}
	}
	if err != nil {
		return nil, errs.First(err, k.Close())
	}
	return k, nil
}

func (k *kernel) upload(t kir.Table) error {
	table, err := t.Bytes()
	if err != nil {
		return err
	}
	if k.upkeep == nil {
		if k.upkeep, err = k.dev.NewQueue(0); err != nil {
			return err
		}
	}
	m, err := k.upkeep.Alloc(len(table), false)
	if err != nil {
		return err
	}
	k.tables = append(k.tables, m)
	return k.upkeep.Upload(m, table)
}

func (k *kernel) Run(q device.Queue, a *device.Args) error {
	blocks := k.Groups(a.Scalars[:], k.resident)
	if blocks == 0 {
		return nil
	}
	if blocks > math.MaxInt32 {
		return errs.Errorf(stderrors.ErrUnsupported, "%d blocks are too many for one launch", blocks)
	}
	packed := make([]byte, 0, 192)
	for _, b := range k.Buffers {
		packed = binary.LittleEndian.AppendUint64(packed, a.Buffers[b.Slot].Address())
	}
	for _, t := range k.tables {
		packed = binary.LittleEndian.AppendUint64(packed, t.Address())
	}
	for _, s := range k.Scalars {
		packed = binary.LittleEndian.AppendUint64(packed, s.Argument(a.Scalars[:]))[:len(packed)+s.Type.Size()]
	}
	return k.dev.Check(k.dev.Driver.LaunchPacked(k.function, [3]uint32{uint32(blocks), 1, 1}, [3]uint32{uint32(k.Threads), 1, 1},
		uint32(k.SharedBytes), Stream(q), packed))
}

func (k *kernel) Close() error {
	err := k.dev.UnloadModule(k.module)
	if k.upkeep == nil {
		return err
	}
	for _, t := range k.tables {
		err = errs.First(err, k.upkeep.Free(t))
	}
	return errs.First(err, k.upkeep.Sync(), k.upkeep.Close())
}
