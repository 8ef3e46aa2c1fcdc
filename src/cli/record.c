#include "base/number.h"
#include "capture/recorder.h"
#include "cli/capture_options.h"
#include "cli/command.h"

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

#define AT(member) offsetof(struct record_options, member)

static const struct option rows[] = {
	{ 'o', "output", VALUE("FILE", option_string, AT(recorder.path)),
	  "the file to write (perf.data)" },
	{ 'q', "quiet", FLAG(AT(quiet)), "print no summary and no notices" },
	{ 0 },
};

static const char unsupported[] =
	"b/branch-any B/no-buildid d/data D/delay G/cgroup i/no-inherit "
	"I/intr-regs j/branch-filter k/clockid n/no-samples N/no-buildid-cache "
	"P/period r/realtime R/raw-samples s/stat S/snapshot T/timestamp v/verbose "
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

static bool names_something(const struct target *target)
{
	return target->all_cpus || target->user || target->cpus.ranges.count ||
	       target->pids.ranges.count || target->tids.ranges.count;
}

static struct error *parse_and_record(struct invocation *invocation, struct record_options *options)
{
	const struct option_table tables[] = { { capture_option_rows, &options->recorder.capture },
					       { rows, options },
					       { 0 } };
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
	if (!invocation->words[0] && !names_something(&options->recorder.capture.target))
		return error_create("name a command to run, as in: perch record -g -- make; or "
				    "what to sample, with -a, -C, -p, -t or -u");
	if (!options->recorder.path || string_equals(options->recorder.path, "-"))
		return error_create("--output: recording to a pipe is not supported; name a file");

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
			      .capture = capture_options_defaults(),
			      .interrupted = &interrupted },
		.header.version = "perch " PERCH_VERSION,
	};
	struct error *error = parse_and_record(invocation, &options);

	capture_options_deinit(&options.recorder.capture);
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
