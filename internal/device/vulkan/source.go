package vulkan

import (
	"cmp"
	"fmt"
	"math"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
)

// Only NVIDIA's driver counts its processors. Too high a guess costs less than too low a one.
const usualProcessors = 64

// Limits are what a device allows a kernel and a buffer.
type Limits struct {
	SharedMemory int   // bytes for one group
	GroupSize    int   // threads in a one-dimensional group
	Groups       int   // in one dispatch
	Arguments    int   // bytes of push constants
	BufferSize   int64 // bytes in one buffer
	Float64      bool
	Atomics64    bool
}

// A Source is one physical device.
type Source struct {
	DriverName, DriverVersion string
	Class                     device.Class
	Limits                    Limits

	api        *vk.Commands
	physical   vk.PhysicalDevice
	info       device.Info
	extensions extensionSet
	compiler   string // all that identifies the code that builds pipelines

	keepsSingles, keepsDoubles bool // it can promise to keep NaN and infinity
	storesBytes                bool // its kernels can store single bytes
	cutsLoops                  bool // it is lavapipe
	importAlignment            int  // of host memory that it can use, or 0
	mostAllocations            int64
	memoryTypes                []vk.MemoryType
	heaps                      []vk.MemoryHeap

	family        uint32 // of the queues
	queues        int
	timestampBits int
	tick          float64 // of timestamps, in nanoseconds
}

// Info implements [device.Source].
func (s *Source) Info() (device.Info, error) { return s.info, nil }

// Standing implements [device.Source].
func (s *Source) Standing() device.Standing {
	return device.Standing{Class: s.Class, Complete: s.Limits.Float64 && s.Limits.Atomics64}
}

// describe fills in s, or says why the device cannot be used.
func (s *Source) describe() (err error) {
	var basic vk.PhysicalDeviceProperties
	s.api.GetPhysicalDeviceProperties(s.physical, &basic)
	if s.info.Model = text(basic.DeviceName[:]); basic.ApiVersion < version12 {
		return errors.Errorf("it has Vulkan %s, and 1.2 is needed", versionText(basic.ApiVersion))
	}
	s.extensions, err = extensions(func(n *uint32, first *vk.ExtensionProperties) error {
		return s.api.EnumerateDeviceExtensionProperties(s.physical, nil, n, first)
	})
	if err != nil {
		return err
	}
	s.readProperties(&basic)
	s.readMemory()
	if s.chooseFamily(); s.queues == 0 {
		return errors.New("it has no queue that computes")
	}
	return s.readFeatures()
}

func (s *Source) readFeatures() error {
	since12 := vk.PhysicalDeviceVulkan12Features{}.New()
	all := vk.PhysicalDeviceFeatures2{PNext: vk.Address(since12)}.New()
	s.api.GetPhysicalDeviceFeatures2(s.physical, all)
	s.Limits.Float64, s.Limits.Atomics64 = all.Features.ShaderFloat64 != 0, since12.ShaderBufferInt64Atomics != 0
	s.storesBytes = since12.StorageBuffer8BitAccess != 0
	switch uint32(0) {
	case all.Features.ShaderInt64:
		return errors.New("it has no 64-bit integers")
	case since12.BufferDeviceAddress:
		return errors.New("it has no buffer device addresses")
	case since12.TimelineSemaphore:
		return errors.New("it has no timeline semaphores")
	}
	return nil
}

func (s *Source) readProperties(basic *vk.PhysicalDeviceProperties) {
	var (
		since11  = vk.PhysicalDeviceVulkan11Properties{}.New()
		since12  = vk.PhysicalDeviceVulkan12Properties{PNext: vk.Address(since11)}.New()
		all      = vk.PhysicalDeviceProperties2{PNext: vk.Address(since12)}.New()
		buffers  = vk.PhysicalDeviceMaintenance4Properties{MaxBufferSize: math.MaxInt64}.New()
		imported = vk.PhysicalDeviceExternalMemoryHostPropertiesEXT{}.New()
		nvidia   = vk.PhysicalDeviceShaderSMBuiltinsPropertiesNV{}.New()
	)
	if basic.ApiVersion >= version13 {
		buffers.PNext, all.PNext = all.PNext, vk.Address(buffers)
	}
	if s.extensions[vk.EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME] {
		imported.PNext, all.PNext = all.PNext, vk.Address(imported)
	}
	if s.extensions[vk.NV_SHADER_SM_BUILTINS_EXTENSION_NAME] {
		nvidia.PNext, all.PNext = all.PNext, vk.Address(nvidia)
	}
	s.api.GetPhysicalDeviceProperties2(s.physical, all)

	limits := &basic.Limits
	s.Limits = Limits{
		SharedMemory: int(limits.MaxComputeSharedMemorySize),
		GroupSize:    int(min(limits.MaxComputeWorkGroupInvocations, limits.MaxComputeWorkGroupSize[0])),
		Groups:       int(min(limits.MaxComputeWorkGroupCount[0], math.MaxInt32)),
		Arguments:    int(min(limits.MaxPushConstantsSize, mostArguments)),
		BufferSize:   int64(min(since11.MaxMemoryAllocationSize, buffers.MaxBufferSize, math.MaxInt64)) &^ (alignment - 1),
	}
	s.Class, s.DriverName, s.DriverVersion = classOf(basic.DeviceType), text(since12.DriverName[:]), text(since12.DriverInfo[:])
	s.info.Processors, s.info.SharedMemory = cmp.Or(int(nvidia.ShaderSMCount), usualProcessors), s.Limits.SharedMemory
	s.keepsSingles, s.keepsDoubles = since12.ShaderSignedZeroInfNanPreserveFloat32 != 0, since12.ShaderSignedZeroInfNanPreserveFloat64 != 0
	s.cutsLoops = since12.DriverID == vk.DRIVER_ID_MESA_LLVMPIPE
	s.mostAllocations, s.tick = int64(limits.MaxMemoryAllocationCount), float64(limits.TimestampPeriod)
	// NVIDIA's driver is known to import for these buffers, so it is not asked.
	if a := int(imported.MinImportedHostPointerAlignment); a > 0 && (since12.DriverID == vk.DRIVER_ID_NVIDIA_PROPRIETARY || s.canImport()) {
		s.importAlignment = a
	}
	s.compiler = fmt.Sprintf("%q %q %d %x", s.info.Model, s.DriverVersion, basic.DriverVersion, basic.PipelineCacheUUID)
}

// canImport asks a driver with VK_EXT_external_memory_host whether our buffers may lie in the host's memory.
func (s *Source) canImport() bool {
	answer := vk.ExternalBufferProperties{}.New()
	s.api.GetPhysicalDeviceExternalBufferProperties(s.physical, vk.PhysicalDeviceExternalBufferInfo{Usage: bufferUsage, HandleType: hostPointer}.New(), answer)
	return answer.ExternalMemoryProperties.ExternalMemoryFeatures&vk.EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT != 0
}

func classOf(deviceType uint32) device.Class {
	switch deviceType {
	case vk.PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
		return device.DiscreteGPU
	case vk.PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, vk.PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
		return device.IntegratedGPU
	case vk.PHYSICAL_DEVICE_TYPE_CPU:
		return device.Software
	}
	return device.Accelerator
}

// readMemory takes the largest heap on the device as its memory.
func (s *Source) readMemory() {
	var memory vk.PhysicalDeviceMemoryProperties
	s.api.GetPhysicalDeviceMemoryProperties(s.physical, &memory)
	s.memoryTypes, s.heaps = memory.MemoryTypes[:memory.MemoryTypeCount], memory.MemoryHeaps[:memory.MemoryHeapCount]
	for _, heap := range s.heaps {
		if heap.Flags&vk.MEMORY_HEAP_DEVICE_LOCAL_BIT != 0 {
			s.info.TotalMemory = max(s.info.TotalMemory, int64(heap.Size))
		}
	}
}

// chooseFamily takes the one with the most queues, and among equals one that does not also draw a display.
func (s *Source) chooseFamily() {
	families, _ := list(func(n *uint32, first *vk.QueueFamilyProperties) error {
		s.api.GetPhysicalDeviceQueueFamilyProperties(s.physical, n, first)
		return nil
	})
	for i, f := range families {
		queues := min(int(f.QueueCount), maxTimelines)
		better := cmp.Or(queues-s.queues, vk.QUEUE_GRAPHICS_BIT&^int(f.QueueFlags)) > 0
		if f.QueueFlags&vk.QUEUE_COMPUTE_BIT != 0 && better {
			s.family, s.queues, s.timestampBits = uint32(i), queues, int(f.TimestampValidBits)
		}
	}
}
