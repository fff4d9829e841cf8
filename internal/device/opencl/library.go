package opencl

import (
	"fmt"
	"sync"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/native"
)

// LibraryVariable may name the library to load in place of the system's loader.
const LibraryVariable = "GPUDSP_OPENCL_LIBRARY"

// The platforms that need special care.
const (
	// oclgrind crashes if two threads call it at once. It does its work inside the calls, so
	// none waits for another.
	oclgrind = "Oclgrind"
	// pocl keeps a cache of its own. To give out a binary it compiles the kernel again, for
	// work-groups of any size, which takes longer than the first build and launch together.
	pocl = "Portable Computing Language"
)

// A Library is a loaded OpenCL library, with what it found.
type Library = device.Library[*Source]

var loader = device.Loader[*Source]{
	Interface: "OpenCL", Variable: LibraryVariable,
	SystemFile: native.SystemFile("libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL", "OpenCL.dll"),
	Search:     search, Name: func(s *Source, name string) { s.info.Name = name },
}

// Driver finds the devices of every OpenCL platform.
var Driver = loader.Driver()

// Load is [device.Loader.Load] for OpenCL.
func Load() (*Library, error) { return loader.Load() }

func search(l *Library) error {
	defer native.GuardSignals()()
	cl, err := loadAPI(l.File)
	if err != nil {
		return err
	}
	platforms, err := list[clPlatform](cl, clGetPlatformIDs)
	if err != nil && !errors.Is(err, platformNotFound) {
		l.Unusable = append(l.Unusable, err.Error())
		return nil
	}
	for _, platform := range platforms {
		addPlatform(l, cl, platform)
	}
	return nil
}

func addPlatform(l *Library, cl *api, platform clPlatform) {
	name, nameErr := cl.infoText(clGetPlatformInfo, platformName, uintptr(platform))
	version, versionErr := cl.infoText(clGetPlatformInfo, platformVersion, uintptr(platform))
	ids, err := list[clDevice](cl, clGetDeviceIDs, uintptr(platform), deviceTypeAll)
	if errors.Is(err, deviceNotFound) {
		return
	}
	if err := errs.First(nameErr, versionErr, err); err != nil {
		l.Unusable = append(l.Unusable, fmt.Sprintf("platform %q: %v", name, err))
		return
	}
	if name == oclgrind {
		cl = &api{address: cl.address, serial: new(sync.Mutex)}
	}
	for _, id := range ids {
		s := &Source{Platform: name, cl: cl, platform: platform, id: id}
		if err := s.describe(version); err != nil {
			l.Unusable = append(l.Unusable, fmt.Sprintf("device %q of platform %q: %v", s.info.Model, name, err))
		} else {
			l.Sources = append(l.Sources, s)
		}
	}
}
