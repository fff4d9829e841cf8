package safety

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/driver"
	"github.com/gpudsp/gpudsp/internal/core"
	"github.com/gpudsp/gpudsp/internal/device/cuda"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/internal/raw"
)

var sharedGPU = flag.Bool("shared-gpu", false, "other processes use the GPU, so the soak leaves out its free memory")

// A gauge is something that must not grow with the work done.
type gauge struct {
	name     string
	limit    int64 // the growth that is put down to noise
	read     func() int64
	readings []int64
}

func gauges(e Env) []*gauge {
	all := []*gauge{
		{name: "allocated KiB", limit: 512, read: func() int64 { return Must(e.Device.Memory()).Allocated >> 10 }},
		{name: "Go heap KiB", limit: 1 << 10, read: func() int64 {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc >> 10)
		}},
		{name: "resident KiB", limit: 64 << 10, read: func() int64 { return processStatus("VmRSS") }},
		{name: "threads", limit: 16, read: func() int64 { return processStatus("Threads") }},
		{name: "goroutines", limit: 2, read: func() int64 { return int64(runtime.NumGoroutine()) }},
	}
	if e.OnCUDA() {
		all = append(all, &gauge{name: "pool KiB", limit: 512, read: func() int64 { return usedOfPool(e) >> 10 }})
	}
	// CUDA counts the memory of every process, in steps of 32 MiB. OpenCL and Vulkan count only this one's.
	if e.Imported() || e.OnCUDA() && !*sharedGPU {
		all = append(all, &gauge{name: "device KiB", limit: 64 << 10, read: func() int64 {
			m := Must(e.Device.Memory())
			return (m.Total - m.Free) >> 10
		}})
	}
	return all
}

// processStatus returns a number from Linux's account of this process, which includes
// what the driver does. It is 0 on other systems.
func processStatus(field string) (n int64) {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, ok := strings.Cut(string(status), "\n"+field+":"); ok {
		Must(fmt.Sscan(rest, &n))
	}
	return n
}

// usedOfPool returns the driver's own count of the bytes that a CUDA device has taken from its
// memory pool, or 0 if it has none.
func usedOfPool(e Env) int64 {
	b := Must(gpudsp.Alloc[uint8](e.Stream, 1))
	defer b.Close()
	Check(e, e.Stream.Sync())
	var pool, used [1]int64
	Check(e, (*core.Stream)(e.Stream).Do(func(l core.Lease) error {
		cu := Must(cuda.From(l.Device())).Driver
		err := cu.PointerGetAttribute(raw.Pointer(raw.Bytes(pool[:])), driver.CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, driver.CUdeviceptr(l.Mem(0).Address()))
		if err != nil || pool[0] == 0 {
			return err
		}
		return cu.MemPoolGetAttribute(driver.CUmemoryPool(pool[0]), driver.CU_MEMPOOL_ATTR_USED_MEM_CURRENT, raw.Pointer(raw.Bytes(used[:])))
	}, core.Use(b.View().Use())))
	return used[0]
}

// settle gives back what is merely not yet released.
func settle(e Env) {
	for range 2 { // a lost graph holds its buffers until its own cleanup has run
		runtime.GC()
		time.Sleep(time.Duration(Size(1, 20)) * time.Millisecond)
		Check(e, e.Device.Trim())
	}
	debug.FreeOSMemory()
}
