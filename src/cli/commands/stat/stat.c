#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>

#include "base/file.h"
#include "cli/commands/stat/stat_options.h"
#include "cli/terminal/command.h"
#include "cli/terminal/output_file.h"
#include "counting/waiting.h"

#define CLEAR_SCREEN "\033[H\033[2J"

enum {
	INTERVALS_UNDER_HEADINGS = 25,
	STATUS_INTERRUPTED = 128 + SIGINT
};

struct stat_session {
	struct stat_options options;
	struct counting counting;
	struct output output;
	u64 intervals; /* printed so far */
};

static struct error *open_output(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	struct output *output = &session->output;
	time_t now = time(NULL);
	char date[32];

	if (!options->path) {
		int fd = options->log_fd == NO_LOG_FD ? STDERR_FILENO : (int)options->log_fd;

		output->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		return output->fd < 0 ? error_from_errno("cannot write to descriptor %d", fd)
				      : NULL;
	}
	TRY(output_file_open_log(options->path, options->appends, &output->fd));
	if (!options->style.as_json)
		text_format(&output->text, "# started on %s\n", ctime_r(&now, date));
	return NULL;
}

/* Counting ends when nobody can see the counts, as after `| head`. */
static struct error *flush(struct stat_session *session)
{
	if (session->options.quiet)
		session->output.text.count = 0;
	output_flush(&session->output);
	errno = session->output.failure;
	return errno ? error_from_errno("cannot write the counts") : NULL;
}

static struct error *print_interval(void *data, const struct sheet *sheet, u64 time)
{
	struct stat_session *session = data;
	const struct stat_options *options = &session->options;
	struct text *text = &session->output.text;

	if (options->clears_screen && !options->style.separator && !options->style.as_json)
		text_add(text, CLEAR_SCREEN);
	if (session->intervals++ % INTERVALS_UNDER_HEADINGS == 0 || options->clears_screen)
		counts_print_headings(sheet, &options->style, text);
	counts_print_interval(sheet, time, &options->style, text);
	return flush(session);
}

static struct error *run_once(struct stat_session *session)
{
	const struct stat_options *options = &session->options;

	if (options->before)
		TRY(error_within(counting_run_aside(options->before), "--pre"));
	if (options->syncs)
		sync();
	if (waiting_interruption())
		return NULL;
	TRY(counting_run(&session->counting));
	return options->after && !waiting_interruption()
		       ? error_within(counting_run_aside(options->after), "--post")
		       : NULL;
}

/* The runs that were finished are shown even if a later step fails. */
static struct error *run_and_print(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	struct error *error = NULL;

	for (u64 run = 0; run < MAX(options->repeats, 1) && !error && !waiting_interruption();
	     run++)
		error = run_once(session);
	if (session->counting.run_times.count &&
	    (!options->counting.interval || options->shows_summary))
		counts_print(&session->counting, &options->style, &session->output.text);
	if (session->counting.failed_runs && session->counting.run_times.count > 1)
		notices_add(
			session->counting.notices, (struct notice){ NOTICE_INFO },
			"the command failed in %zu of the %zu runs, and the means include those",
			session->counting.failed_runs, session->counting.run_times.count);
	return error_first(error, flush(session));
}

/* An interruption between two runs is no more a success than one that ends a command. */
static int status_of(const struct stat_session *session)
{
	const struct counting *counting = &session->counting;

	if (!counting->status && counting->run_times.count < session->options.repeats)
		return STATUS_INTERRUPTED;
	return counting->status;
}

static struct error *parse_and_count(struct invocation *invocation, struct stat_session *session)
{
	struct stat_options *options = &session->options;
	const struct option_table tables[] = { { stat_option_rows, options }, { 0 } };
	const struct option_set set = { tables, stat_unsupported_options,
					.stops_at_operand = true };
	bool done = false;

	TRY(command_parse(invocation, &set, &done));
	if (done)
		return NULL;
	TRY(stat_options_settle(options, invocation->words));
	/* Notices go to standard error, where they would break the fields or the JSON. */
	invocation->quiet =
		options->quiet || ((options->style.separator || options->style.as_json) &&
				   !options->path && options->log_fd == NO_LOG_FD);
	session->counting = (struct counting){ &options->counting, invocation->words,
					       &invocation->notices, print_interval, session };
	TRY(counting_start(&session->counting));
	TRY(open_output(session));
	do {
		counting_clear(&session->counting);
		TRY(run_and_print(session));
	} while (!options->repeats && !waiting_interruption());
	invocation->status = status_of(session);
	invocation->ends_by_sigint = invocation->status == STATUS_INTERRUPTED &&
				     waiting_interruption() == INTERRUPTED_BY_KEY;
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct stat_session session = { stat_options_defaults(), .output.fd = -1 };
	struct error *error = parse_and_count(invocation, &session);

	if (session.output.failure == EPIPE) {
		error_destroy(error);
		error = NULL;
	}
	text_deinit(&session.output.text);
	file_close_at(&session.output.fd);
	counting_deinit(&session.counting);
	stat_options_deinit(&session.options);
	return error;
}

const struct command stat_command = { "stat", "[--] [COMMAND [ARGUMENT...]]",
				      "count the events of a command, a process or the machine",
				      run };
