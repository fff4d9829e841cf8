//go:build linux && (amd64 || arm64) && !gpu

package opencl_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/gpudsp/gpudsp"
	"github.com/gpudsp/gpudsp/cufft"
	"github.com/gpudsp/gpudsp/internal/blobcache"
	cl "github.com/gpudsp/gpudsp/internal/device/opencl"
	. "github.com/gpudsp/gpudsp/internal/devtest"
	"github.com/gpudsp/gpudsp/vec"
)

// A standIn is a fresh copy of testdata/standin.c, in the place of the system's library.
type standIn struct {
	get func(counter) int
	set func(counter, int)
}

type counter int

// The counters, in the stand-in's order.
const (
	alive            counter = iota // objects
	failIn                          // calls until one fails
	fault                           // whether waits fail
	compiled                        // programs made from source
	barriers                        // waits of one queue for another
	generation                      // of the compiler, which refuses the binaries of others
	executionStatus                 // of every event
	launchStatus                    // of every launch
	embeddedFPConfig                // unless it is 0, the devices have the embedded profile, with these abilities
	stalls                          // transfers that blocked behind other work
)

var standInLibrary []byte

func newStandIn(t *testing.T) (s standIn) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "standin.so")
	if standInLibrary == nil {
		output, err := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", file, "testdata/standin.c").CombinedOutput()
		if errors.Is(err, exec.ErrNotFound) {
			t.Skip("needs a C compiler")
		} else if err != nil {
			t.Fatalf("compile the stand-in: %v\n%s", err, output)
		}
		standInLibrary = Must(os.ReadFile(file))
	}
	Check(t, os.WriteFile(file, standInLibrary, 0o600))
	library := Must(purego.Dlopen(file, purego.RTLD_NOW|purego.RTLD_LOCAL))
	purego.RegisterLibFunc(&s.get, library, "standin_get")
	purego.RegisterLibFunc(&s.set, library, "standin_set")
	t.Setenv(cl.LibraryVariable, file)
	t.Setenv("GPUDSP_CACHE", t.TempDir())
	blobcache.Kernels.ClearMemory()
	t.Cleanup(func() {
		if n := s.get(alive); n != 0 {
			t.Errorf("%d objects leaked", n)
		}
	})
	return s
}

func TestRealGPUsComeFirst(t *testing.T) {
	newStandIn(t)
	t.Setenv("GPUDSP_CUDA_DRIVER", t.TempDir())
	var listed []string
	for _, info := range Must(gpudsp.Devices())[1:] {
		if !strings.HasPrefix(info.Name, "vulkan") {
			listed = append(listed, info.Name+" "+info.Model)
		}
	}
	if want := []string{"opencl:0 discrete", "opencl:1 integrated", "opencl:2 processor"}; !slices.Equal(listed, want) {
		t.Errorf("got %q, want %q", listed, want)
	}
	for name, want := range map[string]string{"opencl": "opencl:0 (discrete)", "OpenCL:2": "opencl:2 (processor)", "auto": "cpu"} {
		if d, _ := Open(t, name); !strings.HasPrefix(d.String(), want) {
			t.Errorf("%q opened %v, want %s", name, d, want)
		}
	}
	Refused(t, Err(gpudsp.Open("opencl:3")), gpudsp.ErrNoDevice, "the last device is opencl:2")
	Refused(t, Err(gpudsp.Open("opencl:x")), gpudsp.ErrInvalid, "opencl:N")

	unusable := Must(cl.Load()).Unusable
	if len(unusable) != 2 || !strings.Contains(unusable[0], `"OpenCL 1.1 x", and 1.2 is needed`) || !strings.Contains(unusable[1], "CL_OUT_OF_RESOURCES") {
		t.Errorf("left out %q, want the old device and the broken platform", unusable)
	}
}

// NVIDIA's driver holds up every queue's transfers while one blocks.
func TestNoTransferBlocksBehindOtherWork(t *testing.T) {
	standIn := newStandIn(t)
	_, s := Open(t, "opencl")
	x := Must(gpudsp.Alloc[int32](s, 2)).MutView()
	Check(t, errors.Join(gpudsp.Clear(s, x), gpudsp.CopyToDevice(s, x, []int32{1, 2}), gpudsp.Clear(s, x), Err(gpudsp.Download(s, x.View()))))
	if n := standIn.get(stalls); n != 0 {
		t.Errorf("%d transfers blocked on a busy queue", n)
	}
}

func TestLimits(t *testing.T) {
	newStandIn(t)
	sources := Must(cl.Load()).Sources
	gpu := cl.Limits{LocalMemory: 0x1023, GroupSize: 0x1004, ComputeUnits: 0x1002, BufferSize: 256 << 20, Atomics64: true}
	processor := gpu
	processor.Float64, processor.Atomics64 = true, false // it has only the base operations
	if sources[0].Limits != gpu || sources[2].Limits != processor {
		t.Errorf("got %+v and %+v, want %+v and %+v", sources[0].Limits, sources[2].Limits, gpu, processor)
	}
	d, _ := Open(t, "opencl")
	if got := Must(NewOpenCLKernel(d, "any", "k")).MaxThreads(); got != 96 {
		t.Errorf("a kernel may have %d threads, want 96", got)
	}
}

func TestAnEmbeddedDeviceNeedsNaNAndRoundingToNearest(t *testing.T) {
	const infNaN, toNearest, toZero = 2, 4, 8
	for config, usable := range map[int]bool{infNaN | toNearest: true, infNaN | toZero: false, toNearest: false} {
		newStandIn(t).set(embeddedFPConfig, config)
		if !usable {
			Refused(t, Err(gpudsp.Open("opencl")), gpudsp.ErrNoDevice, "lacks NaN")
		} else if d, _ := Open(t, "opencl"); d.Info().Model != "integrated" { // the others have no 64-bit integers
			t.Errorf("got %v", d)
		}
	}
}

func TestTooLargeAGroupIsUnsupported(t *testing.T) {
	const outOfResources cl.Result = -5
	s := newStandIn(t)
	d, stream := Open(t, "opencl")
	k := Must(NewOpenCLKernel(d, "any", "k"))
	Check(t, k.Run(stream, 1, k.MaxThreads()+1, nil))
	s.set(launchStatus, int(outOfResources))
	Refused(t, k.Run(stream, 1, k.MaxThreads()+1, nil), errors.ErrUnsupported, "groups of 97", "CL_OUT_OF_RESOURCES")
	if err := k.Run(stream, 1, k.MaxThreads(), nil); !errors.Is(err, outOfResources) || errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("within the limit, got %v", err)
	}
}

func TestWrongLibraries(t *testing.T) {
	text := filepath.Join(t.TempDir(), "text.so")
	Check(t, os.WriteFile(text, []byte("not a library"), 0o600))
	for file, want := range map[string]string{text: text, text + ".absent": "No such file", "libm.so.6": "lacks clGetPlatformIDs"} {
		t.Setenv(cl.LibraryVariable, file)
		Refused(t, Err(gpudsp.Open("opencl")), gpudsp.ErrNoDevice, want)
		Check(t, Err(gpudsp.Devices()))
	}
}

func TestOutOfMemoryComesFromAlloc(t *testing.T) {
	newStandIn(t)
	d, s := Open(t, "opencl")
	Refused(t, Err(gpudsp.Alloc[uint8](s, 300<<20)), gpudsp.ErrOutOfMemory, "need 314572800 bytes", "268435456 in one buffer")

	const size = 10 << 20 // the driver accepts two, and finds room for one
	first := Must(gpudsp.Alloc[uint8](s, size))
	err := Err(gpudsp.Alloc[uint8](s, size))
	Refused(t, err, gpudsp.ErrOutOfMemory, "need 10485760 bytes", "CL_MEM_OBJECT_ALLOCATION_FAILURE")
	Refused(t, err, cl.Result(-4))

	Check(t, first.Close())
	Keep(t, Must(gpudsp.Alloc[uint8](Must(d.NewStream()), size+1))) // the idle one has to go
	if m := Must(d.Memory()); m.Idle != 0 || m.Free != m.Total-size-1 {
		t.Errorf("got %+v", m)
	}
}

func TestIdleBuffersAreBounded(t *testing.T) {
	s := newStandIn(t)
	_, stream := Open(t, "opencl")
	for size := range 1000 {
		Check(t, Must(gpudsp.Alloc[uint8](stream, size)).Close())
	}
	if n := s.get(alive); n > 140 { // 64 buffers, each with an event
		t.Errorf("%d objects are alive", n)
	}
}

func TestFaultEndsTheDevice(t *testing.T) {
	s := newStandIn(t)
	d := Must(gpudsp.Open("opencl"))
	stream := Must(d.NewStream())
	b, p := Must(gpudsp.Alloc[int32](stream, 4)), Must(gpudsp.AllocPinned[int32](d, 4))
	Check(t, gpudsp.Copy(stream, p.MutView(), b.View()))
	s.set(fault, 1)
	for _, err := range []error{
		p.Read(0, 4, func([]int32) error { return nil }), stream.Sync(), gpudsp.Clear(stream, b.MutView()),
		Err(d.NewStream()), Err(gpudsp.Open("opencl")), d.Close(),
	} {
		Refused(t, err, gpudsp.ErrFault, "opencl:0", "clFinish failed: CL_OUT_OF_RESOURCES")
	}
	s.set(fault, 0)
	_, stream = Open(t, "opencl")
	Check(t, stream.Sync())
}

// The stand-in's clFinish succeeds here, as OpenCL allows.
func TestACommandThatEndedAbnormallyIsAFault(t *testing.T) {
	const running, outOfResources = 1, -5
	s := newStandIn(t)
	d := Must(gpudsp.Open("opencl"))
	defer d.Close() // it repeats the fault
	stream := Must(d.NewStream())
	s.set(executionStatus, running)
	for size := range 100 { // more than the pool keeps, so that Sync asks after their events
		Check(t, Must(gpudsp.Alloc[uint8](stream, size)).Close())
	}
	Check(t, stream.Sync())
	s.set(executionStatus, outOfResources)
	Refused(t, stream.Sync(), gpudsp.ErrFault, "ended abnormally", "CL_OUT_OF_RESOURCES")
	Refused(t, Err(d.NewStream()), gpudsp.ErrFault)
}

// OpenCL leaves it undefined to change a buffer from one queue while another uses it.
func TestStreamsTakeTurnsWithABuffer(t *testing.T) {
	s := newStandIn(t)
	d, first := Open(t, "opencl")
	second := Must(d.NewStream())
	b, p := Must(gpudsp.Alloc[int32](first, 2)).MutView(), Must(gpudsp.AllocPinned[int32](d, 2)).MutView()
	waits := func(one, other func(*gpudsp.Stream) error) int {
		Check(t, errors.Join(first.Sync(), second.Sync()))
		s.set(barriers, 0)
		Check(t, errors.Join(one(first), other(second)))
		return s.get(barriers)
	}
	write := func(i int) func(*gpudsp.Stream) error {
		return func(s *gpudsp.Stream) error { return gpudsp.Clear(s, Part(b, i, i+1)) }
	}
	read := func(i int) func(*gpudsp.Stream) error {
		return func(s *gpudsp.Stream) error { return gpudsp.Copy(s, Part(p, i, i+1), Part(b, i, i+1).View()) }
	}
	got := []int{waits(write(0), write(1)), waits(write(0), read(1)), waits(read(0), write(1)), waits(read(0), read(1))}
	if want := []int{1, 1, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v waits, want %v", got, want)
	}
}

func TestCacheOfPrograms(t *testing.T) {
	s := newStandIn(t)
	d, _ := Open(t, "opencl")
	expect := func(when string, want int, d *gpudsp.Device, source string, options ...string) {
		t.Helper()
		s.set(compiled, 0)
		Check(t, Must(NewOpenCLKernel(d, source, "k", options...)).Close())
		if got := s.get(compiled); got != want {
			t.Errorf("%s: %d compiles, want %d", when, got, want)
		}
	}
	expect("at first", 1, d, "a")
	file := Must(filepath.Glob(filepath.Join(blobcache.Kernels.Dir(), "*")))[0]
	blobcache.Kernels.ClearMemory()
	expect("from disk", 0, d, "a")
	Check(t, os.Truncate(file, 35))
	expect("from memory", 0, d, "a")
	blobcache.Kernels.ClearMemory()
	expect("with a damaged file", 1, d, "a")

	s.set(generation, 1)
	expect("with a driver that has changed", 1, d, "a")
	expect("after that", 0, d, "a")
	blobcache.Kernels.ClearMemory()
	expect("after that, from disk", 0, d, "a")

	other, _ := Open(t, "opencl:1")
	expect("on another device", 1, other, "a")
	expect("with other source", 1, d, "b")
	expect("with other options", 1, d, "a", "-DX")
}

// useEverything passes some numbers through each kind of call, and closes what it opened.
func useEverything(want []int32) (got []int32, err error) {
	note := func(e error) { err = errors.Join(err, e) }
	d, e := gpudsp.Open("opencl")
	if e != nil {
		return nil, e
	}
	defer func() { note(d.Close()) }()
	first, e := d.NewStream()
	note(e)
	second, e := d.NewStream()
	note(e)
	b, e := gpudsp.Upload(first, want)
	note(e)
	p, e := gpudsp.AllocPinned[int32](d, 2*len(want))
	note(e)
	k, e := NewOpenCLKernel(d, "any", "k")
	note(e)
	plan, e := cufft.NewC2CBatch(second, 1024, 1) // its kernel has tables
	note(e)
	samples, e := gpudsp.Alloc[complex64](first, 1024)
	note(e)
	hits, e := vec.NewHitBuffer(first, 1)
	note(e)
	start, e := first.Record()
	if note(e); err != nil {
		return nil, err
	}
	low, high := Part(p.MutView(), 0, len(want)), Part(p.MutView(), len(want), 2*len(want))
	note(gpudsp.Copy(second, low, b.View()))
	note(gpudsp.Copy(first, high, low.View()))
	note(k.Run(second, 1, 1, []gpudsp.Use{high.Use(), b.View().Use()}, cl.Scalar{Size: 4}))
	note(plan.Forward(samples.MutView(), samples.View()))
	powers, e := gpudsp.Reinterpret[float32](samples.View())
	note(errors.Join(e, vec.Above(first, hits, powers, 0))) // which the device caches, and which takes scratch memory
	note(gpudsp.Clear(first, low))
	note(errors.Join(second.After(start), Err(start.Since(start)), b.Close(), d.Trim()))
	got, e = gpudsp.Download(first, high.View())
	note(e)
	return got, err
}

// The driver may refuse to lock pages or to give a binary, so a failure need not be an error.
func TestEachCallFailing(t *testing.T) {
	s := newStandIn(t)
	t.Setenv("GPUDSP_CACHE", "off")
	Must(cl.Load())
	want, reported, n := []int32{1, 2, 3}, 0, 0
	for done := false; !done; {
		n++
		blobcache.Kernels.ClearMemory()
		s.set(failIn, n)
		got, err := useEverything(want)
		done = s.get(failIn) > 0
		switch {
		case err == nil && !slices.Equal(got, want):
			t.Errorf("call %d: got %v, and no error", n, got)
		case err != nil && (done || !errors.Is(err, cl.Result(-30))):
			t.Errorf("call %d: %+v", n, err)
		case err != nil:
			reported++
		}
		if s.get(alive) != 0 {
			t.Fatalf("call %d: leaked after %v", n, err)
		}
	}
	if t.Logf("%d calls failed in turn", n-1); reported < n*3/4 {
		t.Errorf("only %d of %d failures were reported", reported, n)
	}
}

func TestSignalsSurviveTheStandIn(t *testing.T) {
	if !InChild(t) {
		return
	}
	newStandIn(t)
	d, _ := Open(t, "opencl")
	checkSignals(t)
	Must(NewOpenCLKernel(d, "any", "k"))
	checkSignals(t)
}
