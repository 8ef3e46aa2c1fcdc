#include "cli/commands/record/record.h"

#include <stdio.h>

#include "cli/options/capture_options.h"
#include "cli/options/help.h"
#include "version.h"

static volatile sig_atomic_t interrupted, switch_requests;

static void note_interruption(int signal_number)
{
	interrupted = true;
}

static void note_switch_request(int signal_number)
{
	switch_requests++;
}

/* Unlike SIG_IGN, this interrupts a wait and is not passed on to the command. */
static void wake_up(int signal_number)
{
}

static bool is_ignored(int signal_number)
{
	struct sigaction present;

	return sigaction(signal_number, NULL, &present) == 0 && present.sa_handler == SIG_IGN;
}

static void catch_signals(void)
{
	const struct sigaction stop = { .sa_handler = note_interruption,
					.sa_flags = SA_RESETHAND | SA_RESTART };
	const struct sigaction wake = { .sa_handler = wake_up, .sa_flags = SA_RESTART };
	const struct sigaction request = { .sa_handler = note_switch_request,
					   .sa_flags = SA_RESTART };

	sigaction(SIGUSR2, &request, NULL);
	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
	if (!is_ignored(SIGHUP)) /* as under nohup */
		sigaction(SIGHUP, &stop, NULL);
	sigaction(SIGCHLD, &wake, NULL);
	/* A file's size limit is then an error, like a full disk. */
	sigaction(SIGXFSZ, &wake, NULL);
}

/* The caller frees the text. */
static char *describe_file(const struct recorded_file *file)
{
	return string_format("wrote %" PRIu64 " samples to %s (%.1f MB)", file->samples, file->path,
			     (double)file->size / (1 << 20));
}

/* Notices wait for the end, which may be days away. */
static void announce(const struct recorded_file *file)
{
	AUTO_FREE char *text = describe_file(file);

	fprintf(stderr, "perch: %s\n", string_make_printable(text));
}

static void print_summary(const struct record_options *options,
			  const struct recorder_result *result, struct notices *notices)
{
	const char *cure = options->recorder.capture.with_off_cpu
				   ? "record again with -z, a larger -m or smaller stacks"
				   : "record again with a lower -F or a larger -m";
	AUTO_FREE char *last = describe_file(&result->last);

	if (switch_requests && !options->recorder.switching.is_on)
		notices_add(
			notices,
			(struct notice){ NOTICE_IGNORED,
					 .cure = "with --switch-output it begins another file" },
			"SIGUSR2 was ignored");
	if (result->lost)
		notices_add(notices, (struct notice){ NOTICE_LOST, .cure = cure },
			    "%" PRIu64 " samples (%.1f%%) were lost", result->lost,
			    percent_of(result->lost, result->lost + result->samples));
	notices_add(notices, (struct notice){ NOTICE_INFO }, "%s", last);
}

static bool names_something(const struct target *target)
{
	return target->all_cpus || target->user || target->cpus.ranges.count ||
	       target->pids.ranges.count || target->tids.ranges.count;
}

/* NULL if binaries are not to be copied. */
static const char *choose_cache(const struct invocation *invocation,
				const struct record_options *options, struct arena *arena)
{
	const char *cache = command_find_cache(invocation, options->recorder.cache, arena);

	/* perf takes /dev/null to mean no cache. */
	if (options->skips_cache || !cache || !*cache || string_equals(cache, "/dev/null"))
		return NULL;
	return cache;
}

static struct error *parse(struct invocation *invocation, const struct record_variant *variant,
			   struct record_options *options, bool *done)
{
	const struct option_table tables[] = {
		variant ? variant->own_options : (struct option_table){ 0 },
		{ variant ? variant->letters : NULL, options },
		{ capture_option_rows, &options->recorder.capture },
		{ record_option_rows, options },
		{ 0 },
	};
	const struct option_set all = { tables, record_unsupported_options,
					.stops_at_operand = true };
	const struct option_set plain = { tables + 2, all.unsupported, .stops_at_operand = true };

	TRY(command_parse(invocation, variant ? &all : &plain, done));
	if (!variant || *done)
		return NULL;
	if (invocation->words[0] && invocation->words[0][0] == '-')
		TRY(command_parse_more(invocation, &plain, done));
	return *done ? NULL : variant->settle(tables->target, invocation, options, done);
}

static struct error *parse_and_record(struct invocation *invocation,
				      const struct record_variant *variant,
				      struct record_options *options, struct header *header)
{
	struct recorder_options *recorder = &options->recorder;
	struct recorder_result result;
	bool done = false;

	for (char **word = invocation->argv; *word; word++)
		vector_push(&header->command_line, *word);
	TRY(parse(invocation, variant, options, &done));
	if (done)
		return NULL;
	if (!invocation->words[0] && !names_something(&recorder->capture.target))
		return error_create("name a command to run, as in 'perch record -g -- make', or "
				    "what to sample with -a, -C, -p, -t or -u");

	TRY(record_options_settle(options));
	invocation->quiet = options->quiet;
	recorder->announce = options->quiet ? NULL : announce;
	recorder->command = invocation->words;
	recorder->cache = choose_cache(invocation, options, &header->arena);
	catch_signals();
	TRY(recorder_run(recorder, header, &result, &invocation->notices));
	print_summary(options, &result, &invocation->notices);
	invocation->status = result.command_status;
	return NULL;
}

struct error *record_run(struct invocation *invocation, const struct record_variant *variant)
{
	struct record_options options = {
		.recorder = { .path = "perf.data",
			      .asks_jvms = true,
			      .capture = capture_options_defaults(),
			      .interrupted = &interrupted,
			      .switch_requests = &switch_requests },
	};
	struct header header = { .version = "perch " PERCH_VERSION };
	struct error *error = parse_and_record(invocation, variant, &options, &header);

	capture_options_deinit(&options.recorder.capture);
	vector_deinit(&options.recorder.toggles);
	header_deinit(&header);
	return error;
}

static struct error *run(struct invocation *invocation)
{
	return record_run(invocation, NULL);
}

static void print_events(struct text *text)
{
	help_print_list("Events", capture_list_events, text);
	text_add(text, "  Also as in: LLC-load-misses  r1a8  cpu/event=0x3c,umask=1/  'sched:*'\n"
		       "  cycles:up  '{cycles,instructions}:S'\n");
}

const struct command record_command = { "record", "[--] [COMMAND [ARGUMENT...]]",
					"record the profile of a command, a process or the machine",
					run, print_events };
