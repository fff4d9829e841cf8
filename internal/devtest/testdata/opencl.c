// A stand-in for OpenCL's loader. It passes each call on to the real one, but can fail it, and counts objects.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

// The settings and counters, in the order of package devtest.
enum { ALIVE, FAIL_IN, FAIL_WITH, SPARE_WAITS, VALUES };
static atomic_long value[VALUES];

long standin_get(long which) { return value[which]; }
void standin_set(long which, long to) { value[which] = to; }

typedef uintptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j
typedef word (*function)(PARAMETERS);

// status is the argument through which a function gives its status, or 0 if it returns that.
static word pass(const char *name, function real, word status, PARAMETERS) {
#define IS(start) (!strncmp(name + 2, start, strlen(start)))
	int waits = IS("Flush") || IS("Finish") || IS("WaitForEvents") || IS("RetainEvent");
	int fails = !(waits && value[SPARE_WAITS]) && value[FAIL_IN] > 0 && --value[FAIL_IN] == 0;
	if (IS("Release")) { // one that fails still releases, so that only the caller's leaks are counted
		word result = real(ARGUMENTS);
		value[ALIVE]--;
		return fails ? value[FAIL_WITH] : result;
	}
	if (fails && status) *(int32_t *)status = value[FAIL_WITH];
	if (fails) return status ? 0 : value[FAIL_WITH];
	word result = real(ARGUMENTS);
	if (IS("Create") ? result != 0 : (IS("Retain") || IS("EnqueueMarker")) && (int32_t)result == 0) value[ALIVE]++;
	return result;
}

#define PASS(name, status)                                                       \
	word name(PARAMETERS) {                                                      \
		static _Atomic function real;                                            \
		if (!real) real = (function)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name); \
		return pass(#name, real, status, ARGUMENTS);                             \
	}

PASS(clGetPlatformIDs, 0) PASS(clGetPlatformInfo, 0) PASS(clGetDeviceIDs, 0) PASS(clGetDeviceInfo, 0)
PASS(clCreateContext, f) PASS(clReleaseContext, 0)
PASS(clCreateCommandQueue, d) PASS(clReleaseCommandQueue, 0) PASS(clFlush, 0) PASS(clFinish, 0)
PASS(clCreateBuffer, e) PASS(clReleaseMemObject, 0) PASS(clEnqueueMapBuffer, j) PASS(clEnqueueUnmapMemObject, 0)
PASS(clEnqueueReadBuffer, 0) PASS(clEnqueueWriteBuffer, 0) PASS(clEnqueueCopyBuffer, 0) PASS(clEnqueueFillBuffer, 0)
PASS(clEnqueueMarkerWithWaitList, 0) PASS(clEnqueueBarrierWithWaitList, 0) PASS(clWaitForEvents, 0)
PASS(clGetEventInfo, 0) PASS(clGetEventProfilingInfo, 0) PASS(clRetainEvent, 0) PASS(clReleaseEvent, 0)
PASS(clCreateProgramWithSource, e) PASS(clCreateProgramWithBinary, g) PASS(clBuildProgram, 0)
PASS(clGetProgramInfo, 0) PASS(clGetProgramBuildInfo, 0) PASS(clReleaseProgram, 0)
PASS(clCreateKernel, c) PASS(clGetKernelWorkGroupInfo, 0) PASS(clSetKernelArg, 0) PASS(clEnqueueNDRangeKernel, 0) PASS(clReleaseKernel, 0)
