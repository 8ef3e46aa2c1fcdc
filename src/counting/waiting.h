/* Sleeping until a time, the end of a child, or the user's interruption. One thread only. */
#pragma once

#include "base/types.h"

#define NO_DEADLINE UINT64_MAX

enum interruption {
	NOT_INTERRUPTED,
	INTERRUPTED_BY_KEY, /* Ctrl-C, which the terminal sends to the command too */
	INTERRUPTED_BY_SIGNAL
};

/* From here on, SIGINT, SIGTERM and SIGHUP are interruptions, and no longer end the process. */
void waiting_catch_signals(void);

enum interruption waiting_interruption(void);

/* The time by CLOCK_MONOTONIC, in nanoseconds. */
u64 waiting_now(void);

/* Returns true as soon as `is_over` does, which is asked after each signal, or else false. */
bool wait_until(u64 deadline, bool (*is_over)(void *data), void *data);
