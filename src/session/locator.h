/* Turns the addresses of a sample into places in objects, as things were at the sample's time. */
#pragma once

#include "machine/machine.h"
#include "perfdata/sample.h"

/* The same code has the same location in every process. */
struct location {
	u64 offset;	/* the address itself if nothing was mapped there */
	u32 object;	/* NO_ID if nothing was mapped there */
	u8 mode;	/* enum cpu_mode */
	bool is_return; /* a return address, whose line is that of the call before it */
	u16 level;	/* its place among inlined frames, from 1 for the innermost; or 0 */
};

/* `mapping` is the one around the address, or NULL. */
static inline struct location location_by(const struct mapping *mapping, enum cpu_mode mode,
					  u64 address)
{
	return (struct location){ address + (mapping ? mapping->bias : 0),
				  mapping ? mapping->object : NO_ID, mode, false, 0 };
}

struct location location_in(const struct machine *machine, u32 space, enum cpu_mode mode,
			    u64 address);

/* For an address that comes without a mode, as those of branches do. */
struct location location_in_either(const struct machine *machine, u32 user_space, u32 kernel_space,
				   u64 address);

/* A total order that does not depend on the ids of locations. */
static inline int location_compare(const struct location *a, const struct location *b)
{
	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	if (a->object != b->object)
		return COMPARE(a->object, b->object);
	return COMPARE(a->mode << 17 | a->is_return << 16 | a->level,
		       b->mode << 17 | b->is_return << 16 | b->level);
}

/*
 * A locator caches its last answers, which neighbouring samples mostly share. Each thread needs its
 * own.
 */
struct locator {
	const struct machine *machine;
	struct moment_span span;
	s32 pid, tid;
	struct thread_state thread;
	u32 kernel_space;
};

/* Returns a fresh locator. Make a new one whenever the machine has changed. */
static inline struct locator locator_for(const struct machine *machine)
{
	return (struct locator){ .machine = machine };
}

void locator_refresh(struct locator *locator, const struct origin *origin, struct stamp stamp);

/*
 * Positions the locator at the machine's state as the origin's thread saw it just before the stamp.
 */
static inline void locator_seek(struct locator *locator, const struct origin *origin,
				struct stamp stamp)
{
	if (origin->tid != locator->tid || origin->pid != locator->pid ||
	    !stamp_before(locator->span.from, stamp) || stamp_before(locator->span.until, stamp))
		locator_refresh(locator, origin, stamp);
}

/* The mode alone picks the address space. Nothing is known of guests and hypervisors. */
static inline u32 locator_space(const struct locator *locator, enum cpu_mode mode)
{
	return mode == MODE_USER     ? locator->thread.space
	       : mode == MODE_KERNEL ? locator->kernel_space
				     : EMPTY_SPACE;
}

static inline struct location locator_locate(const struct locator *locator, enum cpu_mode mode,
					     u64 address)
{
	return location_in(locator->machine, locator_space(locator, mode), mode, address);
}

static inline struct location locator_locate_either(const struct locator *locator, u64 address)
{
	return location_in_either(locator->machine, locator->thread.space, locator->kernel_space,
				  address);
}
