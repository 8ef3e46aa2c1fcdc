/*
 * What the recorded processes that still run have mapped now. A process may have thousands of
 * libraries, so its list is read only once. Any thread may ask.
 */
#pragma once

#include "binary/object.h"

/* How the process that first mapped an object has it now. */
struct live_mapping {
	bool exists;	 /* the process runs on this machine, and still has it mapped */
	bool is_deleted; /* so its path leads to another file, or to none */
	bool is_program;
	u64 start, end;
};

struct process_maps *process_maps_create(void);
void process_maps_destroy(struct process_maps *maps);

/* Has the lists read again when they are next needed. */
void process_maps_forget(struct process_maps *maps);

/* Goes by the object's pid and path, whichever machine it was recorded on. */
struct live_mapping process_maps_find(struct process_maps *maps, const struct object *object);
