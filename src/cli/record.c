#include "base/number.h"
#include "capture/event_list.h"
#include "capture/recorder.h"
#include "cli/command.h"

enum {
	USUAL_FREQUENCY = 4000
};

struct record_options {
	struct recorder_options recorder;
	struct header header;
	bool quiet;
};

static volatile sig_atomic_t interrupted;

static void note_interruption(int signal_number)
{
	interrupted = true;
}

static struct error *parse_events(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	return event_list_parse(target, value->text);
}

static struct error *parse_frequency(void *target, const struct option_value *value)
{
	u64 *frequency = target;

	TRY(option_needs_text(value));
	if (string_equals(value->text, "max"))
		*frequency = UINT64_MAX;
	else if (!parse_unsigned(value->text, INT32_MAX, frequency) || !*frequency)
		return error_create("'%s' is neither a number of samples a second nor 'max'",
				    value->text);
	return NULL;
}

static struct error *parse_stack_method(void *target, const struct option_value *value)
{
	if (value->text && !string_equals(value->text, "fp"))
		return error_create(
			"'%s' is not supported; stacks are recorded by frame pointers, 'fp'",
			value->text);
	return option_flag(target, value);
}

#define AT(member) offsetof(struct record_options, member)

static const struct option rows[] = {
	{ 'e', "event", VALUE("EVENTS", parse_events, AT(header)),
	  "what to sample, each perhaps with :u, :k or :p (cycles, or else cpu-clock)" },
	{ 'F', "freq", VALUE("HZ", parse_frequency, AT(recorder.sampling.frequency)),
	  "samples a second, or max (4000)" },
	{ 'g', NULL, FLAG(AT(recorder.sampling.with_stacks)),
	  "record call stacks, by frame pointers" },
	{ 0, "call-graph", VALUE("fp", parse_stack_method, AT(recorder.sampling.with_stacks)),
	  "the same" },
	{ 'o', "output", VALUE("FILE", option_string, AT(recorder.path)),
	  "the file to write (perf.data)" },
	{ 'q', "quiet", FLAG(AT(quiet)), "print no summary and no notices" },
	{ 0 },
};

static const char unsupported[] =
	"a/all-cpus b/branch-any B/no-buildid c/count C/cpu d/data D/delay G/cgroup i/no-inherit "
	"I/intr-regs j/branch-filter k/clockid m/mmap-pages n/no-samples N/no-buildid-cache p/pid "
	"P/period r/realtime R/raw-samples s/stat S/snapshot t/tid T/timestamp u/uid v/verbose "
	"W/weight z/compression-level all-cgroups all-kernel all-user filter namespaces off-cpu "
	"overwrite per-thread phys-data sample-cpu switch-events switch-output threads user-regs";

static void print_summary(const struct record_options *options,
			  const struct recorder_result *result, struct notices *notices)
{
	if (result->lost)
		notices_add(notices,
			    "%" PRIu64 " samples (%.1f%%) were lost; record again with a lower -F",
			    result->lost, percent_of(result->lost, result->lost + result->samples));
	notices_add(notices, "wrote %" PRIu64 " samples to %s (%.1f MB)", result->samples,
		    options->recorder.path, (double)result->size / (1 << 20));
}

static struct error *parse_and_record(struct invocation *invocation, struct record_options *options)
{
	const struct option_table tables[] = { { rows, options }, { 0 } };
	const struct sigaction stop = { .sa_handler = note_interruption, .sa_flags = SA_RESETHAND };
	struct recorder_result result;
	bool done = false;

	for (char **word = invocation->argv; *word; word++)
		vector_push(&options->header.command_line, *word);
	TRY(command_parse(invocation,
			  &(struct option_set){ tables, unsupported, .stops_at_operand = true },
			  &done));
	if (done)
		return NULL;
	if (!invocation->words[0])
		return error_create("name a command to run, as in: perch record -g -- make");
	if (!options->recorder.path || string_equals(options->recorder.path, "-"))
		return error_create("--output: recording to a pipe is not supported; name a file");
	if (!options->header.events.all.count)
		TRY(event_list_parse(&options->header, "cycles"));

	invocation->quiet = options->quiet;
	options->recorder.command = invocation->words;
	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
	sigaction(SIGHUP, &stop, NULL);
	TRY(recorder_run(&options->recorder, &options->header, &result, &invocation->notices));
	print_summary(options, &result, &invocation->notices);
	invocation->status = result.command_status;
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct record_options options = {
		.recorder = { .path = "perf.data",
			      .sampling.frequency = USUAL_FREQUENCY,
			      .interrupted = &interrupted },
		.header.version = "perch " PERCH_VERSION,
	};
	struct error *error = parse_and_record(invocation, &options);

	header_deinit(&options.header);
	return error;
}

static void print_events(struct text *text)
{
	AUTO_TEXT struct text names = { 0 };

	for (const struct generic_event *event = generic_events; event->name; event++)
		text_format(&names, "%s ", event->name);
	text_add(text, "\nEvents:\n");
	help_wrap(text, text_string(&names), 2);
}

const struct command record_command = { "record", "[--] COMMAND [ARGUMENT...]",
					"run a command and record its profile", run, print_events };
