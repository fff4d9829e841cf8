// A few functions of NVRTC, with its habits.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int nvrtcVersion(int *major, int *minor) { *major = CUDA; return 0; }

// Fails unless it can open its companion by name.
int nvrtcGetNumSupportedArchs(int *n) { return dlopen("libnvrtc-builtins.so.12.99", RTLD_NOW) ? 0 : 7; }

int nvrtcCreateProgram(uintptr_t *prog, const char *source, const char *name, int n, const char *const *headers,
		const char *const *names) {
	char text[64];
	if (n == 0)
		return headers || names ? 3 : 0;
	snprintf(text, sizeof text, "%s|%s|%s|%s|%s|%s", source, name, headers[0], headers[1], names[0], names[1]);
	return strcmp(text, "source||one|two|1.h|2.h") ? 3 : 0;
}

// Reinstalls SIGTERM's handler without its flags. If prog is not 0, it is a
// socket, on which the call says that it has done so and waits for an answer.
int nvrtcCompileProgram(uintptr_t prog, int n, const char *const *options) {
	signal(SIGTERM, signal(SIGTERM, SIG_IGN));
	char byte = 0;
	return prog && (write(prog, &byte, 1) != 1 || read(prog, &byte, 1) != 1) ? 11 : 0;
}

// Gives the flags of the handler of signal sig, or 0 if it is ignored.
int nvrtcGetPTXSize(uintptr_t sig, size_t *flags) {
	struct sigaction action;
	sigaction(sig, NULL, &action);
	*flags = action.sa_handler == SIG_IGN ? 0 : (unsigned)action.sa_flags;
	return 0;
}
