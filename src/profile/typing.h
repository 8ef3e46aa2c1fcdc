/*
 * Finds the data that sampled instructions access, only for the locations that are asked for. Only
 * the thread that owns the pool may add to a typing. Any thread may read it between those calls.
 */
#pragma once

#include "datatype/flow/outline.h"
#include "profile/string_samples.h"

struct type_options {
	bool hex_offsets;
	bool corrects_skid;  /* charge an imprecise sample to the preceding instruction */
	bool ignores_kernel; /* the answer has no use for its types, so no notice asks for them */
	bool revisits_code; /* listings or advice will follow, so hot functions are worth keeping */
};

/* Half of all samples touch no memory. They share one access, which therefore has no address. */
struct found_access {
	const struct access *access; /* NULL until it has been asked for */
	u64 address;		     /* of the instruction */
};

struct function_key {
	u64 object, start;
};

/* A hot function, whose analysis serves its samples, its listing and the advice. */
struct kept_function {
	struct function_key key;
	struct function_accesses accesses;
	struct function_outline outline;
};

/* A zeroed struct may be passed to typing_deinit(). */
struct typing {
	const struct profile *profile;
	struct type_options options;
	const struct program_index **indexes; /* by object; NULL if it cannot be analysed */
	/* The last locations are those of waits, of imprecise samples and of `strings`, in that
	 * order. */
	u32 first_of_waits, first_skidded;
	struct string_samples strings;
	address_count_vector *skidded; /* by object: all its imprecise samples, by address */
	size_t object_count;
	VECTOR(struct found_access) accesses; /* by location */
	VECTOR(struct arena) arenas;	      /* by worker, for the accesses and their names */
	DICT(struct kept_function) kept;
};

/* Gives the profile's imprecise samples locations of their own, which reallocates its sites. */
void typing_init(struct typing *typing, struct profile *profile,
		 const struct type_options *options);
void typing_deinit(struct typing *typing);

/* `samples` has the number of samples at each location. Locations without any are skipped. */
void typing_index_binaries(struct typing *typing, const u64 *samples);
void typing_find_accesses(struct typing *typing, const u64 *samples);

/* The index of an object may be of another image of the kernel, which has other addresses. */
u64 typing_distance_to_index(const struct typing *typing, u32 object);

/* Adds notices for missing or incomplete debug info, if it affects enough of the samples. */
void typing_add_notices(const struct typing *typing, const u64 *samples);

static inline const struct access *typing_access(const struct typing *typing, u32 location)
{
	static const struct access unknown = { ACCESS_NO_DEBUG_INFO };

	assert(location < typing->accesses.count);
	return typing->accesses.items[location].access ?: &unknown;
}

/* Returns the address of the instruction that a location's samples belong to. */
static inline u64 typing_access_address(const struct typing *typing, u32 location)
{
	return typing->accesses.items[location].address;
}

/* Returns the location of the code that is responsible for the access: its own, or a caller's. */
static inline u32 typing_toucher(const struct typing *typing, u32 location)
{
	const struct string_sample *sample = string_sample_at(&typing->strings, location);

	return sample && typing_access(typing, location)->type ? sample->key.caller : location;
}

/*
 * Returns the accesses of the site's function, which are empty unless its binary has been indexed.
 * Unless the typing has kept them, they are made in `storage`, which the caller always deinits.
 */
const struct function_accesses *typing_analyse(const struct typing *typing, const struct site *site,
					       struct function_accesses *storage);

/* Like that, for the function's outline. Only its blocks have addresses of the site's image. */
const struct function_outline *typing_outline(const struct typing *typing, const struct site *site,
					      struct function_outline *storage);

/* Returns the instruction that made a location's access, which may precede the sampled one. */
struct site typing_access_site(const struct typing *typing, u32 location);

/* Whether the event's samples are charged to the instruction before the sampled one. */
bool typing_skids(const struct typing *typing, u32 event);

/* Returns the name of the accessed type, or a placeholder such as "(unknown)". */
const char *access_type_name(const struct access *access);

/* Such as "struct node +64 (key)". `names_no_field` adds "(no field)" for a scalar. */
void access_format(const struct access *access, bool hex_offsets, bool names_no_field,
		   struct text *text);

/* Appends " in " and the data's name, if that says more than access_format() does. */
void access_format_origin(const struct access *access, struct text *text);

void format_type_offset(u64 offset, bool in_hex, int width, struct text *text);

static inline u32 typing_line_size(const struct typing *typing)
{
	return header_cache_line_size(session_header(typing->profile->session));
}
