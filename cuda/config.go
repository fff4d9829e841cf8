package cuda

import (
	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/backend"
	"github.com/gpudsp/gpudsp/internal/core"
)

// Dim is the shape of a grid or a block. 0 means 1 in Y and Z.
type Dim struct{ X, Y, Z int }

// Config is the shape of a launch.
type Config struct {
	Grid, Block Dim
	// SharedBytes is the block's dynamic shared memory. A launch opts in by
	// itself to more than the 48 KiB that CUDA allows by default.
	SharedBytes int
}

// Cover returns blocks of 256 threads, and enough of them to give each of n
// elements a thread.
func Cover(n int) Config {
	const threads = 256
	return Config{Grid: Dim{X: max(n-1, 0)/threads + 1}, Block: Dim{X: threads}}
}

type geometry struct{ grid, block [3]uint32 }

func (g geometry) threads() int { return int(g.block[0]) * int(g.block[1]) * int(g.block[2]) }

type limits struct {
	grid, block           [3]int
	threads               int
	shared, defaultShared int
}

func (d Dim) check(name string, most *[3]int) (sizes [3]uint32, err error) {
	for i, n := range [3]int{d.X, d.Y, d.Z} {
		if n == 0 && i > 0 {
			n = 1
		}
		if n < 1 || n > most[i] {
			return sizes, core.Invalidf("%s.%c is %d, and must be 1 to %d", name, "XYZ"[i], n, most[i])
		}
		sizes[i] = uint32(n)
	}
	return sizes, nil
}

func (l *limits) check(c Config) (g geometry, err error) {
	if g.grid, err = c.Grid.check("Grid", &l.grid); err != nil {
		return g, err
	}
	if g.block, err = c.Block.check("Block", &l.block); err != nil {
		return g, err
	}
	if g.threads() > l.threads {
		return g, core.Invalidf("the block has %d threads, and this kernel allows %d", g.threads(), l.threads)
	}
	if c.SharedBytes < 0 || c.SharedBytes > l.shared {
		return g, core.Invalidf("SharedBytes is %d, and must be 0 to %d", c.SharedBytes, l.shared)
	}
	return g, nil
}

func (k *Kernel) readLimits() (err error) {
	gpu := k.module.gpu
	ofDevice := func(a driver.CUdevice_attribute) int {
		value, e := gpu.Attribute(a)
		err = backend.First(err, e)
		return value
	}
	ofKernel := func(a driver.CUfunction_attribute) int {
		var value int32
		err = backend.First(err, gpu.Driver.FuncGetAttribute(&value, a, k.handle))
		return int(value)
	}
	l := &k.limits
	for axis := range driver.CUdevice_attribute(3) {
		l.grid[axis] = ofDevice(driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis)
		l.block[axis] = ofDevice(driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis)
	}
	l.threads = ofKernel(driver.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
	l.defaultShared = ofKernel(driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
	l.shared = ofDevice(driver.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - ofKernel(driver.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
	return err
}

// optIn allows the kernel all the shared memory there is, if it needs more than
// the default. The caller holds the module.
func (k *Kernel) optIn(sharedBytes int) error {
	if sharedBytes <= k.limits.defaultShared || k.optedIn.Load() {
		return nil
	}
	gpu := k.module.gpu
	err := gpu.Driver.FuncSetAttribute(k.handle, driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, int32(k.limits.shared))
	if err == nil {
		k.optedIn.Store(true)
	}
	return gpu.Check(err)
}
