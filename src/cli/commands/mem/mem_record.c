/* `perch mem record` and `perch c2c record`, which choose events and leave the rest to record. */
#include "capture/memory_events.h"
#include "cli/commands/mem/mem.h"
#include "cli/commands/record/record.h"

#define OPERANDS "[--] [COMMAND [ARGUMENT...]]"

enum {
	HIGHEST_LATENCY = UINT16_MAX
};

struct memory_options {
	struct memory_request request;
	struct arena arena;
};

static struct error *parse_least_latency(void *target, const struct option_value *value)
{
	struct memory_request *request = target;

	TRY(option_needs_text(value));
	if (!parse_unsigned(value->text, HIGHEST_LATENCY, &request->least_latency))
		return error_create("'%s' is not a number of cycles up to %d", value->text,
				    HIGHEST_LATENCY);
	request->has_least_latency = true;
	return NULL;
}

#define AT(member) offsetof(struct memory_options, member)
#define LEAST_LATENCY_ROW(letter)                                                                  \
	{                                                                                          \
		letter, "ldlat", VALUE("CYCLES", parse_least_latency, AT(request)),                \
			"sample only loads that take this long (30 on Intel)"                      \
	}

static const struct option mem_rows[] = {
	{ 't', "type", VALUE("KINDS", option_memory_operations, AT(request.operations)),
	  "sample loads, stores or both (load,store)", .choices = "load store load,store" },
	LEAST_LATENCY_ROW(0),
	{ 'f', "force", SWITCH(option_accepted, 0) },
	{ 0 },
};

static const struct option c2c_rows[] = { LEAST_LATENCY_ROW('l'), { 0 } };

#define IN_CAPTURE(member) offsetof(struct record_options, recorder.capture.member)

static const struct option mem_letters[] = {
	{ 'p', NULL, FLAG(IN_CAPTURE(with_physical_addresses)), "the same as --phys-data" },
	{ 'U', NULL, FLAG(IN_CAPTURE(only_user)), "the same as --all-user" },
	{ 'K', NULL, FLAG(IN_CAPTURE(only_kernel)), "the same as --all-kernel" },
	{ 0 },
};

static const struct option c2c_letters[] = {
	{ 'u', NULL, FLAG(IN_CAPTURE(only_user)), "the same as --all-user" },
	{ 'k', NULL, FLAG(IN_CAPTURE(only_kernel)), "the same as --all-kernel" },
	{ 0 },
};

static bool asks_for_list(const struct capture_options *capture)
{
	vector_each (list, &capture->event_lists) {
		if (string_equals(*list, "list"))
			return true;
	}
	return false;
}

static struct error *settle(void *own, struct invocation *invocation,
			    struct record_options *options, bool *done)
{
	struct capture_options *capture = &options->recorder.capture;
	struct memory_options *memory = own;
	const char *first = invocation->words[0];

	*done = asks_for_list(capture);
	if (*done) {
		memory_events_list(capture, &invocation->output.text);
		return NULL;
	}
	if (capture->with_physical_addresses && first && *first &&
	    !first[strspn(first, "0123456789,")])
		return error_create("as in perf, -p means --phys-data here; give --pid %s", first);
	return memory_events_choose(capture, &memory->request, &memory->arena,
				    &invocation->notices);
}

static struct error *record_memory(struct invocation *invocation, const struct option *rows,
				   const struct option *letters, bool for_sharing)
{
	struct memory_options memory = { .request.for_sharing = for_sharing };
	struct error *error = record_run(
		invocation, &(struct record_variant){ { rows, &memory }, letters, settle });

	arena_deinit(&memory.arena);
	return error;
}

static struct error *run_for_mem(struct invocation *invocation)
{
	return record_memory(invocation, mem_rows, mem_letters, false);
}

static struct error *run_for_c2c(struct invocation *invocation)
{
	return record_memory(invocation, c2c_rows, c2c_letters, true);
}

static void print_events(struct text *text)
{
	text_add(text, "\nEvents:\n"
		       "  The default is the machine's memory events, or else cpu-clock with the\n"
		       "  user registers. -e takes ldlat-loads, ldlat-stores, mem-ldst and the\n"
		       "  events of `perch record`, and `-e list` shows what this machine has.\n");
}

const struct command mem_record_command = { "mem record", OPERANDS,
					    "record accesses to memory, with their addresses",
					    run_for_mem, print_events };
const struct command c2c_record_command = {
	"c2c record", OPERANDS, "record accesses to memory, with their addresses and CPUs",
	run_for_c2c, print_events
};
