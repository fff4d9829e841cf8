// Package vulkan is a Vulkan 1.2 device. It loads the library at run time, with no cgo.
//
//   - A device has few hardware queues. Each is a timeline, which collects the commands of its
//     streams into numbered batches (timeline.go). An event is the number of a batch.
//   - A device allows few allocations, so buffers are parts of large blocks (pool.go).
//   - Kernels take addresses in push constants, so there are no descriptors (kernel.go).
//   - A driver may drop work and give no error, so the GPU reports what it has done (report.go).
package vulkan

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/native"
)

// A Device is an open device.
type Device struct {
	source      *Source
	api         *vk.Commands
	handle      vk.Device
	layout      vk.PipelineLayout // of every kernel
	timelines   []*timeline
	choosing    sync.Mutex // guards their counts of streams
	zeros       *block     // for the ends of a fill that are not whole words
	reports     *block     // which the GPU writes
	fault       atomic.Pointer[error]
	allocations atomic.Int64 // blocks, with those that are being made
	pool        pool
	stages      stages
	events      eventSlots
	copier      copier
}

// Open implements [device.Source].
func (s *Source) Open() (device.Device, error) {
	defer native.GuardSignals()()
	d := &Device{source: s, api: s.api, events: newEventSlots()}
	var handle vk.Device
	if err := s.api.CreateDevice(s.physical, s.createInfo(), &handle); err != nil {
		return nil, d.check(err)
	}
	d.handle = handle
	if err := d.start(); err != nil {
		return nil, errs.First(d.check(err), d.Close())
	}
	return d, nil
}

func (s *Source) createInfo() *vk.DeviceCreateInfo {
	truth := map[bool]uint32{true: 1}
	info := vk.DeviceCreateInfo{
		QueueCreateInfoCount: 1,
		PQueueCreateInfos: vk.DeviceQueueCreateInfo{
			QueueFamilyIndex: s.family, QueueCount: uint32(s.queues), PQueuePriorities: &slices.Repeat([]float32{0.5}, s.queues)[0],
		}.New(),
		PEnabledFeatures: &vk.PhysicalDeviceFeatures{ShaderInt64: 1, ShaderFloat64: truth[s.Limits.Float64]},
		PNext: vk.Address(vk.PhysicalDeviceVulkan12Features{
			BufferDeviceAddress: 1, TimelineSemaphore: 1, ShaderBufferInt64Atomics: truth[s.Limits.Atomics64],
			StorageBuffer8BitAccess: truth[s.storesBytes],
		}.New()),
	}.New()
	// A device that offers the last, as MoltenVK does, requires it.
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = s.extensions.enable(
		vk.EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME, vk.EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, vk.KHR_PORTABILITY_SUBSET_EXTENSION_NAME)
	return info
}

// start makes what the device keeps until Close.
func (d *Device) start() (err error) {
	arguments := &vk.PushConstantRange{StageFlags: vk.SHADER_STAGE_COMPUTE_BIT, Size: uint32(d.source.Limits.Arguments)}
	d.layout, err = create(d, d.api.CreatePipelineLayout, vk.PipelineLayoutCreateInfo{PushConstantRangeCount: 1, PPushConstantRanges: arguments}.New())
	if err != nil {
		return err
	}
	for i := range d.source.queues {
		t, err := d.newTimeline(i)
		if err != nil {
			return err
		}
		d.timelines = append(d.timelines, t)
	}
	if d.zeros, err = d.newHostBlock(alignment); err != nil {
		return err
	}
	clear(d.zeros.mapped)
	if d.reports, err = d.newHostBlock(reportsSize); err == nil {
		clear(d.reports.mapped)
	}
	return err
}

// create calls a command that makes an object. With an error the handle is 0, which every command
// that destroys takes.
func create[Info any, Handle ~uint64](d *Device, command func(vk.Device, *Info, *Handle) error, info *Info) (Handle, error) {
	var handle Handle
	if err := command(d.handle, info, &handle); err != nil {
		return 0, d.check(err)
	}
	return handle, nil
}

// Close implements [device.Device].
func (d *Device) Close() (err error) {
	for _, t := range d.timelines {
		t.drain()
	}
	for _, t := range d.timelines { // only now, since each may wait for another's semaphore
		t.destroy()
	}
	for _, b := range slices.Concat(d.pool.blocks, d.stages.idle, []*block{d.zeros, d.reports}) {
		if b != nil {
			b.destroy()
		}
	}
	for _, s := range d.events.stamps {
		d.api.DestroyQueryPool(d.handle, s)
	}
	if k := d.copier.kernel; k != nil {
		err = k.Close()
	}
	d.api.DestroyPipelineLayout(d.handle, d.layout)
	d.api.DestroyDevice(d.handle)
	return err
}

// Fault implements [device.Device].
func (d *Device) Fault() error {
	if first := d.fault.Load(); first != nil {
		return errors.WithStack(*first)
	}
	return nil
}

// check gives an error from Vulkan its kind. It remembers the first fault, and names it in
// every later error.
func (d *Device) check(err error) error {
	switch fault := d.Fault(); {
	case err == nil || errors.Is(err, device.ErrFault):
		return err
	case errors.Is(err, vk.ERROR_DEVICE_LOST):
		return d.checkWork(err)
	case fault != nil:
		return errors.WithStack(fmt.Errorf("%w: %w", err, fault))
	case errors.Is(err, vk.ERROR_OUT_OF_DEVICE_MEMORY), errors.Is(err, vk.ERROR_OUT_OF_HOST_MEMORY), errors.Is(err, vk.ERROR_TOO_MANY_OBJECTS):
		return errs.Mark(device.ErrOutOfMemory, err)
	}
	return err
}

// checkWork is check for a call that submits queued work or waits for it. If that fails, work that
// was accepted may never be done.
func (d *Device) checkWork(err error) error {
	if err == nil {
		return nil
	}
	fault := errors.WithMessagef(errs.Mark(device.ErrFault, err), "a fatal fault has ended all work on %s", d.source.info.Name)
	d.fault.CompareAndSwap(nil, &fault)
	return d.Fault()
}
