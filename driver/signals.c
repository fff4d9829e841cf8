//go:build cgo && linux && (amd64 || arm64)

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#include "signals.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int calls; // in progress
static struct sigaction saved[NSIG];

// The Go runtime sets these flags on every action, so this tells a change that
// os/signal made during a call, which must stay, from a library's.
static bool set_by_go(const struct sigaction *action) {
	const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
	return (action->sa_flags & flags) == flags;
}

// Only the first of several overlapping calls saves: a later one could see
// handlers that an earlier one has replaced.
void gpudsp_save_signals(void) {
	pthread_mutex_lock(&lock);
	if (calls++ == 0)
		for (int sig = 1; sig < NSIG; sig++)
			sigaction(sig, NULL, &saved[sig]);
	pthread_mutex_unlock(&lock);
}

void gpudsp_restore_signals(void) {
	pthread_mutex_lock(&lock);
	for (int sig = 1; sig < NSIG; sig++) {
		struct sigaction now;
		if (sigaction(sig, NULL, &now) != 0)
			continue;
		if (set_by_go(&now))
			saved[sig] = now;
		else if (now.sa_handler != saved[sig].sa_handler || now.sa_flags != saved[sig].sa_flags)
			sigaction(sig, &saved[sig], NULL);
	}
	calls--;
	pthread_mutex_unlock(&lock);
}
