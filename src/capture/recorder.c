#include "capture/recorder.h"

#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>

#include "capture/host.h"
#include "capture/workload.h"
#include "perfdata/sample.h"

enum {
	POLL_MILLISECONDS = 100
};

struct recorder {
	const struct recorder_options *options;
	struct header *header;
	struct recorder_result *result;
	struct notices *notices;
	struct workload workload;
	struct counters counters;
	struct writer writer;
	struct text records;
};

static void take_note(struct recorder *recorder, const struct record *record)
{
	struct header *header = recorder->header;
	struct side_band loss;

	if (record->type == RECORD_SAMPLE) {
		u64 time = sample_peek_time(&header->events.all.items[0].attr, record);

		header->first_sample_time =
			recorder->result->samples++ ? MIN(header->first_sample_time, time) : time;
		header->last_sample_time = MAX(header->last_sample_time, time);
	} else if (record->type == RECORD_LOST && side_band_read(&loss, record)) {
		recorder->result->lost += loss.lost;
	}
}

static struct error *write_round(struct recorder *recorder)
{
	struct text *records = &recorder->records;

	records->count = 0;
	vector_each (ring, &recorder->counters.rings)
		ring_drain(ring, records);
	for (size_t at = 0; at < records->count;) {
		struct record record = record_at((u8 *)records->items + at, false);

		take_note(recorder, &record);
		at += record.size;
	}
	if (!records->count)
		return NULL;
	TRY(writer_add_records(&recorder->writer,
			       (struct span){ (u8 *)records->items, records->count }));
	return writer_finish_round(&recorder->writer);
}

static struct error *follow_workload(struct recorder *recorder)
{
	size_t count = recorder->counters.rings.count;
	AUTO_FREE struct pollfd *polled = NEW_ARRAY(struct pollfd, count);

	for (size_t i = 0; i < count; i++)
		polled[i] = (struct pollfd){ recorder->counters.rings.items[i].fd, POLLIN };
	if (events_include_kernel(&recorder->header->events))
		TRY(host_write_kernel_mappings(&recorder->writer, recorder->notices));
	/* Sampling starts a little before exec gives the process its new name. */
	TRY(writer_add_comm(&recorder->writer, recorder->workload.pid,
			    path_base(recorder->options->command[0])));
	TRY(workload_release(&recorder->workload));

	while (!*recorder->options->interrupted && !workload_has_ended(&recorder->workload)) {
		poll(polled, count, POLL_MILLISECONDS);
		TRY(write_round(recorder));
	}
	return write_round(recorder);
}

static struct error *keep_earlier_file(const char *path)
{
	AUTO_FREE char *old = string_format("%s.old", path);
	struct stat status;

	if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
	    rename(path, old) != 0)
		return error_from_errno("cannot rename %s to %s", path, old);
	return NULL;
}

static struct error *record(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;

	TRY(workload_prepare(&recorder->workload, options->command));
	TRY(counters_open(&recorder->counters, recorder->header, &options->sampling,
			  recorder->workload.pid, recorder->notices));
	TRY(keep_earlier_file(options->path));
	TRY(writer_open(&recorder->writer, options->path, recorder->header));

	struct error *error = follow_workload(recorder);
	return error_first(error, writer_close(&recorder->writer));
}

struct error *recorder_run(const struct recorder_options *options, struct header *header,
			   struct recorder_result *result, struct notices *notices)
{
	struct recorder recorder = {
		.options = options, .header = header, .result = result, .notices = notices
	};

	*result = (struct recorder_result){ 0 };
	host_describe(header);

	struct error *error = record(&recorder);
	counters_close(&recorder.counters);
	workload_finish(&recorder.workload);
	text_deinit(&recorder.records);
	result->size = recorder.writer.data_offset + recorder.writer.data_size;
	result->command_status = recorder.workload.status;
	return error;
}
