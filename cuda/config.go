package cuda

import (
	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/errs"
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

func (g *geometry) threads() int { return int(g.block[0]) * int(g.block[1]) * int(g.block[2]) }

type limits struct {
	grid, block           [3]int
	threads               int
	shared, defaultShared int
}

func (d *Dim) check(name string, most *[3]int, sizes *[3]uint32) error {
	x, y, z := d.X, d.Y, d.Z
	if y == 0 {
		y = 1
	}
	if z == 0 {
		z = 1
	}
	if uint(x-1) < uint(most[0]) && uint(y-1) < uint(most[1]) && uint(z-1) < uint(most[2]) {
		sizes[0], sizes[1], sizes[2] = uint32(x), uint32(y), uint32(z)
		return nil
	}
	axis, all := 0, [3]int{x, y, z}
	for all[axis] >= 1 && all[axis] <= most[axis] {
		axis++
	}
	return core.Invalidf("%s.%c is %d, and must be 1 to %d", name, "XYZ"[axis], all[axis], most[axis])
}

// check fills g from c, if that is within the limits.
func (l *limits) check(c *Config, g *geometry) error {
	if err := c.Grid.check("Grid", &l.grid, &g.grid); err != nil {
		return err
	}
	if err := c.Block.check("Block", &l.block, &g.block); err != nil {
		return err
	}
	if g.threads() > l.threads {
		return core.Invalidf("the block has %d threads, and this kernel allows %d", g.threads(), l.threads)
	}
	if c.SharedBytes < 0 || c.SharedBytes > l.shared {
		return core.Invalidf("SharedBytes is %d, and must be 0 to %d", c.SharedBytes, l.shared)
	}
	return nil
}

func (k *Kernel) readLimits() (err error) {
	gpu := k.module.gpu
	ofDevice := func(a driver.CUdevice_attribute) int {
		value, e := gpu.Attribute(a)
		err = errs.First(err, e)
		return value
	}
	ofKernel := func(a driver.CUfunction_attribute) int {
		var value int32
		err = errs.First(err, gpu.Driver.FuncGetAttribute(&value, a, k.handle))
		return int(value)
	}
	l := &k.limits
	for axis := range driver.CUdevice_attribute(3) {
		l.grid[axis] = ofDevice(driver.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis)
		l.block[axis] = ofDevice(driver.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis)
	}
	l.threads = ofKernel(driver.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
	l.defaultShared = ofKernel(driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
	l.shared = gpu.Info.SharedMemory - ofKernel(driver.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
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
