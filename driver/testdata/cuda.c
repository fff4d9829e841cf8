// A few functions of the driver API that report what they were given.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef VERSION
#define VERSION 13000
#endif

enum { UNPUSHABLE = 0xbad, UNPOPPABLE = 0xdead };

static __thread uintptr_t stack[8];
static __thread int depth;
static char received[512];

#define RECORD(...) (snprintf(received, sizeof received, __VA_ARGS__), 0)

// Returns what the last call recorded.
int cuGetErrorString(int code, const char **text) { *text = received; return 0; }

int cuDriverGetVersion(int *version) { *version = VERSION; return 0; }

// Fails with the code that it is given.
int cuInit(unsigned code) { return code; }

int cuCtxPushCurrent_v2(uintptr_t ctx) {
	if (ctx == UNPUSHABLE || depth == 7)
		return 201;
	stack[++depth] = ctx;
	return 0;
}

#ifndef NO_POP
int cuCtxPopCurrent_v2(uintptr_t *ctx) {
	*ctx = stack[depth--];
	return *ctx == UNPOPPABLE ? 201 : 0;
}
#endif

int cuCtxGetCurrent(uintptr_t *ctx) { *ctx = stack[depth]; return 0; }

int cuMemAlloc(unsigned *p, unsigned size) { return 999; }
int cuMemAlloc_v2(uint64_t *p, size_t size) { *p = size + 1; return size > (1ull << 40) ? 2 : 0; }
int cuMemAlloc_v3(void) { return 999; }

// The header maps the name to cuMemFree_v2.
int cuMemFree(unsigned p) { return 0; }

int cuStreamQuery(uintptr_t stream) { return 600; }

int cuEventElapsedTime(float *ms, uintptr_t start, uintptr_t end) { *ms = 1.5f; return 0; }
#if VERSION >= 12080
int cuEventElapsedTime_v2(float *ms, uintptr_t start, uintptr_t end) { *ms = 2.5f; return 0; }
#endif

typedef struct { int type, id; } location;
typedef struct { char bytes[64]; } ipc_handle;

int cuMemPrefetchAsync_v2(uint64_t p, size_t size, location where, unsigned flags, uintptr_t stream) {
	return RECORD("%lx %zu {%d %d} %u %lu", p, size, where.type, where.id, flags, stream);
}

int cuIpcOpenMemHandle_v2(uint64_t *p, ipc_handle handle, unsigned flags) {
	return RECORD("%.64s %u", handle.bytes, flags);
}

int cuMemsetD2D16Async(uint64_t p, size_t pitch, unsigned short value, size_t width, size_t height, uintptr_t stream) {
	return RECORD("%lx %zu %u %zu %zu %lu", p, pitch, value, width, height, stream);
}

int cuModuleGetFunction(uintptr_t *f, uintptr_t module, const char *name) { return RECORD("%lu <%s>", module, name); }

int cuLaunchHostFunc(uintptr_t stream, uintptr_t fn, char *data) { return RECORD("%lu %lx %s", stream, fn, data); }

int cuLaunchKernel(uintptr_t f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
		unsigned shared, uintptr_t stream, void **params, void **extra) {
	if (params || (extra && (extra[0] != (void *)1 || extra[2] != (void *)2 || extra[4])))
		return 1;
	return RECORD("%lu %u,%u,%u %u,%u,%u %u %lu <%.*s> in %lu", f, gx, gy, gz, bx, by, bz, shared, stream,
		extra ? (int)*(size_t *)extra[3] : 0, extra ? (char *)extra[1] : "", stack[depth]);
}
