package vulkan

import (
	"encoding/binary"
	stderrors "errors"
	"math"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	"github.com/gpudsp/gpudsp/internal/emit/spirv"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/expr"
	"github.com/gpudsp/gpudsp/internal/kir"
	"github.com/gpudsp/gpudsp/internal/lower"
	"github.com/gpudsp/gpudsp/internal/op"
	"github.com/gpudsp/gpudsp/internal/route"
)

// mostArguments is the most bytes of push constants that are used, of a device that has more.
const mostArguments = 256

// Bounds are upper limits on what is used of a device.
type Bounds struct {
	SharedMemory, Threads int  // for one group
	Groups                int  // in one dispatch
	Load                  int  // threads in one batch
	Mapping               bool // the host may copy directly to memory that it shares with the GPU
	StoreBytes            bool // kernels may store single bytes
}

// Most is what tests lower, to stand for a small GPU.
var Most = Bounds{SharedMemory: 256 << 10, Threads: 1024, Groups: math.MaxInt32, Load: math.MaxInt32, Mapping: true, StoreBytes: true}

func (d *Device) target() kir.Target {
	s := d.source
	return kir.Target{
		Name: s.info.Name, Family: "vulkan", Processors: s.info.Processors, Doubles: s.Limits.Float64, Atomics64: s.Limits.Atomics64,
		SharedMemory: min(s.Limits.SharedMemory, Most.SharedMemory), MaxThreads: min(s.Limits.GroupSize, Most.Threads),
	}
}

// Caps implements [device.Device].
func (d *Device) Caps() device.Caps { return device.Caps{LongestGenerated: lower.Longest(d.target())} }

// Compile implements [device.Device]. There is no FFT library, so every transform is generated.
func (d *Device) Compile(p *op.Program) (device.Executable, error) {
	return route.GPU(d.target(), d.source.Limits.BufferSize, d.Load).Compile(p)
}

// A kernel is one of package kir, with its tables on the device.
type kernel struct {
	kir.Launch
	dev      *Device
	pipeline vk.Pipeline
	tables   device.Mem
	resident int
	effort   expr.Expr // of one thread
}

// Load builds a kernel and uploads its tables.
func (d *Device) Load(code *kir.Kernel) (_ route.Kernel, err error) {
	s := d.source
	if size := spirv.ArgumentBytes(code); size > s.Limits.Arguments {
		return nil, errs.Errorf(stderrors.ErrUnsupported, "unsupported on %s: this needs %d bytes of arguments, and %d are allowed", s.info.Name, size, s.Limits.Arguments)
	}
	// Vulkan does not say how many groups a processor holds, so this is what the planner meant it to.
	k := &kernel{Launch: code.Launch, dev: d, resident: max(1, code.MinGroups) * s.info.Processors, effort: code.Effort()}
	options := spirv.Options{KeepSingles: s.keepsSingles, KeepDoubles: s.keepsDoubles, StoreBytes: s.storesBytes && Most.StoreBytes, Alarm: s.cutsLoops}
	if options.TableOffsets, err = k.upload(code.Tables); err == nil {
		k.pipeline, err = d.newPipeline(spirv.Module(code, options))
	}
	if err != nil {
		return nil, errs.First(err, k.Close())
	}
	return k, nil
}

// upload puts the tables in one buffer, and returns where each starts.
func (k *kernel) upload(tables []kir.Table) (offsets []int, err error) {
	if len(tables) == 0 {
		return nil, nil
	}
	contents, size := make([][]byte, len(tables)), 0
	for i, t := range tables {
		if contents[i], err = t.Bytes(); err != nil {
			return nil, err
		}
		offsets, size = append(offsets, size), size+aligned(len(contents[i]))
	}
	q := k.dev.newQueue()
	defer q.Close()
	k.tables, err = q.Alloc(size, false)
	for i := 0; i < len(tables) && err == nil; i++ {
		err = q.Upload(k.tables.Slice(offsets[i], offsets[i]+len(contents[i])), contents[i])
	}
	if err != nil {
		_ = q.Sync() // earlier work may still use the memory, which Close frees at once
	}
	return offsets, err
}

// Run splits a launch that is too large for one dispatch or one batch.
func (k *kernel) Run(on device.Queue, args *device.Args) (err error) {
	d, groups := k.dev, k.Groups(args.Scalars[:], k.resident)
	if groups > math.MaxInt32 {
		return errs.Errorf(stderrors.ErrUnsupported, "%d groups are too many for one launch", groups)
	}
	// A thread with long loops counts as several, but a dispatch keeps enough threads to fill the GPU.
	weight := max(1, min(k.effort.Eval(args.Scalars[:])/statementsPerThread, d.batchLoad()/(d.source.info.Processors*threadsPerProcessor)))
	step := min(d.source.Limits.Groups, Most.Groups, max(1, d.batchLoad()/(k.Threads*weight)))
	for first := 0; first < groups && err == nil; first += step {
		n := min(step, groups-first)
		err = on.(*queue).record(n*k.Threads*weight, func(cmd vk.CommandBuffer, a *commandArgs) {
			constants := k.arguments(a.constants[:0], first, groups, args)
			d.api.CmdBindPipeline(cmd, vk.PIPELINE_BIND_POINT_COMPUTE, k.pipeline)
			d.api.CmdPushConstants(cmd, d.layout, vk.SHADER_STAGE_COMPUTE_BIT, 0, uint32(len(constants)), vk.Address(&constants[0]))
			d.api.CmdDispatch(cmd, uint32(n), 1, 1)
		})
	}
	return err
}

// arguments appends the push constants, as package spirv lays them out.
func (k *kernel) arguments(to []byte, first, groups int, a *device.Args) []byte {
	order := binary.LittleEndian
	to = order.AppendUint32(order.AppendUint32(to, uint32(first)), uint32(groups))
	for _, b := range k.Buffers {
		to = order.AppendUint64(to, a.Buffers[b.Slot].Address())
	}
	if k.tables.Buf != nil {
		to = order.AppendUint64(to, k.tables.Address())
	}
	for _, s := range k.Scalars {
		to = order.AppendUint64(to, s.Argument(a.Scalars[:]))[:len(to)+s.Type.Size()]
	}
	return to
}

// Close follows the end of the kernel's work.
func (k *kernel) Close() error {
	k.dev.api.DestroyPipeline(k.dev.handle, k.pipeline)
	if k.tables.Buf != nil {
		k.dev.free(k.tables, point{})
	}
	return nil
}
