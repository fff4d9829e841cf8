// What every trampoline does around its call.

#ifndef GPUDSP_CALL_H
#define GPUDSP_CALL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// The C form of site in call.go.
typedef struct {
	uintptr_t fn, ctx, push, pop;
	bool keep_signals;
} gpudsp_site;

// A status has a result code in its low 32 bits. These flags match call.go.
#define GPUDSP_NO_FUNCTION (INT64_C(1) << 32)
#define GPUDSP_PUSH_FAILED (INT64_C(1) << 33)

// gpudsp_enter returns 0 if the call may go ahead, and its status if not.
int64_t gpudsp_enter(const gpudsp_site *s);

// gpudsp_leave undoes gpudsp_enter and returns result as a status.
int64_t gpudsp_leave(const gpudsp_site *s, int result);

// GPUDSP_CALL calls s.fn, and gives a status. types and args are in parentheses.
#define GPUDSP_CALL(s, types, args) \
	(gpudsp_enter(&(s)) ?: gpudsp_leave(&(s), ((int (*) types)(s).fn) args))

#endif
