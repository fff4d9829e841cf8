package opencl

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
)

// Limits are what a device allows a kernel and a buffer.
type Limits struct {
	LocalMemory  int // bytes for one work-group
	GroupSize    int // work-items in a one-dimensional work-group
	ComputeUnits int
	BufferSize   int64 // bytes in one buffer
	Float64      bool
	Atomics64    bool // both the base and the extended operations
}

// A Source is one device of a platform.
type Source struct {
	Platform      string
	DriverVersion string
	Class         device.Class
	Limits        Limits

	cl         *api
	platform   clPlatform
	id         clDevice
	info       device.Info
	hostMemory bool   // buffers take the host's memory
	compiler   string // all that identifies the code that builds programs
}

// Info implements [device.Source].
func (s *Source) Info() (device.Info, error) { return s.info, nil }

// Standing implements [device.Source].
func (s *Source) Standing() device.Standing {
	return device.Standing{Class: s.Class, Complete: s.Limits.Float64 && s.Limits.Atomics64}
}

// A questioner asks a device for its properties, and keeps the first error.
type questioner struct {
	source *Source
	err    error
}

func (q *questioner) text(p property) string {
	text, err := q.source.cl.infoText(clGetDeviceInfo, p, uintptr(q.source.id))
	q.err = errs.First(q.err, err)
	return text
}

// number returns an integer of any size, or the first of an array of words.
func (q *questioner) number(p property) int64 {
	value, err := q.source.cl.info(clGetDeviceInfo, p, uintptr(q.source.id))
	q.err = errs.First(q.err, err)
	var word [wordSize]byte
	copy(word[:], value)
	return int64(min(binary.LittleEndian.Uint64(word[:]), math.MaxInt64))
}

// describe fills in s, or says why the device cannot be used.
func (s *Source) describe(platformVersion string) error {
	q := &questioner{source: s}
	s.info.Model, s.DriverVersion = q.text(deviceName), q.text(driverVersion)
	version, extensions := q.text(deviceVersion), strings.Fields(q.text(deviceExtensions))
	has := func(extension string) bool { return slices.Contains(extensions, extension) }
	if err := errs.First(q.err, needVersion(platformVersion), needVersion(version), needVersion(q.text(deviceOpenCLCVersion))); err != nil {
		return err
	}
	const ieee754 = fpInfNaN | fpRoundToNearest
	embedded := q.text(deviceProfile) != "FULL_PROFILE"
	switch {
	case q.number(deviceAvailable) == 0:
		return errs.First(q.err, errors.New("it is not available"))
	case q.number(deviceCompilerAvailable) == 0:
		return errs.First(q.err, errors.New("it has no compiler"))
	case q.number(deviceEndianLittle) == 0:
		return errs.First(q.err, errors.New("it is big-endian"))
	case embedded && !has("cles_khr_int64"):
		return errs.First(q.err, errors.New("it has no 64-bit integers"))
	case embedded && q.number(deviceSingleFPConfig)&ieee754 != ieee754:
		return errs.First(q.err, errors.New("it lacks NaN and infinity, or rounding to nearest"))
	}

	unified := q.number(deviceHostUnifiedMemory) != 0
	s.Class = classOf(q.number(deviceType), unified)
	s.hostMemory = unified || s.Class == device.Software
	s.Limits = Limits{
		LocalMemory:  int(q.number(deviceLocalMemSize)),
		GroupSize:    int(min(q.number(deviceMaxWorkGroupSize), q.number(deviceMaxWorkItemSizes))),
		ComputeUnits: int(q.number(deviceMaxComputeUnits)),
		BufferSize:   q.number(deviceMaxMemAllocSize),
		Float64:      has("cl_khr_fp64"),
		Atomics64:    has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"),
	}
	s.info.TotalMemory, s.info.Processors, s.info.SharedMemory = q.number(deviceGlobalMemSize), s.Limits.ComputeUnits, s.Limits.LocalMemory
	s.compiler = fmt.Sprintf("%q", []string{s.Platform, platformVersion, s.info.Model, version, s.DriverVersion})
	return q.err
}

func classOf(typeBits int64, unifiedMemory bool) device.Class {
	switch {
	case typeBits&deviceTypeCPU != 0: // first, since a simulator claims every type
		return device.Software
	case typeBits&deviceTypeGPU == 0:
		return device.Accelerator
	case unifiedMemory:
		return device.IntegratedGPU
	}
	return device.DiscreteGPU
}

// needVersion refuses a text such as "OpenCL 1.1 Mesa" or "OpenCL C 1.1" that is below 1.2.
func needVersion(text string) error {
	var major, minor int
	_, err := fmt.Sscanf(strings.TrimPrefix(strings.TrimPrefix(text, "OpenCL "), "C "), "%d.%d", &major, &minor)
	if err != nil || major < 1 || major == 1 && minor < 2 {
		return errors.Errorf("it has %q, and 1.2 is needed", text)
	}
	return nil
}
