/* The command being recorded. It is held before exec until its counters are open. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct workload {
	char *const *argv;
	pid_t pid;  /* 0 once it has been waited for */
	int socket; /* releases it, and brings back the reason if exec fails */
	int status; /* as a shell reports it */
	int signal; /* that killed it, or 0 */
};

/*
 * Forks a child that waits. `argv` must outlive the workload. If it `spares_stdout`, the command's
 * output goes to standard error.
 */
struct error *workload_prepare(struct workload *workload, char *const *argv, bool spares_stdout);

/* Lets the child call exec, and fails if that does. */
struct error *workload_release(struct workload *workload);
bool workload_has_ended(struct workload *workload);

/* Ends the command if it is still there, and waits for it. */
void workload_finish(struct workload *workload);
