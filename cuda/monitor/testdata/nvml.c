// A stand-in for libnvidia-ml, with two GPUs and one partition. Macros make its
// variants:
//
//   OLD            only the older calls, and none for the power limit
//   INIT_RESULT=n  nvmlInit_v2 fails with n
//   NO_INIT        there is no nvmlInit_v2
//   LOST           the temperature reports a lost GPU

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { OK, UNINITIALIZED, INVALID_ARGUMENT, NOT_SUPPORTED, NOT_FOUND = 6, GPU_IS_LOST = 15 };

#define GIB (UINT64_C(1) << 30)

typedef struct {
	const char *uuid;
	int board; // the result of asking for power, clocks or temperature
	uint64_t total, reserved, used;
	unsigned busy[2], clock[3], max_clock[3], celsius, milliwatts, limit;
	uint64_t throttle;
} gpu;

// The GPU that the tests call the first is not first here.
static gpu gpus[] = {
	{.uuid = "GPU-second", .board = NOT_SUPPORTED, .total = 8 * GIB},
	{"GPU-first", OK, 80 * GIB, GIB, 9 * GIB, {75, 40}, {1, 1410, 1593}, {2, 1980, 2619}, 61, 312500, 700000, 0x24},
	{.uuid = "MIG-part", .board = INVALID_ARGUMENT, .total = 10 * GIB},
};

static atomic_int users;

#define STARTED() if (!users) return UNINITIALIZED
#define BOARD(g) STARTED(); if (g->board) return g->board

#ifndef INIT_RESULT
#define INIT_RESULT OK
#endif

#ifndef NO_INIT
int nvmlInit_v2(void) {
	if (INIT_RESULT == OK)
		users++;
	return INIT_RESULT;
}
#endif

int nvmlShutdown(void) {
	STARTED();
	users--;
	return OK;
}

const char *nvmlErrorString(int result) { return result == GPU_IS_LOST ? "GPU is lost" : "refused"; }

// The version ends in the number of users, so that tests can count them.
int nvmlSystemGetDriverVersion(char *text, unsigned size) {
	STARTED();
	snprintf(text, size, "580.%d", (int)users);
	return OK;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, gpu **g) {
	STARTED();
	for (size_t i = 0; i < sizeof gpus / sizeof *gpus; i++) {
		if (!strcmp(gpus[i].uuid, uuid)) {
			*g = &gpus[i];
			return OK;
		}
	}
	return NOT_FOUND;
}

int nvmlDeviceGetMemoryInfo(gpu *g, uint64_t out[3]) {
	STARTED();
	out[0] = g->total;
	out[1] = g->total - g->reserved - g->used;
	out[2] = g->reserved + g->used;
	return OK;
}

int nvmlDeviceGetUtilizationRates(gpu *g, unsigned out[2]) {
	STARTED();
	memcpy(out, g->busy, sizeof g->busy);
	return OK;
}

int nvmlDeviceGetClockInfo(gpu *g, int which, unsigned *mhz) {
	BOARD(g);
	*mhz = g->clock[which];
	return OK;
}

int nvmlDeviceGetMaxClockInfo(gpu *g, int which, unsigned *mhz) {
	BOARD(g);
	*mhz = g->max_clock[which];
	return OK;
}

int nvmlDeviceGetTemperature(gpu *g, int sensor, unsigned *celsius) {
	BOARD(g);
	*celsius = g->celsius;
#ifdef LOST
	return GPU_IS_LOST;
#endif
	return sensor == 0 ? OK : INVALID_ARGUMENT;
}

int nvmlDeviceGetPowerUsage(gpu *g, unsigned *milliwatts) {
	BOARD(g);
	*milliwatts = g->milliwatts;
	return OK;
}

#ifdef OLD
int nvmlDeviceGetCurrentClocksThrottleReasons(gpu *g, uint64_t *reasons) {
#else
int nvmlDeviceGetCurrentClocksEventReasons(gpu *g, uint64_t *reasons) {
#endif
	BOARD(g);
	*reasons = g->throttle;
	return OK;
}

#ifndef OLD
int nvmlDeviceGetEnforcedPowerLimit(gpu *g, unsigned *milliwatts) {
	BOARD(g);
	*milliwatts = g->limit;
	return OK;
}

// out[0] holds the caller's version of the layout.
int nvmlDeviceGetMemoryInfo_v2(gpu *g, uint64_t out[5]) {
	STARTED();
	out[1] = g->total;
	out[2] = g->reserved;
	out[3] = g->total - g->reserved - g->used;
	out[4] = g->used;
	return OK;
}
#endif
