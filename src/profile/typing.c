#include "profile/typing.h"

#include "base/sort.h"
#include "binary/arch/arch.h"
#include "datatype/model/program_index.h"
#include "session/cures.h"

#define LEAST_PERCENT_WORTH_TELLING 1.0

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

/* Whether nothing but imprecise samples refers to any location, so that those need no copies. */
static bool has_only_skidded(const struct profile *profile, const bool *skids, const bool *waits)
{
	for (u32 event = 0; event < profile->by_event.count; event++) {
		if (profile->by_event.items[event].count && (!skids[event] || waits[event]))
			return false;
	}
	vector_each (part, &profile->tally.parts) {
		if (interner_count(&part->stacks) || part->branches.count)
			return false;
	}
	return !profile->tally.lines;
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
	if (!has_only_skidded(profile, skids, waits)) {
		typing->first_of_waits = profile_split_locations(profile, waits);
		typing->first_skidded = profile_split_locations(profile, skids);
	}
	list_skidded(typing);
	string_samples_init(&typing->strings, profile);
}

u64 typing_distance_to_index(const struct typing *typing, u32 object)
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
			sampled->address += typing_distance_to_index(typing, object);
	}
}

void typing_deinit(struct typing *typing)
{
	for (size_t object = 0; object < typing->object_count; object++)
		vector_deinit(&typing->skidded[object]);
	vector_each (arena, &typing->arenas)
		arena_deinit(arena);
	vector_each (function, &typing->kept) {
		function_accesses_deinit(&function->accesses);
		function_outline_deinit(&function->outline);
	}
	dict_deinit(&typing->kept);
	string_samples_deinit(&typing->strings);
	free(typing->skidded);
	free(typing->indexes);
	vector_deinit(&typing->accesses);
	vector_deinit(&typing->arenas);
}

struct site typing_access_site(const struct typing *typing, u32 location)
{
	struct site site = typing->profile->sites[typing_toucher(typing, location)];

	site.location.offset +=
		typing_access_address(typing, location) - site.symbol->start - site.symbol_offset;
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
