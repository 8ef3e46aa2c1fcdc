#include "capture/recorder.h"

#include <fcntl.h>

#include "base/date.h"
#include "base/file.h"
#include "binary/elf/elf_file.h"
#include "capture/boot_copy.h"
#include "capture/destination.h"
#include "capture/host.h"
#include "capture/recorder_state.h"

#define POLL_INTERVAL (100 * MILLISECOND)
/* A command line can be read only while its process lives. */
#define COMMAND_POLL_INTERVAL (5 * MILLISECOND)

/* What is to happen when, by CLOCK_MONOTONIC. */
struct timetable {
	u64 start, next_switch;
	size_t toggles_done;
	sig_atomic_t requests_done;
};

/* A command outlives its counters if it is setuid, and must be left to finish. */
static bool is_over(struct recorder *recorder)
{
	if (*recorder->options->interrupted)
		return true;
	return recorder->options->command[0] ? workload_has_ended(&recorder->workload)
					     : capture_has_ended(recorder->capture);
}

static struct error *release_into(struct recorder *recorder, int fd)
{
	struct writer *writer = &recorder->part.writer;
	struct error *error = writer_attach(writer, fd);

	if (!error && recorder->options->command[0])
		error = workload_release(&recorder->workload);
	writer->has_failed |= !!error;
	return error;
}

/* Earlier files give way only to a recording that has begun, not to a mistyped command. */
static struct error *begin(struct recorder *recorder, int pipe_fd)
{
	const char *program = recorder->options->command[0];
	struct destination destination;

	TRY(recorder_begin_output(recorder));
	if (program && *recorder->options->interrupted)
		return error_create("interrupted before %s was started", program);
	if (pipe_fd >= 0) {
		int fd = fcntl(pipe_fd, F_DUPFD_CLOEXEC, 0);

		return fd < 0 ? error_from_errno("cannot write %s", recorder->part.writer.path)
			      : release_into(recorder, fd);
	}

	struct error *error = destination_open(&destination, recorder->options->path);
	if (!error)
		error = release_into(recorder, destination.fd);
	destination_settle(&destination, !error);
	return error;
}

static u64 next_toggle(const struct recorder *recorder, const struct timetable *timetable)
{
	const id_vector *toggles = &recorder->options->toggles;

	if (timetable->toggles_done == toggles->count)
		return UINT64_MAX;
	return timetable->start + toggles->items[timetable->toggles_done] * MILLISECOND;
}

static struct error *toggle(struct recorder *recorder, struct timetable *timetable)
{
	if (!timetable->toggles_done)
		TRY(recorder_end_delay(recorder));
	return capture_pause(recorder->capture, timetable->toggles_done++ % 2);
}

/* The interval counts from the end of the last switch, which may have taken longer than it. */
static void plan_switch(const struct recorder *recorder, struct timetable *timetable)
{
	u64 interval = recorder->options->switching.interval;

	timetable->next_switch =
		interval ? host_read_clock(CLOCK_MONOTONIC) + interval : UINT64_MAX;
}

static bool takes_request(const struct recorder *recorder, struct timetable *timetable)
{
	const struct recorder_options *options = recorder->options;
	sig_atomic_t done = timetable->requests_done;

	timetable->requests_done = options->switch_requests ? *options->switch_requests : 0;
	return options->switching.is_on && timetable->requests_done != done;
}

static bool part_is_full(const struct recorder *recorder)
{
	u64 size = recorder->options->switching.size;

	return size && !recorder->is_holding && recorder->part.samples &&
	       recorder->part.writer.size >= recorder->prologue_size + size;
}

static struct error *do_what_is_due(struct recorder *recorder, struct timetable *timetable)
{
	u64 now = host_read_clock(CLOCK_MONOTONIC);

	if (now >= next_toggle(recorder, timetable))
		TRY(toggle(recorder, timetable));
	TRY(recorder_add_round(recorder));
	jvms_attend(&recorder->jvms);
	if (takes_request(recorder, timetable) || now >= timetable->next_switch ||
	    part_is_full(recorder)) {
		TRY(recorder_switch_output(recorder));
		plan_switch(recorder, timetable);
	}
	return NULL;
}

static void wait_for_work(struct recorder *recorder, const struct timetable *timetable)
{
	u64 now = host_read_clock(CLOCK_MONOTONIC);
	u64 due = MIN(next_toggle(recorder, timetable), timetable->next_switch);
	u64 longest = recorder->options->with_command_lines ? COMMAND_POLL_INTERVAL : POLL_INTERVAL;
	u64 wait = due > now ? MIN(due - now, longest) : 0;

	capture_wait(recorder->capture, (int)(round_up(wait, MILLISECOND) / MILLISECOND));
}

static struct error *follow_target(struct recorder *recorder)
{
	struct timetable timetable = { host_read_clock(CLOCK_MONOTONIC) };

	plan_switch(recorder, &timetable);
	while (!is_over(recorder)) {
		TRY(do_what_is_due(recorder, &timetable));
		wait_for_work(recorder, &timetable);
	}
	/* A command may ask for a snapshot as its last deed. */
	if (takes_request(recorder, &timetable))
		TRY(recorder_switch_output(recorder));
	if (recorder->options->toggles.count && !timetable.toggles_done)
		notices_add(recorder->notices, (struct notice){ NOTICE_EMPTY },
			    "the recording ended before the delay of -D did");
	return recorder_end_output(recorder);
}

static struct error *record(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	struct capture_options sampling = options->capture;
	AUTO_CLOSE int pipe_fd = -1;

	if (options->keeps_kcore)
		TRY(boot_copy_check());
	if (options->dates_files)
		TRY(finished_parts_check(&recorder->finished));
	recorder->header->is_pipe = destination_is_pipe(options->path);
	recorder->binaries.copies_only_builds = recorder->header->is_pipe;
	if (recorder->header->is_pipe)
		TRY(destination_open_pipe(options->path, options->interrupted, &pipe_fd));
	if (options->command[0])
		TRY(workload_prepare(&recorder->workload, options->command,
				     destination_is_stdout(options->path)));
	sampling.target.command = recorder->workload.pid;
	sampling.starts_paused = options->toggles.count;
	sampling.is_drained_late = options->switching.is_on;
	sampling.is_never_paused = !sampling.starts_paused;
	TRY(capture_open(&recorder->capture, &sampling, recorder->header, recorder->notices));
	TRY(begin(recorder, pipe_fd));
	TRY(follow_target(recorder));
	recorder->result->last.path =
		arena_string(&recorder->header->arena, recorder->result->last.path);
	return NULL;
}

struct error *recorder_run(const struct recorder_options *options, struct header *header,
			   struct recorder_result *result, struct notices *notices)
{
	struct recorder recorder = {
		.options = options,
		.header = header,
		.result = result,
		.notices = notices,
		.workload.socket = -1,
		.part.writer.fd = -1,
		.finished = { options->path, options->cache, options->switching.most_files },
		.binaries.cache = options->cache,
	};

	*result = (struct recorder_result){ 0 };
	elf_files_init();

	struct error *error = record(&recorder);
	error = error_first(error, writer_close(&recorder.part.writer));
	jvms_deinit(&recorder.jvms);
	capture_close(recorder.capture);
	workload_finish(&recorder.workload);
	part_deinit(&recorder.part);
	finished_parts_deinit(&recorder.finished);
	prologue_deinit(&recorder.prologue);
	binaries_deinit(&recorder.binaries);
	command_lines_deinit(&recorder.command_lines);
	thread_counts_deinit(&recorder.thread_counts);
	text_deinit(&recorder.records);
	result->command_status = recorder.workload.status;
	return error;
}
