//go:build cgo && linux && (amd64 || arm64)

#include "call.h"
#include "signals.h"

int64_t gpudsp_enter(const gpudsp_site *s) {
	if (!s->fn)
		return GPUDSP_NO_FUNCTION;
	if (s->ctx) {
		if (!s->push || !s->pop)
			return GPUDSP_PUSH_FAILED | GPUDSP_NO_FUNCTION;
		int result = ((int (*)(void *))s->push)((void *)s->ctx);
		if (result)
			return GPUDSP_PUSH_FAILED | (uint32_t)result;
	}
	if (s->keep_signals)
		gpudsp_save_signals();
	return 0;
}

int64_t gpudsp_leave(const gpudsp_site *s, int result) {
	if (s->keep_signals)
		gpudsp_restore_signals();
	if (s->ctx) {
		// The call has taken effect, so a failure here must not replace its result.
		void *popped;
		((int (*)(void **))s->pop)(&popped);
	}
	return (uint32_t)result;
}
