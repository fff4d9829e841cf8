// A stand-in for an OpenCL library. It has several platforms, counts what is alive, and can fail
// any call. It does each command at once, and runs no kernels. Its counts are atomic, because
// the collector releases what a test has dropped from other threads.
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The test reads and writes these through standin_get and standin_set, by number.
enum { ALIVE, FAIL_IN, FAULT, COMPILED, BARRIERS, GENERATION, EXECUTION_STATUS, LAUNCH_STATUS, EMBEDDED_FP_CONFIG, STALLS, COUNTERS };
static _Atomic intptr_t counter[COUNTERS];
intptr_t standin_get(intptr_t which) { return counter[which]; }
void standin_set(intptr_t which, intptr_t value) { counter[which] = value; }

enum { OUT_OF_MEMORY = -4, OUT_OF_RESOURCES = -5, INVALID_VALUE = -30, INVALID_BINARY = -42 };

static int status(void) { return counter[FAIL_IN] > 0 && --counter[FAIL_IN] == 0 ? INVALID_VALUE : 0; }
#define ENTER if (status()) return INVALID_VALUE

// Each device claims a gibibyte, and finds only this much when buffers are first written.
enum { CAPACITY = 16 << 20 };
static _Atomic size_t resident;

typedef struct {
	_Atomic int references, busy; // a queue is busy from a fill until it is finished
	size_t size;
	char *bytes, *host;
} object;

static object *create(int *error) {
	if ((*error = status())) return NULL;
	object *o = calloc(1, sizeof *o);
	o->references = 1;
	counter[ALIVE]++;
	return o;
}

// A release that fails still releases, so that only the caller's leaks are counted.
static int release(object *o) {
	if (--o->references == 0) {
		if (o->bytes) resident -= o->size;
		free(o->bytes);
		free(o);
		counter[ALIVE]--;
	}
	return status();
}

static int answer(const void *value, size_t size, void *to, size_t *size_to) {
	ENTER;
	if (to) memcpy(to, value, size);
	if (size_to) *size_to = size;
	return 0;
}
static int text(const char *value, void *to, size_t *size_to) { return answer(value, strlen(value) + 1, to, size_to); }
static int word(uint64_t value, void *to, size_t *size_to) { return answer(&value, 8, to, size_to); }

// As LLVM does, and with no alternate stack.
static void take_signals(void) {
	signal(SIGSEGV, (void (*)(int))abort);
	signal(SIGUSR1, (void (*)(int))abort);
}

typedef struct {
	const char *name, *version, *extensions;
	int type, unified;
} device;

typedef struct {
	const char *name;
	int count; // or an error
	device devices[2];
} platform;

static platform platforms[] = {
	{"Soft", 2, {{"processor", "OpenCL 3.0 x", "cl_khr_fp64 cl_khr_int64_base_atomics", 2, 1}, {"antique", "OpenCL 1.1 x", "", 4, 0}}},
	{"Broken", OUT_OF_RESOURCES},
	{"Empty", -1},
	{"Hard", 2, {{"integrated", "OpenCL 1.2 x", "cles_khr_int64", 4, 1}, {"discrete ", "OpenCL 1.2 x", "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics", 4, 0}}},
};

int clGetPlatformIDs(uint32_t room, platform **to, uint32_t *count) {
	take_signals();
	for (uint32_t i = 0; i < room; i++) to[i] = &platforms[i];
	if (count) *count = sizeof platforms / sizeof *platforms;
	return 0;
}

int clGetPlatformInfo(platform *p, uint32_t what, size_t room, void *to, size_t *size) {
	return text(what == 0x902 ? p->name : "OpenCL 1.2 x", to, size);
}

int clGetDeviceIDs(platform *p, uint64_t type, uint32_t room, device **to, uint32_t *count) {
	if (p->count < 0) return p->count;
	for (uint32_t i = 0; i < room; i++) to[i] = &p->devices[i];
	if (count) *count = p->count;
	return 0;
}

int clGetDeviceInfo(device *d, uint32_t what, size_t room, void *to, size_t *size) {
	switch (what) {
	case 0x1000: return word(d->type, to, size);
	case 0x1010: return word(256 << 20, to, size);
	case 0x101b: return word(counter[EMBEDDED_FP_CONFIG], to, size);
	case 0x101f: return word(1 << 30, to, size);
	case 0x102b: return text(d->name, to, size);
	case 0x102d: return text("1.0", to, size);
	case 0x102e: return text(counter[EMBEDDED_FP_CONFIG] ? "EMBEDDED_PROFILE" : "FULL_PROFILE", to, size);
	case 0x102f: return text(d->version, to, size);
	case 0x1030: return text(d->extensions, to, size);
	case 0x1035: return word(d->unified, to, size);
	case 0x103d: return text("OpenCL C 1.2 x", to, size);
	}
	return word(what, to, size); // each limit is the number of its own property
}

object *clCreateContext(void *properties, uint32_t n, void *devices, void *notify, void *data, int *error) { return create(error); }
object *clCreateCommandQueue(object *context, device *d, uint64_t properties, int *error) { return create(error); }
int clReleaseContext(object *o) { return release(o); }
int clReleaseCommandQueue(object *o) { return release(o); }
int clReleaseMemObject(object *o) { return release(o); }
int clReleaseEvent(object *o) { return release(o); }
int clReleaseProgram(object *o) { return release(o); }
int clReleaseKernel(object *o) { return release(o); }
int clFlush(void) { return status(); }
int clWaitForEvents(void) { return counter[FAULT] ? OUT_OF_RESOURCES : status(); }
int clFinish(object *q) { return q->busy = 0, clWaitForEvents(); }

object *clCreateBuffer(object *context, uint64_t flags, size_t size, void *host, int *error) {
	object *o = create(error);
	if (o) o->size = size, o->host = host;
	return o;
}

int clEnqueueFillBuffer(object *q, object *mem, char *pattern, size_t period, size_t at, size_t size) {
	ENTER;
	if (at % period || size % period || at + size > mem->size) return INVALID_VALUE;
	if (!mem->bytes) {
		if (resident + mem->size > CAPACITY) return OUT_OF_MEMORY;
		resident += mem->size;
		mem->bytes = memset(malloc(mem->size), 0xa5, mem->size);
	}
	for (size_t i = 0; i < size; i++) mem->bytes[at + i] = pattern[i % period];
	q->busy = 1;
	return 0;
}

static int copy(object *q, uint32_t block, char *to, const char *from, size_t size) {
	ENTER;
	counter[STALLS] += block && q->busy;
	memcpy(to, from, size);
	return 0;
}
int clEnqueueReadBuffer(object *q, object *mem, uint32_t block, size_t at, size_t size, char *host) { return copy(q, block, host, mem->bytes + at, size); }
int clEnqueueWriteBuffer(object *q, object *mem, uint32_t block, size_t at, size_t size, char *host) { return copy(q, block, mem->bytes + at, host, size); }
int clEnqueueCopyBuffer(object *q, object *src, object *dst, size_t from, size_t to, size_t size) { return copy(q, 0, dst->bytes + to, src->bytes + from, size); }

void *clEnqueueMapBuffer(object *q, object *mem, uint32_t block, uint64_t flags, size_t at, size_t size, uint32_t n, void *waits, void *event, int *error) {
	return (*error = status()) ? NULL : memset(mem->host, 0xa5, size);
}
int clEnqueueUnmapMemObject(void) { return status(); }

int clEnqueueMarkerWithWaitList(object *q, uint32_t n, void *waits, object **event) {
	int error;
	*event = create(&error);
	return error;
}
int clEnqueueBarrierWithWaitList(void) { return counter[BARRIERS]++, status(); }
int clGetEventInfo(object *e, uint32_t what, size_t room, int32_t *to) { return *to = counter[EXECUTION_STATUS], status(); }
int clGetEventProfilingInfo(object *e, uint32_t what, size_t room, void *to) { return word(1, to, NULL); }
int clRetainEvent(object *e) {
	ENTER;
	e->references++;
	return 0;
}

// A binary is the generation of the compiler that made it.
object *clCreateProgramWithSource(object *context, uint32_t n, void *texts, void *sizes, int *error) {
	counter[COMPILED]++;
	return create(error);
}
object *clCreateProgramWithBinary(object *context, uint32_t n, void *devices, size_t *sizes, void **binaries, void *results, int *error) {
	if (sizes[0] == 8 && memcmp(binaries[0], &(intptr_t){counter[GENERATION]}, 8) == 0) return create(error);
	*error = INVALID_BINARY;
	return NULL;
}
int clBuildProgram(void) { return take_signals(), status(); }
int clGetProgramInfo(object *p, uint32_t what, size_t room, void **to) {
	return what == 0x1165 ? word(8, to, NULL) : word(counter[GENERATION], *to, NULL);
}
int clGetProgramBuildInfo(void) { return INVALID_VALUE; }
object *clCreateKernel(object *p, char *name, int *error) { return create(error); }
int clGetKernelWorkGroupInfo(object *k, device *d, uint32_t what, size_t room, void *to) { return word(what == 0x11b0 ? 96 : 0, to, NULL); }
int clSetKernelArg(void) { return status(); }
int clEnqueueNDRangeKernel(void) { return counter[LAUNCH_STATUS] ? counter[LAUNCH_STATUS] : status(); }
