package cuda

import (
	"runtime"
	"strings"
	"unsafe"

	"github.com/pkg/errors"

	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/raw"
)

// takeTurn waits until code may be loaded or unloaded, by us or by cuFFT for a plan, and returns the
// function that ends the turn. Either may wait for the whole context.
func (p *Platform) takeTurn() (end func()) {
	p.capturing.RLock()
	p.loading.Lock()
	return func() {
		p.loading.Unlock()
		p.capturing.RUnlock()
	}
}

// LoadModule loads PTX, a cubin or a fatbin. An error carries the log of the
// driver's compiler.
func (c *Device) LoadModule(image []byte) (driver.CUmodule, error) {
	// The driver wants binaries aligned, and text to end in a zero.
	aligned := raw.Bytes(make([]uint64, len(image)/8+1))
	copy(aligned, image)
	log := make([]byte, 16<<10)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := []driver.CUjit_option{driver.CU_JIT_ERROR_LOG_BUFFER, driver.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES}
	values := []uintptr{uintptr(raw.Pointer(log)), uintptr(len(log) - 1)}
	defer c.takeTurn()()
	var module driver.CUmodule
	err := c.Driver.ModuleLoadDataEx(&module, raw.Pointer(aligned), uint32(len(options)), &options[0], (*unsafe.Pointer)(raw.Pointer(raw.Bytes(values))))
	if text := strings.TrimSpace(driver.GoString(&log[0])); err != nil && text != "" {
		err = errors.WithMessage(err, text)
	}
	return module, c.Check(err)
}

// LoadFunction returns a kernel of a module. The driver may load its code only now.
func (c *Device) LoadFunction(module driver.CUmodule, symbol string) (function driver.CUfunction, err error) {
	defer c.takeTurn()()
	err = c.Driver.ModuleGetFunction(&function, module, symbol)
	return function, c.Check(err)
}

// LoadGlobal returns the address and size of a module's variable. The driver may load its data only now.
func (c *Device) LoadGlobal(module driver.CUmodule, symbol string) (addr driver.CUdeviceptr, size uint64, err error) {
	defer c.takeTurn()()
	err = c.Driver.ModuleGetGlobal(&addr, &size, module, symbol)
	return addr, size, c.Check(err)
}

// UnloadModule unloads what LoadModule returned.
func (c *Device) UnloadModule(module driver.CUmodule) error {
	defer c.takeTurn()()
	return c.Check(c.Driver.ModuleUnload(module))
}
