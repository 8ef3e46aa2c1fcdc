/* The places that counts are added up for: the whole target, or each thread, CPU, core and so on.
 */
#pragma once

#include "base/dict.h"
#include "capture/scope.h"
#include "counting/options.h"

struct count_place {
	u64 key;	  /* which gives their order */
	const char *name; /* such as "CPU3" or "S0-D0-C1"; a thread's is without its id */
};

struct place_member {
	u32 key; /* a thread or a CPU */
	u32 place;
};

/* Set `aggregation`, and leave the rest zero. */
struct places {
	enum aggregation aggregation;
	DICT(struct count_place) all;
	DICT(struct place_member) members;
	struct arena arena;
};

/* Call it while the scope's threads are alive, since it reads their names. */
void places_add_scope(struct places *places, const struct scope *scope, const char *sysfs);

/* The index of the place of a thread or CPU that has been added. */
u32 places_find(const struct places *places, u32 thread, u32 cpu);

void places_deinit(struct places *places);
