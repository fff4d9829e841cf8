//go:build cgo && linux && (amd64 || arm64)

package driver

/*
#include "call.h"

#cgo noescape launch_packed
#cgo nocallback launch_packed
static int64_t launch_packed(gpudsp_site s, uintptr_t f, uint32_t *grid, uint32_t *block,
		uint32_t shared, uintptr_t stream, char *params, size_t size) {
	// CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE, CU_LAUNCH_PARAM_END
	void *extra[] = {(void *)1, params, (void *)2, &size, (void *)0};
	return GPUDSP_CALL(s,
		(uintptr_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uintptr_t, void **, void **),
		(f, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared, stream, NULL, size ? extra : NULL));
}
*/
import "C"

import "unsafe"

func (s site) c() C.gpudsp_site {
	return C.gpudsp_site{
		fn: C.uintptr_t(s.fn), ctx: C.uintptr_t(s.ctx),
		push: C.uintptr_t(s.push), pop: C.uintptr_t(s.pop),
		keep_signals: C.bool(s.keepSignals),
	}
}

func launchPacked(s site, f CUfunction, grid, block [3]uint32, shared uint32, stream CUstream, params []byte) status {
	return status(C.launch_packed(s.c(), C.uintptr_t(f), (*C.uint32_t)(&grid[0]), (*C.uint32_t)(&block[0]),
		C.uint32_t(shared), C.uintptr_t(stream),
		(*C.char)(unsafe.Pointer(unsafe.SliceData(params))), C.size_t(len(params))))
}
