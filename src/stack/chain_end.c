#include "stack/chain_end.h"

#include <fnmatch.h>

#include "base/number.h"
#include "stack/rules.h"

enum {
	DEFAULT_MAX_STACK = 127,
	LEAST_LIKELY_MAX_STACK = 16
};

static bool begins_stacks(const struct session *session, const struct site *site)
{
	/* A chain may well end at main(), or at musl's own names for a program's and a thread's
	 * start. */
	if (symbol_starts_threads(site->symbol) || symbol_starts_fibers(site->symbol) ||
	    (site->symbol &&
	     fnmatch("@(main|libc_start_main*|start)", site->symbol->raw_name, FNM_EXTMATCH) == 0))
		return true;
	if (site->symbol || !string_starts(site->object->name, "libc."))
		return false;

	/* A stripped C library has no name for the start of a fiber. */
	struct image *image = session_image(session, site->location.object);
	const struct elf_file *binary = image_binary(image);
	const struct arch *arch = binary ? arch_of_machine(binary->header.e_machine) : NULL;
	return arch && return_is_planted(image, site->location.offset, arch);
}

static struct outer_frame describe(struct stack_reader *reader, struct location location)
{
	size_t known = reader->outer_frames.count;
	struct outer_frame *frame = dict_add(&reader->outer_frames, location);

	if (reader->outer_frames.count > known) {
		struct site site = site_of(reader->session, location, DETAIL_SYMBOL);

		frame->has_symbol = site.symbol;
		frame->begins_stacks = site.object && begins_stacks(reader->session, &site);
	}
	return *frame;
}

static struct location locate(struct stack_reader *reader, const struct recorded_chain *chain,
			      size_t index, const struct locator *locator)
{
	const struct stack_frame *frame = &chain->frames[index];

	return range_cache_locate(&reader->ranges, locator->machine,
				  locator_space(locator, frame->mode), frame->mode, frame->address);
}

/* The object, unless there is none or it cannot hold code. */
static const struct object *code_object(const struct stack_reader *reader, struct location location)
{
	const struct object *object =
		location.object == NO_ID ? NULL : session_object(reader->session, location.object);

	return object && object->kind != OBJECT_ANONYMOUS ? object : NULL;
}

static bool is_round(size_t number)
{
	return number % 10 == 0 || !(number & (number - 1)) || !(number & (number + 1));
}

/*
 * Unless an event sets a limit of its own, the recording does not say what the kernel's was. It can
 * only be the length of the longest chain. For any length but the default, the chain must also end
 * in a function that is known to have a caller.
 */
static bool may_be_kernel_limit(struct stack_reader *reader, size_t length, struct location last)
{
	if (length < reader->health.longest_chain)
		return false;
	if (length == DEFAULT_MAX_STACK)
		return true;
	return length >= LEAST_LIKELY_MAX_STACK &&
	       (length > DEFAULT_MAX_STACK || is_round(length)) && last.mode == MODE_USER &&
	       describe(reader, last).has_symbol;
}

/*
 * Without frame pointers the kernel finds no caller at all, or runs on into words that are no code.
 * That is harmless only beyond the function that a thread or fiber begins with. Returns the object
 * that is to blame, or NO_ID.
 */
static u32 blame_for_junk(struct stack_reader *reader, const struct recorded_chain *chain,
			  struct location location, const struct locator *locator)
{
	const struct object *object = code_object(reader, location);
	size_t last = chain->count - 1;

	/* No thread begins in code that was compiled at run time. */
	if (object && !object_is_jit(object) && last > chain->first_user)
		return NO_ID;
	while (!object && last > chain->first_user) {
		location = locate(reader, chain, --last, locator);
		object = code_object(reader, location);
	}
	if (!object || (object->kind != OBJECT_FILE && !object_is_jit(object)))
		return NO_ID;

	bool is_junk = last == chain->first_user || object_is_jit(object) ||
		       !describe(reader, location).begins_stacks;
	return is_junk ? location.object : NO_ID;
}

void chain_judge_frame_pointers(struct stack_reader *reader, const struct recorded_chain *chain,
				const struct attr *attr, const struct locator *locator)
{
	bool has_user_frames = chain->first_user < chain->count;
	size_t limit = attr->max_stack ?: DEFAULT_MAX_STACK;

	if (!attr->max_stack && chain->length > reader->health.longest_chain)
		stack_health_set_longest_chain(&reader->health, chain->length);
	if (!has_user_frames && chain->length < limit)
		return;

	struct location last = locate(reader, chain, chain->count - 1, locator);
	bool is_at_limit = code_object(reader, last) &&
			   (attr->max_stack ? chain->length >= attr->max_stack
					    : may_be_kernel_limit(reader, chain->length, last));
	bool is_cut = is_at_limit && !describe(reader, last).begins_stacks;
	u32 blamed = has_user_frames ? blame_for_junk(reader, chain, last, locator) : NO_ID;

	if (is_cut)
		stack_health_add(&reader->health, last.object,
				 attr->max_stack ? STACK_CUT_BY_EVENT : STACK_CUT_BY_KERNEL, 1);
	if (blamed != NO_ID && !is_cut)
		stack_health_add(&reader->health, blamed, STACK_JUNK, 1);
	else if (blamed != NO_ID && !attr->max_stack)
		dict_add(&reader->health.if_not_cut, { blamed, STACK_JUNK })->samples++;
}

/* How many calls the CPU can remember, by the smallest of its PMUs; SIZE_MAX if none says. */
static size_t call_record_size(const struct header *header)
{
	u64 smallest = SIZE_MAX, size;

	vector_each (pmu, &header->capabilities) {
		vector_each (capability, &pmu->capabilities) {
			if (string_equals(capability->name, "branches") &&
			    parse_unsigned(capability->value, UINT32_MAX, &size) && size)
				smallest = MIN(smallest, size);
		}
	}
	return smallest;
}

void chain_judge_recorded_calls(struct stack_reader *reader, const struct recorded_chain *chain,
				const struct locator *locator)
{
	if (!reader->call_record_size)
		reader->call_record_size = call_record_size(session_header(reader->session));
	if (chain->count - chain->first_user - 1 < reader->call_record_size)
		return;

	struct location last = locate(reader, chain, chain->count - 1, locator);
	if (code_object(reader, last) && !describe(reader, last).begins_stacks)
		stack_health_add(&reader->health, last.object, STACK_CUT_BY_CPU, 1);
}
