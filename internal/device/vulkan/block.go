package vulkan

import (
	stderrors "errors"
	"os"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/hostmem"
)

// The properties of memory that matter here.
const (
	onDevice = vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT
	mappable = vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.MEMORY_PROPERTY_HOST_COHERENT_BIT
	cached   = mappable | vk.MEMORY_PROPERTY_HOST_CACHED_BIT // which the host reads at full speed
)

// What every buffer is for, and the kind of handle through which Go's memory is imported.
const (
	bufferUsage = vk.BUFFER_USAGE_TRANSFER_SRC_BIT | vk.BUFFER_USAGE_TRANSFER_DST_BIT |
		vk.BUFFER_USAGE_STORAGE_BUFFER_BIT | vk.BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
	hostPointer = vk.EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT
)

// A block is one allocation from the driver, with a buffer that covers it.
type block struct {
	dev      *Device
	memory   vk.DeviceMemory
	buffer   vk.Buffer
	address  uint64
	size     int
	mapped   []byte // nil if the host cannot reach it
	pinned   bool   // mapped is Go's memory
	reserved int64  // from package hostmem

	used int    // bytes, if it is in the pool
	free []span // in order
}

// Host hides a mapping of the driver's, which would not outlive the block as users' slices may.
func (b *block) Host() []byte {
	if b.pinned {
		return b.mapped
	}
	return nil
}

func (b *block) Address() uint64 { return b.address }

func (b *block) whole() device.Mem { return device.Mem{Buf: b, Size: b.size} }

func blockOf(m device.Mem) *block { return m.Buf.(*block) }

// newDeviceBlock maps the memory too, where the GPU shares the host's.
func (d *Device) newDeviceBlock(size int) (*block, error) {
	b := &block{dev: d, size: size}
	if d.source.Class == device.DiscreteGPU {
		return b, b.allocate(onDevice)
	}
	if err := hostmem.Reserve(int64(size)); err != nil {
		return nil, err
	}
	b.reserved = int64(size)
	if !Most.Mapping {
		return b, b.allocate(onDevice)
	}
	return b, b.allocate(onDevice|cached, onDevice)
}

// newHostBlock returns memory that is mapped.
func (d *Device) newHostBlock(size int) (*block, error) {
	b := &block{dev: d, size: size}
	if err := b.allocate(cached, mappable); err != nil {
		return nil, err
	}
	return b, nil
}

// Pin implements [device.Device]. It lends the driver Go's memory, since a slice of that stays
// valid for as long as a user keeps one.
func (d *Device) Pin(size int) (device.Mem, func() error, error) {
	if a := d.source.importAlignment; a == 0 || os.Getpagesize()%a != 0 {
		return device.Mem{}, nil, errs.Errorf(stderrors.ErrUnsupported, "the driver of %s cannot pin the host's memory", d.source.info.Name)
	}
	if most := d.source.Limits.BufferSize &^ int64(os.Getpagesize()-1); int64(size) > most {
		return device.Mem{}, nil, d.tooLarge(size, most)
	}
	pages, err := hostmem.PinPages(size)
	if err != nil {
		return device.Mem{}, nil, err
	}
	b := &block{dev: d, size: len(pages.Bytes), mapped: pages.Bytes, pinned: true}
	if err := b.allocate(cached, mappable); err != nil {
		pages.Unpin()
		if stderrors.Is(err, vk.ERROR_INVALID_EXTERNAL_HANDLE) || stderrors.Is(err, vk.ERROR_INITIALIZATION_FAILED) {
			err = errs.Mark(stderrors.ErrUnsupported, err)
		}
		return device.Mem{}, nil, err
	}
	return b.whole().Slice(0, size), func() error {
		b.destroy()
		if err := d.Fault(); err != nil {
			pages.Strand()
			return err
		}
		pages.Unpin()
		return nil
	}, nil
}

// allocate takes memory with the first of some sets of properties that the device offers. With an
// error it destroys b.
func (b *block) allocate(choices ...uint32) (err error) {
	d := b.dev
	defer func() {
		if err = d.check(err); err != nil {
			b.destroy()
		}
	}()
	if most := d.source.mostAllocations; d.allocations.Add(1) > most { // past which a driver need not give an error
		return errs.Errorf(device.ErrOutOfMemory, "out of memory: %s allows %d allocations, and each pinned slice takes one", d.source.info.Name, most)
	}
	allocation, allowed, err := b.createBuffer()
	if err != nil {
		return err
	}
	index, properties, ok := d.source.memoryType(allowed, choices)
	if !ok {
		return errs.Errorf(stderrors.ErrUnsupported, "%s has no memory of the kind that is needed", d.source.info.Name)
	}
	allocation.MemoryTypeIndex = index
	if b.memory, err = create(d, d.api.AllocateMemory, allocation); err != nil {
		return err
	}
	if err := d.api.BindBufferMemory(d.handle, b.buffer, b.memory, 0); err != nil {
		return err
	}
	b.address = d.api.GetBufferDeviceAddress(d.handle, vk.BufferDeviceAddressInfo{Buffer: b.buffer}.New())
	if properties&mappable == 0 || b.pinned {
		return nil
	}
	var start vk.Pointer
	if err = d.api.MapMemory(d.handle, b.memory, 0, uint64(b.size), 0, &start); err == nil {
		b.mapped = vk.Mapped(start, b.size)
	}
	return err
}

// createBuffer returns the memory that the buffer needs, and a bit for each type that may serve.
func (b *block) createBuffer() (allocation *vk.MemoryAllocateInfo, allowed uint32, err error) {
	d := b.dev
	info := vk.BufferCreateInfo{Size: uint64(b.size), Usage: bufferUsage}.New()
	if b.pinned {
		info.PNext = vk.Address(vk.ExternalMemoryBufferCreateInfo{HandleTypes: hostPointer}.New())
	}
	if b.buffer, err = create(d, d.api.CreateBuffer, info); err != nil {
		return nil, 0, err
	}
	var needs vk.MemoryRequirements
	d.api.GetBufferMemoryRequirements(d.handle, b.buffer, &needs)
	flags := vk.MemoryAllocateFlagsInfo{Flags: vk.MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT}.New()
	allocation = vk.MemoryAllocateInfo{PNext: vk.Address(flags), AllocationSize: needs.Size}.New()
	if !b.pinned {
		return allocation, needs.MemoryTypeBits, nil
	}
	if needs.Size > uint64(b.size) { // the driver would use Go's memory past the pages
		return allocation, 0, nil
	}
	start, host := vk.Address(&b.mapped[0]), vk.MemoryHostPointerPropertiesEXT{}.New()
	flags.PNext = vk.Address(vk.ImportMemoryHostPointerInfoEXT{HandleType: hostPointer, PHostPointer: start}.New())
	allocation.AllocationSize = uint64(b.size)
	err = d.api.GetMemoryHostPointerPropertiesEXT(d.handle, hostPointer, start, host)
	return allocation, needs.MemoryTypeBits & host.MemoryTypeBits, err
}

// memoryType relies on Vulkan's order, in which a type comes before those with more properties.
// It leaves out a small heap on the device, such as the window that a discrete GPU shows the host.
func (s *Source) memoryType(allowed uint32, choices []uint32) (index, properties uint32, ok bool) {
	for _, wanted := range choices {
		for i, t := range s.memoryTypes {
			small := wanted&onDevice != 0 && int64(s.heaps[t.HeapIndex].Size) < s.info.TotalMemory
			if allowed>>i&1 != 0 && t.PropertyFlags&wanted == wanted && !small {
				return uint32(i), wanted, true
			}
		}
	}
	return 0, 0, false
}

func (b *block) destroy() {
	b.dev.api.DestroyBuffer(b.dev.handle, b.buffer)
	b.dev.api.FreeMemory(b.dev.handle, b.memory)
	b.dev.allocations.Add(-1)
	hostmem.Release(b.reserved)
}
