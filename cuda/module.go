package cuda

import (
	"math"
	"os"
	"sync"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/ctext"
	cudadev "github.com/gpudsp/gpudsp/internal/device/cuda"
)

// A Module is code that is loaded on a GPU, with its globals.
type Module struct {
	// The resource spans every address, so that a global is a part of it.
	res    *core.Resource
	gpu    *cudadev.Device
	handle driver.CUmodule
	source *source // nil if it was loaded

	mu      sync.Mutex
	kernels map[string]*Kernel
}

// Load loads PTX, a cubin or a fatbin, such as one from go:embed.
func Load(d *gpudsp.Device, image []byte) (*Module, error) {
	image, err := checkImage(image)
	if err != nil {
		return nil, failed("load", err)
	}
	m, err := load(d, image, nil)
	return m, failed("load", err)
}

// LoadFile is [Load] from a file.
func LoadFile(d *gpudsp.Device, path string) (*Module, error) {
	image, err := os.ReadFile(path)
	if err != nil {
		return nil, failed("load", errors.WithStack(err))
	}
	m, err := Load(d, image)
	return m, errors.WithMessage(err, path)
}

func load(d *gpudsp.Device, image []byte, src *source) (*Module, error) {
	m := &Module{source: src, kernels: map[string]*Kernel{}}
	res, err := newResource(d, "module", func(gpu *cudadev.Device) (core.Parts, error) {
		handle, err := gpu.LoadModule(image)
		if errors.Is(err, driver.CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
			err = errors.WithMessagef(err, "PTX %s is too new for a driver for CUDA %s: update the driver, or load a cubin",
				ptxVersion(image), cudadev.VersionString(gpu.Info.DriverVersion))
		}
		m.gpu, m.handle = gpu, handle
		unload := func() error { return gpu.UnloadModule(handle) }
		return core.Parts{Mem: cudadev.MemAt(0, math.MaxInt), Release: unload}, err
	})
	if err != nil {
		return nil, err
	}
	m.res = res
	return m, nil
}

// hold calls fn while the module is sure to be loaded.
func (m *Module) hold(name string, fn func() error) error {
	if m == nil || m.res == nil {
		return core.Unset("module")
	}
	if err := ctext.Check(name); err != nil {
		return err
	}
	return m.res.Grow(fn)
}

// Log returns the compiler's warnings.
func (m *Module) Log() string {
	if m == nil || m.source == nil {
		return ""
	}
	return m.source.log
}

// Kernel returns a kernel of the module. For compiled source the name is as C++
// writes it, such as "mix" or "radio::scale<float>", with or without extern "C".
// For loaded code it is the symbol.
func (m *Module) Kernel(name string) (k *Kernel, err error) {
	err = m.hold(name, func() (err error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if k = m.kernels[name]; k == nil {
			if k, err = newKernel(m, name); err == nil {
				m.kernels[name] = k
			}
		}
		return err
	})
	if err != nil {
		return nil, failed("kernel "+name, err)
	}
	return k, nil
}

// Global returns a __device__ or __constant__ variable of the module as a view,
// which is valid until the module is closed. Work on the view is ordered against
// every launch of the module's kernels, on any stream.
func Global[T gpudsp.Element](m *Module, name string) (view gpudsp.MutView[T], err error) {
	err = m.hold(name, func() (err error) {
		symbol := name
		if m.source != nil && m.source.symbols[name].Lowered != "" {
			symbol = m.source.symbols[name].Lowered
		}
		addr, size, err := m.gpu.LoadGlobal(m.handle, symbol)
		if err != nil {
			return err
		}
		bytes := core.NewMutView[uint8](m.res.Use(core.Write, 1).Slice(int(addr), int(addr)+int(size)))
		view, err = gpudsp.ReinterpretMut[T](gpudsp.MutView[uint8](bytes))
		return err
	})
	return view, failed("global "+name, err)
}

// Close waits for the queued launches of the module's kernels, and unloads it.
func (m *Module) Close() error {
	if m == nil {
		return nil
	}
	return failed("close module", m.res.Close())
}
