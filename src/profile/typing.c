#include "profile/typing.h"

#include "base/sort.h"
#include "binary/arch/arch.h"
#include "datatype/flow/string_calls.h"
#include "datatype/model/program_index.h"
#include "profile/dwarf_work.h"
#include "session/cures.h"

#define LEAST_PERCENT_WORTH_TELLING 1.0

enum {
	MOST_KEPT_CODE = 512 << 10 /* in bytes; each takes about 20 to keep */
};

static void load_types(void *data, size_t item, unsigned worker)
{
	struct image **image = (struct image **)data + item;

	if (!*image)
		return;
	if (program_can_be_indexed(image_with_dwarf(*image)))
		*image = image_with_dwarf(*image);
	else if (!program_can_be_indexed(*image))
		*image = NULL;
}

/* These do not depend on the selection, so neither does any access. */
static void list_skidded(struct typing *typing)
{
	const struct profile *profile = typing->profile;
	AUTO_FREE u64 *samples = profile_samples_by_location(profile);

	typing->object_count = profile->session->images.count;
	typing->skidded = NEW_ARRAY(address_count_vector, typing->object_count);
	for (u32 location = typing->first_skidded; location < profile_location_count(profile);
	     location++) {
		const struct site *site = &profile->sites[location];

		if (site->symbol)
			vector_push(
				&typing->skidded[site->location.object],
				{ site->symbol->start + site->symbol_offset, samples[location] });
	}
	for (size_t object = 0; object < typing->object_count; object++)
		vector_sort_by(&typing->skidded[object], address);
}

void typing_init(struct typing *typing, struct profile *profile, const struct type_options *options)
{
	AUTO_FREE bool *skids = NEW_ARRAY(bool, profile->by_event.count);
	AUTO_FREE bool *waits = NEW_ARRAY(bool, profile->by_event.count);

	*typing = (struct typing){ profile, *options,
				   NEW_ARRAY(const struct program_index *,
					     profile->session->images.count) };
	for (u32 event = 0; event < profile->by_event.count; event++) {
		skids[event] = typing_skids(typing, event);
		waits[event] =
			session_events(profile->session)->all.items[event].role == ROLE_OFF_CPU;
	}
	typing->first_of_waits = profile_split_locations(profile, waits);
	typing->first_skidded = profile_split_locations(profile, skids);
	list_skidded(typing);
	string_samples_init(&typing->strings, profile);
}

/* The index may be of another image of the kernel, which has other addresses. */
static u64 distance_to_index(const struct typing *typing, u32 object)
{
	return image_distance(session_image(typing->profile->session, object),
			      typing->indexes[object]->image);
}

void typing_index_binaries(struct typing *typing, const u64 *samples)
{
	const struct profile *profile = typing->profile;
	const struct session *session = profile->session;
	AUTO_FREE struct image **images = NEW_ARRAY(struct image *, session->images.count);

	progress_begin(session->progress, "reading types", 0);
	for (u32 location = 0; location < profile_location_count(profile); location++) {
		const struct string_sample *string = string_sample_at(&typing->strings, location);
		const struct site *sites[] = {
			&profile->sites[location],
			&profile->sites[string ? string->key.caller : location]
		};

		array_each (site, sites) {
			if (samples[location] && (*site)->symbol)
				images[(*site)->location.object] =
					session_image(session, (*site)->location.object);
		}
	}
	pool_run(session->pool, session->images.count, load_types, images);
	for (u32 object = 0; object < session->images.count; object++) {
		if (!images[object] || typing->indexes[object])
			continue;
		typing->indexes[object] = loaded_binaries_index(session->options.binaries,
								images[object], session->pool);
		vector_each (sampled, &typing->skidded[object])
			sampled->address += distance_to_index(typing, object);
	}
}

void typing_deinit(struct typing *typing)
{
	for (size_t object = 0; object < typing->object_count; object++)
		vector_deinit(&typing->skidded[object]);
	vector_each (access, &typing->accesses)
		free((char *)access->naming.name);
	vector_each (function, &typing->kept) {
		function_accesses_deinit(&function->accesses);
		function_outline_deinit(&function->outline);
	}
	dict_deinit(&typing->kept);
	string_samples_deinit(&typing->strings);
	free(typing->skidded);
	free(typing->indexes);
	vector_deinit(&typing->accesses);
	vector_deinit(&typing->access_of);
}

/* Completes the tracking with what the site tells. Its questions have addresses of the index. */
static void track(const struct typing *typing, const struct site *site, struct tracking tracking,
		  struct function_accesses *accesses)
{
	u32 object = site->location.object;

	*accesses = (struct function_accesses){ 0 };
	if (!typing->indexes[object])
		return;

	u64 distance = distance_to_index(typing, object);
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
	if (kept && kept->is_analysed)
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
	if (kept && kept->is_analysed)
		return &kept->outline;
	track(typing, site, (struct tracking){ .outline = storage }, &accesses);
	function_accesses_deinit(&accesses);
	return storage;
}

struct site typing_access_site(const struct typing *typing, u32 location)
{
	struct site site = typing->profile->sites[typing_toucher(typing, location)];

	site.location.offset +=
		typing_access(typing, location)->address - site.symbol->start - site.symbol_offset;
	return site_of(typing->profile->session, site.location, DETAIL_SYMBOL);
}

/* Where a request for precision means nothing, only the samples can show that it was met. */
static bool is_imprecise(const struct profile *profile, const struct attr *attr)
{
	const char *name = session_header(profile->session)->arch;
	const struct arch *arch = name ? arch_of_name(name) : NULL;
	u64 of_profiling_unit = SAMPLE_DATA_SRC | SAMPLE_WEIGHT;

	if (!arch || !arch->data || !arch->data->ignores_precision || attr->type == TYPE_SOFTWARE ||
	    attr->type == TYPE_TRACEPOINT)
		return attr_is_imprecise(attr);
	/* Samples that `perf inject` has made from a trace of Arm's SPE are exact. */
	if ((attr->sample_type & of_profiling_unit) == of_profiling_unit)
		return false;
	return !attr_precision(attr) || !profile->tally.has_exact_samples;
}

bool typing_skids(const struct typing *typing, u32 event)
{
	const struct events *events = session_events(typing->profile->session);
	const struct event *leader = &events->all.items[events->all.items[event].leader];
	bool is_read_by_leader = leader->attr.sample_type & SAMPLE_READ;

	return typing->options.corrects_skid &&
	       is_imprecise(typing->profile,
			    is_read_by_leader ? &leader->attr : &events->all.items[event].attr);
}

static bool is_skidded(const struct typing *typing, u32 location)
{
	const struct string_sample *string = string_sample_at(&typing->strings, location);

	return (string ? string->key.sampled : location) >= typing->first_skidded;
}

static struct access *access_to_fill(struct typing *typing, u32 location)
{
	return &typing->accesses.items[typing->access_of.items[location]];
}

static struct access with_own_name(struct access access)
{
	access.naming.name = access.naming.name ? string_copy(access.naming.name) : NULL;
	return access;
}

static u64 call_address_of(const struct site *caller)
{
	return caller->symbol->start + site_instruction_offset(caller);
}

static u64 address_of(const struct site *site)
{
	return site->symbol->start + site->symbol_offset;
}

/* Counts the locations at the start of the list that are in one function, inlined or not. */
static size_t count_in_function(const struct typing *typing, const u32 *locations, size_t count)
{
	const struct site *sites = typing->profile->sites, *first = &sites[locations[0]];
	size_t same = 1;

	while (same < count && sites[locations[same]].symbol->start == first->symbol->start &&
	       sites[locations[same]].location.object == first->location.object)
		same++;
	return same;
}

/* One call of typing_find_accesses(). */
struct typing_job {
	struct typing *typing;
	const bool *is_wanted;
	id_vector *by_caller;	     /* the wanted locations of string samples */
	struct access *from_callers; /* by string sample; they own their names */
};

static void type_string_sample(const struct typing_job *job, u32 location,
			       const struct site *caller, const struct function_accesses *accesses)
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
	job->from_callers[location - typing->strings.first] = with_own_name(access);
}

static void list_questions(const struct typing_job *job, const u32 *locations, size_t count,
			   question_vector *questions)
{
	const struct typing *typing = job->typing;
	const struct site *sites = typing->profile->sites;
	u64 distance = distance_to_index(typing, sites[locations[0]].location.object);

	vector_reserve(questions, count);
	for (const u32 *location = locations; location < locations + count; location++) {
		if (job->is_wanted[*location])
			vector_push(questions, { address_of(&sites[*location]) + distance,
						 is_skidded(typing, *location) });
		if (job->by_caller && job->by_caller[*location].count)
			vector_push(questions, { call_address_of(&sites[*location]) + distance });
	}
}

/* Like typing_analyse(), but unless the function is one to keep, only for these locations. */
static const struct function_accesses *analyse_for(const struct typing_job *job,
						   const u32 *locations, size_t count,
						   struct tracking_cache *cache,
						   struct function_accesses *storage)
{
	const struct site *site = &job->typing->profile->sites[locations[0]];
	struct kept_function *kept = kept_function_of(job->typing, site);
	question_vector questions = { 0 };

	*storage = (struct function_accesses){ 0 };
	if (kept) {
		if (!kept->is_analysed)
			track(job->typing, site,
			      (struct tracking){ .outline = &kept->outline, .cache = cache },
			      &kept->accesses);
		kept->is_analysed = true;
		return &kept->accesses;
	}
	if (job->typing->indexes[site->location.object])
		list_questions(job, locations, count, &questions);
	track(job->typing, site, (struct tracking){ .questions = &questions, .cache = cache },
	      storage);
	vector_deinit(&questions);
	return storage;
}

static void type_function(const struct typing_job *job, const u32 *locations, size_t count,
			  struct tracking_cache *cache)
{
	struct typing *typing = job->typing;
	struct function_accesses storage;
	const struct function_accesses *accesses =
		analyse_for(job, locations, count, cache, &storage);

	for (const u32 *location = locations; location < locations + count; location++) {
		const struct site *site = &typing->profile->sites[*location];

		if (job->is_wanted[*location])
			*access_to_fill(typing, *location) = with_own_name(function_accesses_at(
				accesses, address_of(site), is_skidded(typing, *location)));
		for (size_t i = 0; job->by_caller && i < job->by_caller[*location].count; i++)
			type_string_sample(job, job->by_caller[*location].items[i], site, accesses);
	}
	function_accesses_deinit(&storage);
}

static void type_locations(void *data, const u32 *locations, size_t count)
{
	const struct typing_job *job = data;
	struct tracking_cache cache = { 0 };

	for (size_t at = 0, same; at < count; at += same) {
		same = count_in_function(job->typing, locations + at, count - at);
		type_function(job, locations + at, same, &cache);
	}
	tracking_cache_deinit(&cache);
}

/* What a string function's caller knows replaces what the function itself does. */
static void adopt_from_callers(const struct typing_job *job)
{
	struct typing *typing = job->typing;

	for (size_t i = 0; i < typing->strings.all.count; i++) {
		struct access *own = access_to_fill(typing, typing->strings.first + i);

		if (job->from_callers[i].type) {
			free((char *)own->naming.name);
			*own = job->from_callers[i];
		}
		vector_deinit(&job->by_caller[typing->strings.all.items[i].key.caller]);
	}
}

static void type_wanted(struct typing *typing, const bool *is_wanted)
{
	const struct string_samples *strings = &typing->strings;
	u32 count = profile_location_count(typing->profile);
	AUTO_FREE bool *is_chosen = memcpy(NEW_ARRAY(bool, count), is_wanted, count);
	AUTO_FREE id_vector *by_caller = strings->all.count ? NEW_ARRAY(id_vector, count) : NULL;
	AUTO_FREE struct access *from_callers = NEW_ARRAY(struct access, strings->all.count);
	struct typing_job job = { typing, is_wanted, by_caller, from_callers };

	for (u32 i = 0; i < strings->all.count; i++) {
		u32 caller = strings->all.items[i].key.caller;

		is_chosen[caller] |= is_wanted[strings->first + i];
		if (is_wanted[strings->first + i])
			vector_push(&by_caller[caller], strings->first + i);
	}
	dwarf_work_run(typing->profile, is_chosen, type_locations, &job);
	adopt_from_callers(&job);
}

/* The instruction at which a thread waits is not what it waits for. */
static bool is_of_wait(const struct typing *typing, u32 location)
{
	const struct string_sample *string = string_sample_at(&typing->strings, location);
	u32 sampled = string ? string->key.sampled : location;

	return sampled >= typing->first_of_waits && sampled < typing->first_skidded;
}

static int compare_hottest_first(const void *left, const void *right, void *context)
{
	const struct kept_function *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->key.start, b->key.start);
}

/* Any other function is analysed again when it is asked for, with the same result. */
static void choose_kept_functions(struct typing *typing, const u64 *samples)
{
	DICT(struct kept_function) sampled = { 0 };
	u64 room = MOST_KEPT_CODE;

	for (u32 location = 0; location < profile_location_count(typing->profile); location++) {
		const struct site *site = &typing->profile->sites[location];

		if (!samples[location] || !site->symbol || !typing->indexes[site->location.object])
			continue;

		struct kept_function *function =
			dict_add(&sampled, { site->location.object, site->symbol->start });
		function->samples += samples[location];
		function->size = site->symbol->end - site->symbol->start;
	}
	vector_sort(&sampled, compare_hottest_first, NULL);
	vector_each (function, &sampled) {
		if (function->size > room)
			continue;
		room -= function->size;
		dict_intern(&typing->kept, function->key);
	}
	dict_deinit(&sampled);
}

void typing_find_accesses(struct typing *typing, const u64 *samples)
{
	const struct profile *profile = typing->profile;
	u32 count = profile_location_count(profile);
	AUTO_FREE bool *is_wanted = NEW_ARRAY(bool, count);
	u32 next = MAX(typing->accesses.count, 1);

	vector_extend(&typing->access_of, count - typing->access_of.count);
	for (u32 location = 0; location < count; location++) {
		is_wanted[location] = samples[location] && !typing->access_of.items[location];
		if (is_wanted[location])
			typing->access_of.items[location] = next++;
	}
	vector_extend(&typing->accesses, next - typing->accesses.count);
	for (u32 location = 0; location < count; location++) {
		bool is_call = profile_is_call(profile, location);

		if (is_wanted[location] && (is_call || is_of_wait(typing, location))) {
			access_to_fill(typing, location)->outcome =
				is_call ? ACCESS_IN_CALLEE : ACCESS_NO_MEMORY;
			is_wanted[location] = false;
		}
	}
	if (typing->options.revisits_code && !typing->kept.count)
		choose_kept_functions(typing, samples);
	type_wanted(typing, is_wanted);
}

const char *access_type_name(const struct access *access)
{
	static const char *const names[ACCESS_OUTCOMES] = {
		[ACCESS_NO_DEBUG_INFO] = "(no debug info)",
		[ACCESS_NO_MEMORY] = "(no memory access)",
		[ACCESS_STACK] = "(stack operation)",
		[ACCESS_CANARY] = "(stack canary)",
		[ACCESS_IN_CALLEE] = "(removed callee)",
	};

	return access->type		? access->type->name
	       : names[access->outcome] ? names[access->outcome]
					: "(unknown)";
}

void format_type_offset(u64 offset, bool in_hex, int width, struct text *text)
{
	text_format(text, in_hex ? "%#*" PRIx64 : "%*" PRIu64, width, offset);
}

void access_format(const struct access *access, bool hex_offsets, bool names_no_field,
		   struct text *text)
{
	text_add(text, access_type_name(access));
	if (!access->type)
		return;
	text_add(text, " +");
	format_type_offset(access->offset, hex_offsets, 0, text);

	size_t bare = text->count;
	text_add(text, " (");
	if (names_no_field && access->type->kind != DATA_STRUCT)
		text_add(text, "no field");
	access_format_member(access, text);
	text_char(text, ')');
	if (text->count == bare + strlen(" ()"))
		text->count = bare;
}

void access_format_origin(const struct access *access, struct text *text)
{
	if (access->naming.name) {
		text_add(text, " in ");
		access_format_variable(access, text);
	}
}

static const char *cure(const struct session *session, u32 object)
{
	struct image *image = session_image(session, object);
	const struct elf_file *file = image_code_file(image);
	enum object_kind kind = session_object(session, object)->kind;

	if (file && !arch_for_types(file))
		return "types are found only in x86-64 and arm64 code";
	if (kind == OBJECT_KERNEL && !file)
		return CURE_FOR_KERNEL_CODE ", or give its vmlinux with -k";
	if (kind == OBJECT_MODULE && (!file || file->header.e_type == ET_REL))
		return CURE_FOR_KERNEL_CODE;
	if (kind == OBJECT_KERNEL || kind == OBJECT_MODULE)
		return "install the kernel's debug package, or set DEBUGINFOD_URLS";
	return "build it with -g, or install its debug symbols";
}

void typing_add_notices(const struct typing *typing, const u64 *samples)
{
	const struct profile *profile = typing->profile;
	const struct session *session = profile->session;
	AUTO_FREE u64 *by_object = NEW_ARRAY(u64, session->images.count);
	u64 all = 0, undefined = 0;

	for (u32 location = 0; location < profile->tally.locations.count; location++) {
		const struct site *site = &profile->sites[location];

		all += samples[location];
		if (typing->options.ignores_kernel && site->location.mode != MODE_USER)
			continue;
		undefined += typing_access(typing, location)->outcome == ACCESS_NO_LAYOUT
				     ? samples[location]
				     : 0;
		/* PLT stubs have no debug info, however their binary is built. */
		if (site->symbol && !site->symbol->is_plt &&
		    typing_access(typing, location)->outcome == ACCESS_NO_DEBUG_INFO)
			by_object[site->location.object] += samples[location];
	}
	if (percent_of(undefined, all) >= LEAST_PERCENT_WORTH_TELLING)
		notices_add(
			session->notices,
			(struct notice){ NOTICE_NO_DEBUG_INFO,
					 .cure = "with clang, build with -fstandalone-debug",
					 .percent = percent_of(undefined, all) },
			"%.1f%% of the samples are in structs that the debug info only declares",
			percent_of(undefined, all));
	for (u32 object = 0; object < session->images.count; object++) {
		if (percent_of(by_object[object], all) >= LEAST_PERCENT_WORTH_TELLING &&
		    session_object(session, object)->kind != OBJECT_JIT &&
		    session_object(session, object)->kind != OBJECT_PLACEHOLDER)
			notices_add(
				session->notices,
				(struct notice){ NOTICE_NO_DEBUG_INFO,
						 .percent = percent_of(by_object[object], all) },
				"%.1f%% of the samples have no type, in %s: %s",
				percent_of(by_object[object], all),
				session_object(session, object)->long_name, cure(session, object));
	}
}
