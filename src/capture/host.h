/* What a recording needs to know of the machine that it is made on. */
#pragma once

#include "perfdata/writer.h"

struct error *host_online_cpus(id_vector *cpus);

/* In samples a second. */
u64 host_highest_frequency(void);

/* Fills in the names of the host and its kernel, and its numbers of CPUs and kilobytes. */
void host_describe(struct header *header);

/* Writes where the kernel and its modules lie, which the kernel sends no records of. */
struct error *host_write_kernel_mappings(struct writer *writer, struct notices *notices);
