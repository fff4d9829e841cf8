package cuda

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/compiler"
	"github.com/gpudsp/gpudsp/internal/device"
	"github.com/gpudsp/gpudsp/internal/errs"
	"github.com/gpudsp/gpudsp/internal/raw"
)

// The variables that name the folders to load NVIDIA's libraries from.
const (
	driverVariable    = "GPUDSP_CUDA_DRIVER"
	librariesVariable = "GPUDSP_CUDA_LIBS"
)

const oldestDriver = 12000

// A Platform is a loaded driver with its GPUs.
type Platform struct {
	cu      driver.CUDA
	version int
	count   int
	fault   atomic.Pointer[error] // a fault kills CUDA for the whole process

	// capturing is held while a stream captures, and read-held during calls that
	// may wait for the whole context. See GraphBuilder.
	capturing sync.RWMutex
	// loading is held while code is loaded or unloaded, because compute-sanitizer deadlocks
	// if two threads do so at once. See takeTurn.
	loading sync.Mutex
}

// Driver finds NVIDIA's GPUs.
var Driver = device.Driver{Kind: "cuda", Sources: sources, Automatic: automatic}

func sources() ([]device.Source, error) {
	p, err := LoadPlatform()
	if err != nil {
		return nil, err
	}
	return p.GPUs(), nil
}

// automatic passes over a GPU that no cuFFT here can run on, and never one that is broken.
func automatic() (device.Source, error) {
	p, err := LoadPlatform()
	var info device.Info
	if err == nil {
		info, err = p.GPUs()[0].Info()
	}
	if err == nil {
		_, err = p.loadFFT(info.ComputeCapability)
	}
	if errors.Is(err, driver.ErrNotFound) {
		return nil, errs.Mark(device.ErrNoDevice, err)
	} else if err != nil {
		return nil, err
	}
	return p.GPUs()[0], nil
}

// platforms holds the one Platform of each driver that has been loaded.
var platforms sync.Map

// LoadPlatform loads and starts the driver. With no driver or no GPU the error
// is ErrNoDevice; any other error means a driver that is broken.
func LoadPlatform() (*Platform, error) {
	cu, err := driver.LoadCUDA(filepath.SplitList(os.Getenv(driverVariable)))
	if errors.Is(err, driver.ErrNotFound) {
		return nil, errs.Mark(device.ErrNoDevice, err)
	} else if err != nil {
		return nil, err
	}
	if p, ok := platforms.Load(cu); ok {
		return p.(*Platform), nil
	}
	err = cu.Init(0)
	if errors.Is(err, driver.CUDA_ERROR_NO_DEVICE) || errors.Is(err, driver.CUDA_ERROR_STUB_LIBRARY) {
		return nil, errs.Mark(device.ErrNoDevice, err)
	} else if err != nil {
		return nil, errors.WithMessagef(err, "start %s", cu.Path())
	}
	var version, count int32
	if err := errs.First(cu.DriverGetVersion(&version), cu.DeviceGetCount(&count)); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errs.Errorf(device.ErrNoDevice, "the NVIDIA driver finds no GPU")
	}
	if version < oldestDriver {
		return nil, errors.Errorf("the NVIDIA driver supports CUDA %s: install one for CUDA %s or later",
			VersionString(int(version)), VersionString(oldestDriver))
	}
	p, _ := platforms.LoadOrStore(cu, &Platform{cu: cu, version: int(version), count: int(count)})
	return p.(*Platform), nil
}

// VersionString writes a version such as 12040 as "12.4".
func VersionString(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

// GPUs returns the platform's devices, in CUDA's order.
func (p *Platform) GPUs() []device.Source {
	sources := make([]device.Source, p.count)
	for i := range sources {
		sources[i] = gpu{p, i}
	}
	return sources
}

// LibraryFolders returns the folders that the user named for cuFFT and NVRTC.
func LibraryFolders() []string { return filepath.SplitList(os.Getenv(librariesVariable)) }

// libraryHint adds to a loader's error how to name a folder.
func libraryHint(err error) error {
	if errors.Is(err, driver.ErrNotFound) {
		return errors.WithStack(fmt.Errorf("%w (%s names the folders to search)", err, librariesVariable))
	}
	return err
}

// loadFFT loads a cuFFT for GPUs of a compute capability.
func (p *Platform) loadFFT(capability int) (driver.FFT, error) {
	fft, err := driver.LoadFFTFor(p.cu, LibraryFolders(), capability)
	return fft, libraryHint(err)
}

// LoadCompiler loads an NVRTC that compiles for the GPU.
func (c *Device) LoadCompiler() (*compiler.Compiler, error) {
	nvrtc, err := compiler.LoadFor(LibraryFolders(), c.version, c.Info.ComputeCapability)
	return nvrtc, libraryHint(err)
}

// Fault returns the first error that killed the context, or nil.
func (p *Platform) Fault() error {
	if first := p.fault.Load(); first != nil {
		return errors.WithStack(*first)
	}
	return nil
}

// Check gives an error from one of NVIDIA's libraries its kind. It remembers
// the first fault, and names it in every later error.
func (p *Platform) Check(err error) error {
	if err == nil {
		return nil
	}
	var code driver.CUresult
	if errors.As(err, &code) && code.Fatal() {
		fault := errors.WithMessage(errs.Mark(device.ErrFault, err), "a fatal fault has ended all CUDA work in this process")
		p.fault.CompareAndSwap(nil, &fault)
		return p.Fault()
	}
	if fault := p.Fault(); fault != nil {
		return errors.WithStack(fmt.Errorf("%w: %w", err, fault))
	}
	if code == driver.CUDA_ERROR_OUT_OF_MEMORY || errors.Is(err, driver.CUFFT_ALLOC_FAILED) {
		return errs.Mark(device.ErrOutOfMemory, err)
	}
	return err
}

// gpu is one device of a platform.
type gpu struct {
	platform *Platform
	ordinal  int
}

func (g gpu) Info() (device.Info, error) {
	_, info, err := g.describe()
	return info, err
}

func (gpu) Standing() device.Standing {
	return device.Standing{Class: device.DiscreteGPU, Complete: true}
}

func (g gpu) describe() (driver.CUdevice, device.Info, error) {
	var (
		cu                               = g.platform.cu
		dev                              driver.CUdevice
		model                            [256]byte
		uuid                             driver.CUuuid
		total                            uint64
		processors, major, minor, shared int32
	)
	if err := cu.DeviceGet(&dev, int32(g.ordinal)); err != nil {
		return 0, device.Info{}, g.platform.Check(err)
	}
	err := errs.First(
		cu.DeviceGetName(&model[0], int32(len(model)-1), dev),
		cu.DeviceGetUuid(&uuid, dev),
		cu.DeviceTotalMem(&total, dev),
		cu.DeviceGetAttribute(&processors, driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, dev),
		cu.DeviceGetAttribute(&major, driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, dev),
		cu.DeviceGetAttribute(&minor, driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, dev),
		cu.DeviceGetAttribute(&shared, driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, dev),
	)
	id := raw.Bytes(uuid.Bytes[:])
	return dev, device.Info{
		Name:              fmt.Sprintf("cuda:%d", g.ordinal),
		Model:             driver.GoString(&model[0]),
		UUID:              fmt.Sprintf("GPU-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		TotalMemory:       int64(total),
		Processors:        int(processors),
		ComputeCapability: int(10*major + minor),
		DriverVersion:     g.platform.version,
		SharedMemory:      int(shared),
	}, g.platform.Check(err)
}
