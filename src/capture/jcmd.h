/*
 * Runs `jcmd PID Compiler.perfmap`, which has a Java virtual machine write its JIT map. jcmd calls
 * for the JVM's attention with SIGQUIT, which ends any process that does not expect it. So it is
 * run only for a JVM that is seen to be ready. It runs as that JVM's user, and is taken only from a
 * place that nobody but root and this user can change.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct jcmd {
	pid_t pid;     /* 0 unless it is running */
	s32 inner_pid; /* by which the JVM knows itself */
	int folder;    /* the JVM's working directory, where jcmd leaves a file while it waits */
};

/* If it is not started, the error says why, as a clause about the JVM. */
struct error *jcmd_start(struct jcmd *jcmd, s32 pid);

/* Returns whether jcmd has ended, and then whether it `has_succeeded`. It never waits. */
bool jcmd_has_ended(struct jcmd *jcmd, bool *has_succeeded);

/* Kills jcmd if it is running. */
void jcmd_stop(struct jcmd *jcmd);
