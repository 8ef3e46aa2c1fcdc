/* Runs the type tracker for a typing: over all the sampled functions, or for one that is asked for.
 */
#include "base/sort.h"
#include "datatype/flow/string_calls.h"
#include "profile/typing.h"

enum {
	MOST_KEPT_CODE = 512 << 10, /* in bytes; each takes about 20 to keep */
	CODE_PER_BATCH = 16 << 10
};

static const struct access no_debug_info = { ACCESS_NO_DEBUG_INFO },
			   no_memory = { ACCESS_NO_MEMORY }, in_callee = { ACCESS_IN_CALLEE };

/* Inlined code counts as part of the function around it. */
struct sampled_function {
	struct function_key key;
	u64 size, samples;
	id_vector locations; /* that are wanted, or are the callers of wanted string samples */
	bool is_to_keep;
};

/* Neighbouring functions mostly share their types, so one worker takes them together. */
struct batch {
	u64 rank; /* lowest for the largest */
	struct slice functions;
};

/* One call of typing_find_accesses(). */
struct typing_job {
	struct typing *typing;
	const bool *is_wanted;
	id_vector *by_caller; /* the wanted locations of string samples; NULL without any */
	struct found_access *from_callers; /* by string sample, if its caller gives it a type */
	DICT(struct sampled_function) functions; /* only a vector once it has been sorted */
	VECTOR(struct batch) batches;
	struct tracking_cache *caches; /* by worker */
};

/* Completes the tracking with what the site tells. Its questions have addresses of the index. */
static void track(const struct typing *typing, const struct site *site, struct tracking tracking,
		  struct function_accesses *accesses)
{
	u32 object = site->location.object;

	*accesses = (struct function_accesses){ 0 };
	if (!typing->indexes[object])
		return;

	u64 distance = typing_distance_to_index(typing, object);
	tracking.index = typing->indexes[object];
	tracking.address = site->symbol->start + distance;
	tracking.skidded = &typing->skidded[object];
	function_accesses_init(accesses, &tracking);
	vector_each (instruction, &accesses->all)
		instruction->address -= distance;
	if (!tracking.outline)
		return;
	vector_each (block, &tracking.outline->blocks) {
		if (block->start == block->end)
			continue;
		block->start -= distance;
		block->end -= distance;
	}
}

static struct kept_function *kept_function_of(const struct typing *typing, const struct site *site)
{
	return dict_find(&typing->kept, { site->location.object, site->symbol->start });
}

const struct function_accesses *typing_analyse(const struct typing *typing, const struct site *site,
					       struct function_accesses *storage)
{
	const struct kept_function *kept = kept_function_of(typing, site);

	*storage = (struct function_accesses){ 0 };
	if (kept)
		return &kept->accesses;
	track(typing, site, (struct tracking){ 0 }, storage);
	return storage;
}

const struct function_outline *typing_outline(const struct typing *typing, const struct site *site,
					      struct function_outline *storage)
{
	const struct kept_function *kept = kept_function_of(typing, site);
	struct function_accesses accesses;

	*storage = (struct function_outline){ 0 };
	if (kept)
		return &kept->outline;
	track(typing, site, (struct tracking){ .outline = storage }, &accesses);
	function_accesses_deinit(&accesses);
	return storage;
}

static bool is_skidded(const struct typing *typing, u32 location)
{
	const struct string_sample *string = string_sample_at(&typing->strings, location);

	return (string ? string->key.sampled : location) >= typing->first_skidded;
}

static struct found_access keep_access(struct arena *arena, struct access access)
{
	if (access.outcome == ACCESS_NO_MEMORY)
		return (struct found_access){ &no_memory, access.address };
	if (access.naming.name)
		access.naming.name = arena_string(arena, access.naming.name);
	return (struct found_access){
		memcpy(arena_alloc(arena, sizeof(access)), &access, sizeof(access)), access.address
	};
}

static u64 call_address_of(const struct site *caller)
{
	return caller->symbol->start + site_instruction_offset(caller);
}

static u64 address_of(const struct site *site)
{
	return site->symbol->start + site->symbol_offset;
}

static void type_string_sample(const struct typing_job *job, u32 location,
			       const struct site *caller, const struct function_accesses *accesses,
			       struct arena *arena)
{
	const struct typing *typing = job->typing;
	const struct site *site = &typing->profile->sites[location];
	enum string_work work =
		site->symbol
			? string_work_at(
				  session_image(typing->profile->session, site->location.object),
				  site->symbol, address_of(site), is_skidded(typing, location))
			: WORK_UNKNOWN;
	struct access access = string_call_access(accesses, call_address_of(caller), work);

	access.address = call_address_of(caller);
	if (access.type)
		job->from_callers[location - typing->strings.first] = keep_access(arena, access);
}

static bool is_caller(const struct typing_job *job, u32 location)
{
	return job->by_caller && job->by_caller[location].count;
}

static void track_sampled(const struct typing_job *job, const struct sampled_function *function,
			  struct tracking_cache *cache, struct function_accesses *accesses)
{
	const struct typing *typing = job->typing;
	const struct site *sites = typing->profile->sites;
	u64 distance = typing_distance_to_index(typing, function->key.object);
	question_vector questions = { 0 };

	vector_reserve(&questions, function->locations.count);
	vector_each (location, &function->locations) {
		if (job->is_wanted[*location])
			vector_push(&questions, { address_of(&sites[*location]) + distance,
						  is_skidded(typing, *location) });
		if (is_caller(job, *location))
			vector_push(&questions, { call_address_of(&sites[*location]) + distance });
	}
	track(typing, &sites[function->locations.items[0]],
	      (struct tracking){ .questions = &questions, .cache = cache }, accesses);
	vector_deinit(&questions);
}

static void type_function(const struct typing_job *job, const struct sampled_function *function,
			  struct tracking_cache *cache)
{
	struct typing *typing = job->typing;
	const struct site *sites = typing->profile->sites;
	struct kept_function *kept = dict_find(&typing->kept, function->key);
	struct arena *arena = &typing->arenas.items[cache->worker];
	struct function_accesses own = { 0 }, *accesses = kept ? &kept->accesses : &own;

	if (function->is_to_keep)
		track(typing, &sites[function->locations.items[0]],
		      (struct tracking){ .outline = &kept->outline, .cache = cache }, accesses);
	else if (!kept)
		track_sampled(job, function, cache, accesses);
	vector_each (location, &function->locations) {
		const struct site *site = &sites[*location];

		if (job->is_wanted[*location])
			typing->accesses.items[*location] = keep_access(
				arena, function_accesses_at(accesses, address_of(site),
							    is_skidded(typing, *location)));
		for (size_t i = 0; job->by_caller && i < job->by_caller[*location].count; i++)
			type_string_sample(job, job->by_caller[*location].items[i], site, accesses,
					   arena);
	}
	function_accesses_deinit(&own);
}

static void type_batch(void *data, size_t item, unsigned worker)
{
	const struct typing_job *job = data;
	struct slice functions = job->batches.items[item].functions;

	job->caches[worker].worker = worker;
	for (size_t i = functions.start; i < functions.end; i++)
		type_function(job, &job->functions.items[i], &job->caches[worker]);
}

static void list_functions(struct typing_job *job, const u64 *samples)
{
	const struct typing *typing = job->typing;

	for (u32 location = 0; location < profile_location_count(typing->profile); location++) {
		const struct site *site = &typing->profile->sites[location];

		if ((!job->is_wanted[location] && !is_caller(job, location)) || !site->symbol ||
		    !typing->indexes[site->location.object])
			continue;

		struct sampled_function *function =
			dict_add(&job->functions, { site->location.object, site->symbol->start });
		function->size = site->symbol->end - site->symbol->start;
		function->samples += samples[location];
		vector_push(&function->locations, location);
	}
}

/* Any other function is analysed again when it is asked for, with the same result. */
static void choose_kept_functions(struct typing_job *job)
{
	u64 room = MOST_KEPT_CODE;

	vector_sort_by(&job->functions, samples);
	for (size_t i = job->functions.count; i-- > 0;) {
		struct sampled_function *function = &job->functions.items[i];

		function->is_to_keep = function->size <= room;
		if (function->is_to_keep) {
			room -= function->size;
			dict_intern(&job->typing->kept, function->key);
		}
	}
}

static void make_batches(struct typing_job *job)
{
	const struct sampled_function *functions = job->functions.items;

	vector_sort_by(&job->functions, key.start);
	vector_sort_by(&job->functions, key.object);
	for (size_t start = 0, end = 0; start < job->functions.count; start = end) {
		u64 object = functions[start].key.object, size = 0;
		u64 most = tracking_is_parallel(job->typing->indexes[object]) ? CODE_PER_BATCH
									      : UINT64_MAX;

		while (end < job->functions.count && functions[end].key.object == object &&
		       size < most)
			size += functions[end++].size;
		vector_push(&job->batches, { UINT64_MAX - size / CODE_PER_BATCH, { start, end } });
	}
	vector_sort_by(&job->batches, rank);
}

/* What a string function's caller knows replaces what the function itself does. */
static void adopt_from_callers(const struct typing_job *job)
{
	struct typing *typing = job->typing;

	for (size_t i = 0; i < typing->strings.all.count; i++) {
		if (job->from_callers[i].access)
			typing->accesses.items[typing->strings.first + i] = job->from_callers[i];
		vector_deinit(&job->by_caller[typing->strings.all.items[i].key.caller]);
	}
}

static void type_wanted(struct typing *typing, const bool *is_wanted, const u64 *samples)
{
	const struct string_samples *strings = &typing->strings;
	struct pool *pool = typing->profile->session->pool;
	AUTO_FREE id_vector *by_caller =
		strings->all.count ? NEW_ARRAY(id_vector, profile_location_count(typing->profile))
				   : NULL;
	AUTO_FREE struct found_access *from_callers =
		NEW_ARRAY(struct found_access, strings->all.count);
	AUTO_FREE struct tracking_cache *caches =
		NEW_ARRAY(struct tracking_cache, pool_workers(pool));
	struct typing_job job = { typing, is_wanted, by_caller, from_callers, .caches = caches };

	for (u32 i = 0; i < strings->all.count; i++) {
		if (is_wanted[strings->first + i])
			vector_push(&by_caller[strings->all.items[i].key.caller],
				    strings->first + i);
	}
	list_functions(&job, samples);
	if (typing->options.revisits_code && !typing->kept.count)
		choose_kept_functions(&job);
	make_batches(&job);
	pool_run(pool, job.batches.count, type_batch, &job);
	adopt_from_callers(&job);
	for (unsigned worker = 0; worker < pool_workers(pool); worker++)
		tracking_cache_deinit(&caches[worker]);
	vector_each (function, &job.functions)
		vector_deinit(&function->locations);
	dict_deinit(&job.functions);
	vector_deinit(&job.batches);
}

/* The instruction at which a thread waits is not what it waits for. */
static bool is_of_wait(const struct typing *typing, u32 location)
{
	const struct string_sample *string = string_sample_at(&typing->strings, location);
	u32 sampled = string ? string->key.sampled : location;

	return sampled >= typing->first_of_waits && sampled < typing->first_skidded;
}

void typing_find_accesses(struct typing *typing, const u64 *samples)
{
	const struct profile *profile = typing->profile;
	u32 count = profile_location_count(profile);
	AUTO_FREE bool *is_wanted = NEW_ARRAY(bool, count);

	vector_extend(&typing->accesses, count - typing->accesses.count);
	vector_extend(&typing->arenas, pool_workers(profile->session->pool) - typing->arenas.count);
	for (u32 location = 0; location < count; location++) {
		const struct access **access = &typing->accesses.items[location].access;

		if (!samples[location] || *access)
			continue;
		*access = profile_is_call(profile, location) ? &in_callee
			  : is_of_wait(typing, location)     ? &no_memory
							     : &no_debug_info;
		is_wanted[location] = *access == &no_debug_info;
	}
	type_wanted(typing, is_wanted, samples);
}
