/*
 * The memory access that a sample belongs to. Memory-sampling hardware records it in the sample.
 * For a timer's sample it is derived: the operand of the instruction that the interrupt waited for
 * is evaluated with the sample's user registers. That needs the code, but no debug information.
 * A wrong address is worse than none, so any doubt gives none.
 */
#pragma once

#include "session/locator.h"
#include "session/session.h"

struct sample_access {
	u64 address;
	struct location code;	/* of the accessing instruction, which is seldom the sampled one */
	u16 size;		/* in bytes; 0 if hardware sampled code that cannot be read */
	bool is_load, is_store; /* both for a read-modify-write; neither if it is not known */
	bool is_locked;		/* an atomic operation */
	bool is_derived;	/* from registers, so that nothing is known of caches or latency */
};

/* A reader works out the rule for each location once. Each thread needs its own. */
struct access_reader *access_reader_create(const struct session *session);
void access_reader_destroy(struct access_reader *reader); /* accepts NULL */

/*
 * Returns false if the sample has no access, or if its address cannot be known. The sample must
 * come from sample_read(), and the locator must have been moved to it.
 */
bool access_of_sample(struct access_reader *reader, const struct sample *sample,
		      const struct locator *locator, struct sample_access *access);

/* What a sample has for its data address and its data source word. */
struct sample_data {
	u64 address, source;
	bool is_derived; /* the address is then 0 if it cannot be known */
};

/* Takes them from the sample or derives them, whichever its event calls for. */
struct sample_data data_of_sample(struct access_reader *reader, const struct sample *sample,
				  const struct locator *locator);

/*
 * The location of a data address. Unlike locator_locate(), it also finds a binary's variables that
 * the kernel maps as anonymous memory (.bss), and those of a recording without mappings of data.
 */
struct location locate_data(const struct session *session, const struct locator *locator,
			    enum cpu_mode mode, u64 address);

enum address_source {
	ADDRESSES_NONE,
	ADDRESSES_RECORDED, /* by hardware, or by the kernel as for page faults */
	ADDRESSES_DERIVED
};

/* Where the data addresses of an event's samples come from. */
enum address_source address_source_of(const struct header *header, const struct event *event);

/* Whether any event's addresses come from there. */
bool addresses_come_from(const struct header *header, enum address_source source);

/* Whether the recording has data addresses, but nothing about caches or latency. */
static inline bool addresses_are_all_derived(const struct header *header)
{
	return addresses_come_from(header, ADDRESSES_DERIVED) &&
	       !addresses_come_from(header, ADDRESSES_RECORDED);
}
