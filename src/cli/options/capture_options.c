#include "cli/options/capture_options.h"

#include <strings.h>
#include <unistd.h>

#include "capture/event_terms.h"

enum {
	USUAL_FREQUENCY = 4000,
	USUAL_STACK_SIZE = 8192,
	LARGEST_RING_SIZE = 1 << 30
};

struct unit {
	char letter;
	u64 size;
};

/* A number above 0 that ends in one of the units, the last of which has no letter. */
static bool parse_scaled(const char *text, const struct unit *unit, u64 most, u64 *value)
{
	AUTO_FREE char *digits = string_copy(text);
	char *suffix = digits + strspn(digits, "0123456789");

	while (unit->letter && strcasecmp(suffix, (char[]){ unit->letter, 0 }) != 0)
		unit++;
	if (unit->letter)
		*suffix = '\0';
	if (!parse_unsigned(digits, most / unit->size, value))
		return false;
	*value *= unit->size;
	return *value;
}

static struct error *parse_frequency(void *target, const struct option_value *value)
{
	static const struct unit units[] = { { 'k', 1000 }, { 0, 1 } };
	struct capture_options *options = target;

	TRY(option_needs_text(value));
	options->frequency_is_chosen = true;
	if (string_equals(value->text, "max"))
		options->frequency = UINT64_MAX;
	else if (!parse_scaled(value->text, units, INT32_MAX, &options->frequency))
		return error_create("'%s' is neither a number of samples a second nor 'max'",
				    value->text);
	return NULL;
}

static struct error *parse_period(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	if (!parse_scaled(value->text, &(struct unit){ 0, 1 }, INT64_MAX, target))
		return error_create("'%s' is not a number of events above 0", value->text);
	return NULL;
}

static struct error *parse_ring_size(void *target, const struct option_value *value)
{
	const u64 page = sysconf(_SC_PAGESIZE);
	const struct unit units[] = {
		{ 'b', 1 }, { 'k', 1 << 10 }, { 'm', 1 << 20 }, { 'g', 1 << 30 }, { 0, page }
	};
	u64 *size = target, wanted;

	TRY(option_needs_text(value));
	if (!parse_scaled(value->text, units, LARGEST_RING_SIZE, &wanted))
		return error_create(
			"'%s' is neither a number of pages nor a size such as 4M, up to 1G",
			value->text);
	for (*size = page; *size < wanted;)
		*size *= 2;
	return NULL;
}

static struct error *parse_stacks_switch(void *target, const struct option_value *value)
{
	struct capture_options *options = target;

	if (value->negated || !options->stacks)
		options->stacks = value->negated ? STACKS_NONE : STACKS_BY_FRAME_POINTER;
	options->stacks_are_chosen = true;
	return NULL;
}

static struct error *parse_stack_method(void *target, const struct option_value *value)
{
	struct capture_options *options = target;
	AUTO_FREE char *method = string_copy(value->text ? value->text : "no");
	char *size_text = method;
	int choice = option_choose(strsep(&size_text, ","), stack_method_names);
	u64 size = USUAL_STACK_SIZE;

	if (choice < 0 || (size_text && choice != STACKS_BY_DWARF))
		return error_create("'%s' is none of fp, dwarf, dwarf,SIZE and lbr", value->text);
	if (size_text &&
	    !parse_scaled(size_text, &(struct unit){ 0, 1 }, LARGEST_STACK_COPY, &size))
		return error_create("the size of a stack is from 1 to %d bytes",
				    LARGEST_STACK_COPY);
	options->stacks = choice;
	options->stacks_are_chosen = true;
	options->stack_size = round_up(size, sizeof(u64));
	return NULL;
}

static struct error *add_filter(struct capture_options *options, const char *text)
{
	if (!options->event_lists.count)
		return error_create("it must follow the -e whose tracepoints it applies to");
	vector_push(&options->filters, { options->event_lists.count, text });
	return NULL;
}

struct error *option_event_filter(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	return add_filter(target, value->text);
}

static struct error *parse_exclusion(void *target, const struct option_value *value)
{
	struct capture_options *options = target;

	if (!value->negated)
		return add_filter(options, NULL);
	for (size_t i = options->filters.count; i--;) {
		const struct event_qualifier *filter = &options->filters.items[i];

		if (!filter->text && filter->lists == options->event_lists.count)
			vector_remove(&options->filters, i);
	}
	return NULL;
}

/* The kernel follows a cgroup only on whole CPUs. */
struct error *option_cgroups(void *target, const struct option_value *value)
{
	struct capture_options *options = target;

	TRY(option_needs_text(value));
	vector_push(&options->cgroups, { options->event_lists.count, value->text });
	options->target.all_cpus = true;
	return NULL;
}

void capture_list_events(struct text *words)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		text_format(words, "%s ", event->name);
}

#define AT(member) offsetof(struct capture_options, member)

const struct option capture_option_rows[] = {
	{ 'a', "all-cpus", FLAG(AT(target.all_cpus)), "sample all that runs on the machine" },
	{ 'C', "cpu", VALUE("CPUS", option_numbers, AT(target.cpus)), "sample on these CPUs only" },
	{ 'p', "pid", VALUE("PIDS", option_numbers, AT(target.pids)), "sample these processes" },
	{ 't', "tid", VALUE("TIDS", option_numbers, AT(target.tids)), "sample these threads" },
	{ 'u', "uid", VALUE("USER", option_string, AT(target.user)),
	  "sample this user's processes" },
	{ 'G', "cgroup", VALUE("NAMES", option_cgroups, 0),
	  "sample only this cgroup, or one cgroup for each event", .yields = true },
	{ 'e', "event", VALUE("EVENTS", option_strings, AT(event_lists)),
	  "what to sample (cycles:P, or else cpu-clock)", .list_items = capture_list_events },
	{ 0, "filter", VALUE("CONDITION", option_event_filter, 0),
	  "for the tracepoints of the last -e, as in 'count > 4096'", .yields = true },
	{ 0, "exclude-perf", SWITCH(parse_exclusion, 0),
	  "leave perch itself out of those tracepoints", .yields = true },
	{ 0, "all-user", FLAG(AT(only_user)), "sample every event in user space only",
	  .yields = true },
	{ 0, "all-kernel", FLAG(AT(only_kernel)), "sample every event in the kernel only",
	  .yields = true },
	{ 0, "all-cgroups", FLAG(AT(with_cgroups)), "record the cgroup of each sample",
	  .yields = true },
	{ 'F', "freq", VALUE("HZ", parse_frequency, 0),
	  "samples a second, as in 999, 10k or max (4000)" },
	{ 'c', "count", VALUE("N", parse_period, AT(period)),
	  "take a sample every N events instead" },
	{ 'm', "mmap-pages", VALUE("SIZE", parse_ring_size, AT(ring_size)),
	  "each CPU's buffer, in pages or as in 4M (512K)" },
	{ 'g', NULL, SWITCH(parse_stacks_switch, 0), "sample call stacks, by frame pointers" },
	{ 0, "call-graph", VALUE("METHOD", parse_stack_method, 0),
	  "sample call stacks by fp, dwarf[,BYTES] or lbr", .choices = "fp dwarf lbr" },
	{ 0 },
};

struct capture_options capture_options_defaults(void)
{
	return (struct capture_options){ .frequency = USUAL_FREQUENCY,
					 .stack_size = USUAL_STACK_SIZE };
}

void capture_options_deinit(struct capture_options *options)
{
	vector_deinit(&options->event_lists);
	vector_deinit(&options->filters);
	vector_deinit(&options->cgroups);
	number_set_deinit(&options->target.cpus);
	number_set_deinit(&options->target.pids);
	number_set_deinit(&options->target.tids);
}
