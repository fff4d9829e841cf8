// Package monitor reads a GPU's memory use, load, clocks, temperature and power
// from NVML, NVIDIA's management library.
//
// [Open] a [Monitor] for a device, and call [Monitor.Read] as often as you need.
// A Monitor is safe for concurrent use. Each figure in the [Status] covers the whole
// GPU, including other processes, and says whether the GPU reports it.
//
// NVML is loaded by the first Open, so a program still starts on a machine without
// it. Loading needs cgo and Linux. In other builds, and with the build tag nonvml,
// Open gives errors.ErrUnsupported.
//
// The NVML bindings need the dynamic linker's lazy binding. If your linker defaults
// to -z now, build with -ldflags=-extldflags=-Wl,-z,lazy. If -z now must stay, or the
// program runs under LD_BIND_NOW=1, build with the tag nonvml.
package monitor
