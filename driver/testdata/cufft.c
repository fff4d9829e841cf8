// A few functions of cuFFT that check what they were given.

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Fails with the code that it is given.
int cufftDestroy(int code) { return code; }

// Fails unless it can open its companion by name.
int cufftCreate(int *plan) { return dlopen("libnvJitLink.so.12", RTLD_NOW) ? 0 : 17; }

#ifdef MISSING_SYMBOL
int undefined(void);
int cufftGetVersion(int *version) { return undefined(); }
#endif

#ifdef WITH_DRIVER
int cuCtxGetCurrent(uintptr_t *ctx);

// Gives the current context.
int cufftGetSize(int plan, size_t *size) { return cuCtxGetCurrent(size); }
#endif

int cufftMakePlanMany64(int plan, int rank, long long *n, long long *inembed, long long istride, long long idist,
		long long *onembed, long long ostride, long long odist, int type, long long batch, size_t *work) {
	*work = 1ull << 33;
	return plan == -1 && rank == 2 && n[1] == 4 && inembed[0] == 3 && istride == -5 && idist == 6ll << 32 &&
		!onembed && ostride == 7 && odist == 8 && type == 0x29 && batch == 9ll << 32 ? 0 : 8;
}

static const char *callback;

#if CUDA == 12
int cufftXtSetJITCallback(int plan, const void *ir, size_t size, int type, void **info) { return 5; }
#define cufftXtSetJITCallback __cufftXtSetJITCallback_12_7
#endif

#ifndef NO_NAMED_CALLBACKS
int cufftXtSetJITCallback(int plan, const char *name, const void *ir, size_t size, int type, void **info) {
	callback = name;
	return 0;
}
#endif

// Reads the callback's name after the call that set it, as planning does.
int cufftMakePlan1d(int plan, int n, int type, int batch, size_t *work) { return strcmp(callback, "load") ? 4 : 0; }
