#include "capture/destination.h"
#include "capture/drained.h"
#include "capture/host.h"
#include "capture/recorder_state.h"
#include "capture/recording_folder.h"

enum {
	LARGEST_LOG = 32 << 20, /* of side-band records, beside rings that are overwritten */
	ANSWER_POLL_MILLISECONDS = 20
};

static const struct events *events_of(const struct recorder *recorder)
{
	return &recorder->header->events;
}

/* Returns 0 if the records have the kernel's own clock, which cannot be read. */
static u64 read_clock(const struct recorder *recorder)
{
	const struct capture_options *sampling = &recorder->options->capture;

	return sampling->has_clock ? host_read_clock(sampling->clock) : 0;
}

static bool needs_prologue(const struct recorder *recorder)
{
	return recorder->is_holding || recorder->options->switching.is_on;
}

/* For each record of the present part. Earlier parts may have had it too. */
static void note_for_part(void *data, const struct record *record)
{
	struct recorder *recorder = data;

	part_note(&recorder->part, record);
	if (!recorder->options->skips_build_ids)
		binaries_note(&recorder->binaries, events_of(recorder), record);
	if (recorder->options->asks_jvms)
		jvms_note(&recorder->jvms, events_of(recorder), record);
}

/* For each record when it first comes. */
static void note_arrival(void *data, const struct record *record)
{
	struct recorder *recorder = data;
	u64 time = drained_time(events_of(recorder), record);

	recorder->newest_time = MAX(recorder->newest_time, time);
	if (needs_prologue(recorder))
		prologue_note(&recorder->prologue, record, time);
	if (recorder->options->with_command_lines)
		command_lines_note(&recorder->command_lines, events_of(recorder), record);
	if (recorder->options->capture.with_thread_counts)
		thread_counts_note(&recorder->thread_counts, events_of(recorder), record, time);
	note_for_part(recorder, record);
}

static void note_all_for_part(struct recorder *recorder, const struct text *records)
{
	struct record record;

	for (size_t at = 0; drained_next(records, &at, &record);)
		note_for_part(recorder, &record);
}

/* Begins a writer whose records are noted and then thrown away. Close it afterwards. */
static void init_scratch(struct recorder *recorder, struct writer *scratch)
{
	writer_init(scratch, recorder->options->path, recorder->header);
	scratch->observe = note_for_part;
	scratch->observer = recorder;
}

static struct error *init_part(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	struct part *part = &recorder->part;

	part_deinit(part);
	TRY(part_init(part, string_equals(options->path, "-") ? "standard output" : options->path,
		      recorder->header, options->compression));
	part->writer.observe = note_for_part;
	part->writer.observer = recorder;
	return NULL;
}

static struct error *synthesize(struct recorder *recorder, struct writer *writer)
{
	const char *program = recorder->options->command[0];
	const struct target *target = &recorder->options->capture.target;
	pid_t pid = recorder->workload.pid;

	writer->observe = note_arrival;
	TRY(capture_synthesize(recorder->capture, writer));
	/* Sampling starts a little before exec gives the process its new name. */
	if (program && !target->pids.ranges.count && !target->tids.ranges.count && !target->user)
		TRY(writer_add_comm(writer, pid, pid, path_base(program)));
	writer->observe = note_for_part;
	return NULL;
}

struct error *recorder_begin_output(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	struct writer scratch;

	recorder->is_holding = options->capture.overwrites || options->toggles.count;
	recorder->begins_at_exec =
		events_of(recorder)->all.items[0].attr.flags & ATTR_ENABLE_ON_EXEC;
	recorder->part_start = read_clock(recorder);
	TRY(init_part(recorder));
	if (!recorder->is_holding) {
		TRY(synthesize(recorder, &recorder->part.writer));
		recorder->prologue_size = recorder->part.writer.held.count;
		return NULL;
	}
	init_scratch(recorder, &scratch);

	struct error *error = synthesize(recorder, &scratch);
	return error_first(error, writer_close(&scratch));
}

/* A reader takes such a thread to be waiting if it has no records. */
static struct error *write_followed_threads(struct recorder *recorder, struct writer *writer)
{
	id_vector tids = { 0 };

	vector_each (process, &recorder->prologue.processes) {
		vector_each (thread, &process->threads) {
			if (capture_follows_thread(recorder->capture, thread->tid))
				vector_push(&tids, thread->tid);
		}
	}

	struct error *error = writer_add_target_threads(writer, &tids);
	vector_deinit(&tids);
	return error;
}

/* Writes the state at that time. The caller goes on with the log, which has all that came later. */
static struct error *restart_at(struct recorder *recorder, u64 time, struct writer *writer)
{
	prologue_advance(&recorder->prologue, events_of(recorder), time);
	binaries_restart(&recorder->binaries);
	if (recorder->options->capture.with_off_cpu)
		TRY(write_followed_threads(recorder, writer));
	TRY(prologue_write_state(&recorder->prologue, writer));
	note_all_for_part(recorder, &recorder->prologue.log);
	return NULL;
}

/* The ring of an idle CPU keeps samples of any age. They are given up before memory runs out. */
static struct error *shorten_log(struct recorder *recorder)
{
	struct writer scratch;

	init_scratch(recorder, &scratch);

	struct error *error =
		restart_at(recorder,
			   MIN(prologue_middle(&recorder->prologue, events_of(recorder)),
			       recorder->settled_time),
			   &scratch);
	return error_first(error, writer_close(&scratch));
}

static struct error *take_records(struct recorder *recorder)
{
	struct text *records = &recorder->records;
	struct record record;

	for (size_t at = 0; drained_next(records, &at, &record);)
		note_arrival(recorder, &record);
	binaries_finish_round(&recorder->binaries);
	command_lines_read(&recorder->command_lines, recorder->header, recorder->notices);
	if (!recorder->is_holding)
		TRY(part_add_round(&recorder->part, records));
	records->count = 0;
	return NULL;
}

/* Once every ring has been drained again, no record older than those of a round can still come. */
struct error *recorder_add_round(struct recorder *recorder)
{
	capture_drain(recorder->capture, &recorder->records);
	TRY(take_records(recorder));
	recorder->settled_time = recorder->settling_time;
	recorder->settling_time = recorder->newest_time;
	if (recorder->options->capture.overwrites)
		return recorder->prologue.log.count > LARGEST_LOG ? shorten_log(recorder) : NULL;
	if (needs_prologue(recorder))
		prologue_advance(&recorder->prologue, events_of(recorder), recorder->settled_time);
	return NULL;
}

/* Takes all the records up to about now and none from later, and says what that time is. */
static struct error *cut(struct recorder *recorder, u64 *time)
{
	AUTO_TEXT struct text later = { 0 };

	TRY(recorder_add_round(recorder));
	*time = MAX(recorder->newest_time, read_clock(recorder));
	capture_drain(recorder->capture, &recorder->records);
	drained_split(&recorder->records, events_of(recorder), *time, &later);
	TRY(take_records(recorder));
	text_bytes(&recorder->records, later.items, later.count);
	return NULL;
}

static void note_start(struct recorder *recorder, u64 time)
{
	recorder->part_start = time;
	recorder->begins_at_exec = false;
}

/* The part has no samples or side-band records yet, and is to have those from after that time. */
static struct error *write_prologue(struct recorder *recorder, u64 time)
{
	TRY(restart_at(recorder, time, &recorder->part.writer));
	command_lines_add_living(recorder->header, &recorder->prologue, &recorder->part.header);
	recorder->logged_since = recorder->prologue.time + 1;
	recorder->prologue_size = recorder->part.writer.size;
	return NULL;
}

struct error *recorder_end_delay(struct recorder *recorder)
{
	u64 time;

	TRY(cut(recorder, &time));
	note_start(recorder, time);
	if (recorder->options->capture.overwrites) {
		prologue_advance(&recorder->prologue, events_of(recorder), time);
		return NULL;
	}
	recorder->is_holding = false;
	return write_prologue(recorder, time);
}

static u64 oldest_time(const struct events *events, const struct text *records)
{
	u64 oldest = UINT64_MAX;
	struct record record;

	for (size_t at = 0; drained_next(records, &at, &record);)
		oldest = MIN(oldest, drained_time(events, &record));
	return oldest;
}

/*
 * The side-band records are drained after the snapshot, so they reach beyond its samples. A
 * thread's switches make sense only together, so those must begin at the same time on every CPU.
 */
static struct error *write_snapshot(struct recorder *recorder)
{
	const struct events *events = events_of(recorder);
	AUTO_TEXT struct text snapshot = { 0 };
	AUTO_TEXT struct text kept = { 0 };
	u64 whole_since;

	TRY(capture_snapshot(recorder->capture, &snapshot, &whole_since));
	TRY(recorder_add_round(recorder));
	TRY(recorder_add_round(recorder));

	u64 start = recorder->prologue.time;
	if (recorder->options->capture.with_switches)
		start = MAX(start, MAX(whole_since, recorder->part_start));
	drained_split(&snapshot, events, start, &kept);
	if (start > recorder->part_start)
		note_start(recorder, start);
	if (!recorder->options->capture.with_switches)
		start = MIN(oldest_time(events, &kept) - 1, recorder->settled_time);

	TRY(write_prologue(recorder, start));
	note_all_for_part(recorder, &kept);
	binaries_finish_round(&recorder->binaries);
	snapshot.count = 0;
	text_bytes(&snapshot, recorder->prologue.log.items, recorder->prologue.log.count);
	text_bytes(&snapshot, kept.items, kept.count);
	return part_add_round(&recorder->part, &snapshot);
}

/* The rings go on filling, so their records are set aside for the next part. */
static void wait_for_jvms(struct recorder *recorder)
{
	jvms_ask_all(&recorder->jvms);
	while (jvms_attend(&recorder->jvms)) {
		capture_wait(recorder->capture, ANSWER_POLL_MILLISECONDS);
		capture_drain(recorder->capture, &recorder->records);
	}
}

static struct error *finish_part(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	struct recorder_result *result = recorder->result;
	struct part *part = &recorder->part;

	TRY(capture_write_losses(recorder->capture, &part->writer));
	/* Readers take a file without any record for one whose recorder was killed. */
	if (!part->writer.data_size)
		TRY(writer_finish_round(&part->writer));
	wait_for_jvms(recorder);
	binaries_keep(&recorder->binaries, &part->header, recorder->notices);
	result->samples += part->samples;
	result->lost += part_losses(part);
	TRY(writer_close(&part->writer));
	result->last =
		(struct recorded_file){ part->writer.path, part->samples, part->writer.size };
	if (options->keeps_kcore)
		TRY(recording_folder_create(options->path));
	if (!options->dates_files)
		return NULL;
	TRY(finished_parts_add(&recorder->finished, &part->header));
	result->last.path = vector_last(&recorder->finished.all)->path;
	return NULL;
}

/* A command's own records say when it began, and when it ended unless the recorder stops first. */
static void describe_extent(struct recorder *recorder, u64 end, bool is_cut_short)
{
	struct part *part = &recorder->part;

	if (recorder->options->capture.with_off_cpu && (is_cut_short || !recorder->begins_at_exec))
		part_span(part,
			  recorder->begins_at_exec && part->samples ? 0 : recorder->part_start,
			  end);
	command_lines_add_later(recorder->header, recorder->logged_since, &part->header);
}

static struct error *open_next_part(struct recorder *recorder)
{
	struct destination destination;

	TRY(init_part(recorder));

	struct error *error = destination_open(&destination, recorder->options->path);
	if (!error)
		error = writer_attach(&recorder->part.writer, destination.fd);
	destination_settle(&destination, !error);
	return error;
}

struct error *recorder_switch_output(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	u64 time = read_clock(recorder);

	TRY(options->capture.overwrites ? write_snapshot(recorder) : cut(recorder, &time));
	describe_extent(recorder, time, true);
	TRY(finish_part(recorder));
	if (options->announce)
		options->announce(&recorder->result->last);
	TRY(open_next_part(recorder));
	note_start(recorder, time);
	return recorder->is_holding ? NULL : write_prologue(recorder, time);
}

struct error *recorder_end_output(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	u64 end = read_clock(recorder);

	TRY(capture_pause(recorder->capture, true));
	TRY(options->capture.overwrites ? write_snapshot(recorder) : recorder_add_round(recorder));
	if (options->capture.with_thread_counts)
		TRY(thread_counts_finish(&recorder->thread_counts, recorder->capture,
					 recorder->newest_time + 1, &recorder->part.writer,
					 recorder->notices));
	describe_extent(recorder, end, *options->interrupted);
	TRY(finish_part(recorder));
	jvms_add_notices(&recorder->jvms, recorder->notices);
	return NULL;
}
