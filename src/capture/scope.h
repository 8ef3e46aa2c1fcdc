/* The CPUs and threads that a target comes to at this moment. */
#pragma once

#include "capture/capture.h"

enum scope_kind {
	SCOPE_CPUS, /* whatever runs on them */
	SCOPE_THREADS,
	SCOPE_COMMAND
};

#define ANY_THREAD UINT32_MAX

struct scope {
	enum scope_kind kind;
	id_vector online, cpus; /* all the CPUs, and those to sample on */
	id_vector threads;	/* only ANY_THREAD in SCOPE_CPUS */
	id_vector processes;	/* that the threads of SCOPE_THREADS belong to */
};

/* Threads go before CPUs, and both before the command. Call scope_deinit() even after a failure. */
struct error *scope_init(struct scope *scope, const struct target *target, const char *sysfs);
void scope_deinit(struct scope *scope);

/* Adds the ids of all the processes of the machine. */
void scope_list_processes(id_vector *pids);

/* A zombie is not alive. */
bool scope_thread_is_alive(u32 tid);

/*
 * A thread whose folder in /proc shows the process's mappings, root and owner. That is the main
 * thread, unless it has exited and left others running.
 */
u32 scope_living_thread(u32 pid);
