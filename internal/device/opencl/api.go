package opencl

import (
	"slices"
	"strings"

	"github.com/gpudsp/gpudsp/internal/raw"
)

// Handles to OpenCL's objects.
type (
	clPlatform uintptr
	clDevice   uintptr
	clContext  uintptr
	clQueue    uintptr
	clMem      uintptr
	clEvent    uintptr
	clProgram  uintptr
	clKernel   uintptr
)

// A property is something that an object can be asked for. Each is named as in cl.h.
type property uintptr

const (
	platformVersion             property = 0x0901
	platformName                property = 0x0902
	deviceType                  property = 0x1000
	deviceMaxComputeUnits       property = 0x1002
	deviceMaxWorkGroupSize      property = 0x1004
	deviceMaxWorkItemSizes      property = 0x1005
	deviceMaxMemAllocSize       property = 0x1010
	deviceSingleFPConfig        property = 0x101b
	deviceGlobalMemSize         property = 0x101f
	deviceLocalMemSize          property = 0x1023
	deviceEndianLittle          property = 0x1026
	deviceAvailable             property = 0x1027
	deviceCompilerAvailable     property = 0x1028
	deviceName                  property = 0x102b
	driverVersion               property = 0x102d
	deviceProfile               property = 0x102e
	deviceVersion               property = 0x102f
	deviceExtensions            property = 0x1030
	deviceHostUnifiedMemory     property = 0x1035
	deviceOpenCLCVersion        property = 0x103d
	contextPlatform             property = 0x1084
	programBinarySizes          property = 0x1165
	programBinaries             property = 0x1166
	programBuildLog             property = 0x1183
	kernelWorkGroupSize         property = 0x11b0
	eventCommandExecutionStatus property = 0x11d3
	profilingCommandEnd         property = 0x1283
)

// Flags, named as in cl.h.
const (
	deviceTypeCPU            = 1 << 1
	deviceTypeGPU            = 1 << 2
	deviceTypeAll            = 0xffffffff
	fpInfNaN                 = 1 << 1
	fpRoundToNearest         = 1 << 2
	queueProfilingEnable     = 1 << 1
	memReadWrite             = 1 << 0
	memUseHostPtr            = 1 << 3
	mapWriteInvalidateRegion = 1 << 2
)

// A blocking says whether a transfer is done with the host's memory when its call returns.
type blocking uintptr

const (
	queued blocking = iota
	blocked
)

// on calls a function whose one argument is an object.
func on[Handle ~uintptr](cl *api, fn function, object Handle) error {
	f := cl.begin()
	defer f.end()
	return f.call(fn, uintptr(object))
}

// list calls a function that lists objects: once for their number, and once for them.
func list[Handle ~uintptr](cl *api, fn function, args ...uintptr) ([]Handle, error) {
	f := cl.begin()
	defer f.end()
	if err := f.call(fn, slices.Concat(args, []uintptr{0, 0, f.word(0)})...); err != nil || f.words[0] == 0 {
		return nil, err
	}
	objects := make([]Handle, f.words[0])
	return objects, f.call(fn, slices.Concat(args, []uintptr{f.words[0], f.pin(raw.Bytes(objects)), 0})...)
}

// info calls a function that returns a property: once for its size, and once for its bytes.
func (cl *api) info(fn function, p property, objects ...uintptr) ([]byte, error) {
	f := cl.begin()
	defer f.end()
	if err := f.call(fn, slices.Concat(objects, []uintptr{uintptr(p), 0, 0, f.word(0)})...); err != nil || f.words[0] == 0 {
		return nil, err
	}
	value := make([]byte, f.words[0])
	return value, f.call(fn, slices.Concat(objects, []uintptr{uintptr(p), f.words[0], f.pin(value), 0})...)
}

// infoText is info for a string.
func (cl *api) infoText(fn function, p property, objects ...uintptr) (string, error) {
	value, err := cl.info(fn, p, objects...)
	text, _, _ := strings.Cut(string(value), "\x00")
	return strings.TrimSpace(text), err
}

// infoWord returns a property that is an integer of the given size.
func (cl *api) infoWord(fn function, p property, object, size uintptr) (uintptr, error) {
	f := cl.begin()
	defer f.end()
	err := f.call(fn, object, uintptr(p), size, f.word(0), 0)
	return f.words[0], err
}

func (cl *api) createContext(platform clPlatform, dev clDevice) (clContext, error) {
	f := cl.begin()
	defer f.end()
	f.words = [...]uintptr{uintptr(contextPlatform), uintptr(platform), 0, uintptr(dev)}
	ctx, err := f.create(clCreateContext, f.word(0), 1, f.word(3), 0, 0)
	return clContext(ctx), err
}

// createQueue makes a queue that runs its commands in order, and times them.
func (cl *api) createQueue(ctx clContext, dev clDevice) (clQueue, error) {
	f := cl.begin()
	defer f.end()
	q, err := f.create(clCreateCommandQueue, uintptr(ctx), uintptr(dev), queueProfilingEnable)
	return clQueue(q), err
}

func (cl *api) createBuffer(ctx clContext, size int) (clMem, error) {
	f := cl.begin()
	defer f.end()
	mem, err := f.create(clCreateBuffer, uintptr(ctx), memReadWrite, uintptr(size), 0)
	return clMem(mem), err
}

// wrapHost makes a buffer that lies in host, which the caller keeps in place.
func (cl *api) wrapHost(ctx clContext, host []byte) (clMem, error) {
	f := cl.begin()
	defer f.end()
	mem, err := f.create(clCreateBuffer, uintptr(ctx), memReadWrite|memUseHostPtr, uintptr(len(host)), f.pin(host))
	return clMem(mem), err
}

// mapBuffer gives the host a buffer, with unspecified contents, and returns its address.
func (cl *api) mapBuffer(q clQueue, mem clMem, size int) (uintptr, error) {
	f := cl.begin()
	defer f.end()
	return f.create(clEnqueueMapBuffer, uintptr(q), uintptr(mem), uintptr(blocked), mapWriteInvalidateRegion, 0, uintptr(size), 0, 0, 0)
}

func (cl *api) unmapBuffer(q clQueue, mem clMem, address uintptr) error {
	f := cl.begin()
	defer f.end()
	return f.call(clEnqueueUnmapMemObject, uintptr(q), uintptr(mem), address, 0, 0, 0)
}

// transfer calls clEnqueueReadBuffer or clEnqueueWriteBuffer. If the transfer is only queued,
// the caller keeps host in place until it is done.
func (cl *api) transfer(fn function, q clQueue, mem clMem, offset int, host []byte, mode blocking) error {
	f := cl.begin()
	defer f.end()
	return f.call(fn, uintptr(q), uintptr(mem), uintptr(mode), uintptr(offset), uintptr(len(host)), f.pin(host), 0, 0, 0)
}

func (cl *api) copyBuffer(q clQueue, dst clMem, dstOffset int, src clMem, srcOffset, size int) error {
	f := cl.begin()
	defer f.end()
	return f.call(clEnqueueCopyBuffer, uintptr(q), uintptr(src), uintptr(dst), uintptr(srcOffset), uintptr(dstOffset), uintptr(size), 0, 0, 0)
}

func (cl *api) zeroBuffer(q clQueue, mem clMem, offset, size int) error {
	f := cl.begin()
	defer f.end()
	// A long pattern is faster. Its length must be a power of two that divides both numbers.
	bits := offset | size | 2*wordSize
	return f.call(clEnqueueFillBuffer, uintptr(q), uintptr(mem), f.word(0), uintptr(bits&-bits), uintptr(offset), uintptr(size), 0, 0, 0)
}

// marker returns a new event that follows the commands so far.
func (cl *api) marker(q clQueue) (clEvent, error) {
	f := cl.begin()
	defer f.end()
	err := f.call(clEnqueueMarkerWithWaitList, uintptr(q), 0, 0, f.word(0))
	return clEvent(f.words[0]), err
}

// barrier makes later commands wait for an event, whose queue has been flushed.
func (cl *api) barrier(q clQueue, e clEvent) error {
	f := cl.begin()
	defer f.end()
	f.words[0] = uintptr(e)
	return f.call(clEnqueueBarrierWithWaitList, uintptr(q), 1, f.word(0), 0)
}

func (cl *api) waitForEvent(e clEvent) error {
	f := cl.begin()
	defer f.end()
	f.words[0] = uintptr(e)
	return f.call(clWaitForEvents, 1, f.word(0))
}

// executionStatus is positive until an event's command is over, and negative if that ended abnormally.
func (cl *api) executionStatus(e clEvent) (Result, error) {
	status, err := cl.infoWord(clGetEventInfo, eventCommandExecutionStatus, uintptr(e), 4)
	return Result(status), err
}

func (cl *api) programFromSource(ctx clContext, source string) (clProgram, error) {
	f := cl.begin()
	defer f.end()
	f.words[0] = f.text(source)
	p, err := f.create(clCreateProgramWithSource, uintptr(ctx), 1, f.word(0), 0)
	return clProgram(p), err
}

func (cl *api) programFromBinary(ctx clContext, dev clDevice, binary []byte) (clProgram, error) {
	f := cl.begin()
	defer f.end()
	f.words = [...]uintptr{uintptr(dev), uintptr(len(binary)), f.pin(binary), 0}
	p, err := f.create(clCreateProgramWithBinary, uintptr(ctx), 1, f.word(0), f.word(1), f.word(2), 0)
	return clProgram(p), err
}

func (cl *api) buildProgram(p clProgram, dev clDevice, options string) error {
	f := cl.begin()
	defer f.end()
	f.words[0] = uintptr(dev)
	return f.call(clBuildProgram, uintptr(p), 1, f.word(0), f.text(options), 0, 0)
}

// programBinary returns a program as it was built for its one device. That may be nothing.
func (cl *api) programBinary(p clProgram) ([]byte, error) {
	size, err := cl.infoWord(clGetProgramInfo, programBinarySizes, uintptr(p), wordSize)
	if err != nil || size == 0 {
		return nil, err
	}
	f := cl.begin()
	defer f.end()
	binary := make([]byte, size)
	f.words[0] = f.pin(binary)
	return binary, f.call(clGetProgramInfo, uintptr(p), uintptr(programBinaries), wordSize, f.word(0), 0)
}

func (cl *api) createKernel(p clProgram, name string) (clKernel, error) {
	f := cl.begin()
	defer f.end()
	k, err := f.create(clCreateKernel, uintptr(p), f.text(name))
	return clKernel(k), err
}

// maxGroupSize returns the most work-items that a work-group of a kernel may have.
func (cl *api) maxGroupSize(k clKernel, dev clDevice) (int, error) {
	f := cl.begin()
	defer f.end()
	err := f.call(clGetKernelWorkGroupInfo, uintptr(k), uintptr(dev), uintptr(kernelWorkGroupSize), wordSize, f.word(0), 0)
	return int(f.words[0]), err
}

// setArg sets a kernel's parameter to the low size bytes of value.
func (cl *api) setArg(k clKernel, index, size int, value uint64) error {
	f := cl.begin()
	defer f.end()
	f.words[0] = uintptr(value)
	return f.call(clSetKernelArg, uintptr(k), uintptr(index), uintptr(size), f.word(0))
}

func (cl *api) launch(q clQueue, k clKernel, groups, threads int) error {
	f := cl.begin()
	defer f.end()
	f.words[0], f.words[1] = uintptr(groups*threads), uintptr(threads)
	return f.call(clEnqueueNDRangeKernel, uintptr(q), uintptr(k), 1, 0, f.word(0), f.word(1), 0, 0, 0)
}
