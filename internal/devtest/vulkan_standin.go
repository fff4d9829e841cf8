package devtest

import (
	_ "embed" // for the stand-in's source
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gpudsp/gpudsp/internal/device/vulkan"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	"github.com/gpudsp/gpudsp/internal/raw"
)

//go:embed testdata/vulkan.c
var vulkanStandInSource []byte

// A VulkanStandIn is a fresh copy of testdata/vulkan.c, which stands before the system's library.
type VulkanStandIn struct{ *relay }

// VulkanHardware is what the stand-in says that the machine's device is.
type VulkanHardware struct {
	Type                             VulkanType
	NoDoubles, NoAddresses, NoImport bool
	NoImportForBuffers               bool // though it has the extension
	NoCalibration                    bool // of timestamps
	TwoQueues                        bool // which are really one, so they must not be used at once
	Allocations                      int  // the most that it allows, unless that is 0
}

// A VulkanType is a VkPhysicalDeviceType.
type VulkanType int

// The types.
const (
	IntegratedGPU VulkanType = vk.PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
	DiscreteGPU   VulkanType = vk.PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
	SoftwareGPU   VulkanType = vk.PHYSICAL_DEVICE_TYPE_CPU
)

// The stand-in's own settings.
const (
	vulkanType = relayValues + iota
	vulkanNoDoubles
	vulkanNoAddresses
	vulkanNoImport
	vulkanNoImportForBuffers
	vulkanNoCalibration
	vulkanTwoQueues
	vulkanAllocations
	vulkanCalibrated
	vulkanLost
	vulkanReset
)

// NewVulkanStandIn puts the stand-in in place, as a discrete GPU. When the test ends it fails it for any leak.
func NewVulkanStandIn(tb testing.TB) *VulkanStandIn {
	tb.Helper()
	tb.Setenv(vulkan.LibraryVariable, "")
	NeedVulkan(tb)
	s := &VulkanStandIn{newRelay(tb, vulkanStandInSource)}
	s.Become(VulkanHardware{Type: DiscreteGPU})
	return s
}

// Become changes the hardware that later calls of gpudsp.Open find.
func (s *VulkanStandIn) Become(h VulkanHardware) {
	s.set(vulkanType, int(h.Type))
	s.turn(vulkanNoDoubles, h.NoDoubles)
	s.turn(vulkanNoAddresses, h.NoAddresses)
	s.turn(vulkanNoImport, h.NoImport)
	s.turn(vulkanNoImportForBuffers, h.NoImportForBuffers)
	s.turn(vulkanNoCalibration, h.NoCalibration)
	s.turn(vulkanTwoQueues, h.TwoQueues)
	s.set(vulkanAllocations, h.Allocations)
	name := filepath.Join(s.tb.TempDir(), "standin.so") // devices are listed once for each name
	Check(s.tb, os.Symlink(s.file, name))
	s.tb.Setenv(vulkan.LibraryVariable, name)
}

// Calls returns how often a command has been called.
func (s *VulkanStandIn) Calls(command string) int {
	name := append([]byte(command), 0)
	var pinner runtime.Pinner
	pinner.Pin(&name[0])
	defer pinner.Unpin()
	return s.call("calls", uintptr(raw.Pointer(name)))
}

// Calibrated reports whether the latest device was opened with VK_EXT_calibrated_timestamps.
func (s *VulkanStandIn) Calibrated() bool { return s.call("get", vulkanCalibrated) != 0 }

// FailCall makes the n-th call from now that can fail do so. Zero fails none.
func (s *VulkanStandIn) FailCall(n int, with vk.Result) { s.failCall(n, int(with)) }

// Lose makes submissions and waits say that the device is lost, until found is called.
func (s *VulkanStandIn) Lose() (found func()) {
	s.set(vulkanLost, 1)
	return func() { s.set(vulkanLost, 0) }
}

// Reset makes later submissions signal their semaphores and do no work, with no error. So may those
// of a GPU that a watchdog has reset.
func (s *VulkanStandIn) Reset() { s.set(vulkanReset, 1) }
