package vulkan

import (
	"fmt"
	"strings"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/device/vulkan/vk"
	"github.com/gpudsp/gpudsp/internal/native"
)

// LibraryVariable may name the library to load in place of the system's loader.
const LibraryVariable = "GPUDSP_VULKAN_LIBRARY"

const version12, version13 = 1<<22 | 2<<12, 1<<22 | 3<<12

func versionText(v uint32) string { return fmt.Sprintf("%d.%d", v>>22&0x7f, v>>12&0x3ff) }

// A Library is a loaded Vulkan library, with what it found.
type Library = device.Library[*Source]

var loader = device.Loader[*Source]{
	Interface: "Vulkan", Variable: LibraryVariable, SystemFile: native.SystemFile("libvulkan.so.1", "libvulkan.1.dylib", "vulkan-1.dll"),
	Search: search, Name: func(s *Source, name string) { s.info.Name = name },
}

// Driver finds the devices of every Vulkan driver.
var Driver = loader.Driver()

// Load is [device.Loader.Load] for Vulkan.
func Load() (*Library, error) { return loader.Load() }

func search(l *Library) error {
	defer native.GuardSignals()()
	api, err := vk.Load(l.File)
	if err != nil {
		return err
	}
	if err := findDevices(l, api); err != nil && !errors.Is(err, vk.ERROR_INCOMPATIBLE_DRIVER) { // which says that there is none
		l.Unusable = append(l.Unusable, err.Error())
	}
	return nil
}

func findDevices(l *Library, api *vk.Commands) error {
	instance, err := newInstance(api)
	if err != nil {
		return err
	}
	api = api.For(instance)
	found, err := list(func(n *uint32, first *vk.PhysicalDevice) error {
		return api.EnumeratePhysicalDevices(instance, n, first)
	})
	for _, physical := range found {
		s := &Source{api: api, physical: physical}
		if err := s.describe(); err != nil {
			l.Unusable = append(l.Unusable, fmt.Sprintf("device %q: %v", s.info.Model, err))
		} else {
			l.Sources = append(l.Sources, s)
		}
	}
	return err
}

// newInstance makes the one that a library keeps for good.
func newInstance(api *vk.Commands) (instance vk.Instance, _ error) {
	var version uint32
	if err := api.EnumerateInstanceVersion(&version); err != nil {
		return 0, err
	}
	if version < version12 {
		return 0, errors.Errorf("the library has Vulkan %s, and 1.2 is needed", versionText(version))
	}
	offered, err := extensions(func(n *uint32, first *vk.ExtensionProperties) error {
		return api.EnumerateInstanceExtensionProperties(nil, n, first)
	})
	if err != nil {
		return 0, err
	}
	info := vk.InstanceCreateInfo{PApplicationInfo: vk.ApplicationInfo{PEngineName: vk.Text("gpudsp"), ApiVersion: version13}.New()}.New()
	// Without this, the loader hides MoltenVK.
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = offered.enable(vk.KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)
	if info.EnabledExtensionCount > 0 {
		info.Flags = vk.INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR
	}
	err = api.CreateInstance(info, &instance)
	return instance, err
}

// list calls a command twice: for a count, and then for that many items.
func list[T any](command func(n *uint32, first *T) error) ([]T, error) {
	var n uint32
	if err := command(&n, nil); err != nil || n == 0 {
		return nil, err
	}
	items := make([]T, n)
	if err := command(&n, &items[0]); err != nil {
		return nil, err
	}
	return items[:n], nil
}

// An extensionSet has the names of those that are offered.
type extensionSet map[string]bool

func extensions(command func(*uint32, *vk.ExtensionProperties) error) (extensionSet, error) {
	all, err := list(command)
	offered := extensionSet{}
	for _, e := range all {
		offered[text(e.ExtensionName[:])] = true
	}
	return offered, err
}

// enable returns those of wanted that are offered, as a count and an array.
func (offered extensionSet) enable(wanted ...string) (uint32, **byte) {
	var names []*byte
	for _, name := range wanted {
		if offered[name] {
			names = append(names, vk.Text(name))
		}
	}
	return uint32(len(names)), &append(names, nil)[0]
}

func text(cString []byte) string {
	s, _, _ := strings.Cut(string(cString), "\x00")
	return s
}
