/*
 * What a test may need from the kernel. Each function skips the test where that is missing. They
 * ask the kernel directly, so a fault in perch cannot turn a failure into a skip.
 */
#pragma once

#include "support/test.h"

/* Sampling the user space of one's own programs. */
void need_recording(void);

/* Sampling whole CPUs, with the kernel's code. */
void need_cpu_recording(void);

/* Reading tracefs and recording its tracepoints. */
void need_tracepoints(void);

/* A hardware breakpoint on a variable of one's own. */
void need_breakpoints(void);

/* `unshare -Urm`. */
void need_user_namespaces(void);
