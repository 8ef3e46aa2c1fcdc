#include "capture/part.h"

#include "capture/drained.h"

struct error *part_init(struct part *part, const char *path, const struct header *whole,
			int compression)
{
	struct header *header = &part->header;

	*part = (struct part){ *whole, .compressor.level = compression };
	header->arena = (struct arena){ 0 };
	memset(&header->builds, 0, sizeof(header->builds));
	memset(&header->process_commands, 0, sizeof(header->process_commands));
	header->compression.level = compression;
	if (header->is_pipe)
		return writer_init_pipe(&part->writer, path, header);
	writer_init(&part->writer, path, header);
	return NULL;
}

/* A pipe's header has gone out before the times are known. */
void part_note(struct part *part, const struct record *record)
{
	struct header *header = &part->header;
	struct side_band loss;

	if (record->type == RECORD_SAMPLE) {
		u64 time = header->is_pipe ? 0 : drained_time(&header->events, record);

		header->first_sample_time =
			part->samples++ ? MIN(header->first_sample_time, time) : time;
		header->last_sample_time = MAX(header->last_sample_time, time);
	} else if (record->type == RECORD_LOST && side_band_read(&loss, record)) {
		part->lost_by_rings += loss.lost;
	} else if (record->type == RECORD_LOST_SAMPLES && side_band_read(&loss, record)) {
		part->lost_by_counters += loss.lost;
	}
}

static struct span span_of(const struct text *text)
{
	return (struct span){ (const u8 *)text->items, text->count };
}

struct error *part_add_round(struct part *part, const struct text *records)
{
	struct compressor *compressor = &part->compressor;

	if (!records->count)
		return NULL;
	if (compressor->level) {
		part->packed.count = 0;
		TRY(compressor_pack(compressor, span_of(records), &part->packed));
		part->header.compression.ratio = compressor->plain_size / compressor->packed_size;
		records = &part->packed;
	}
	TRY(writer_add_records(&part->writer, span_of(records)));
	return writer_finish_round(&part->writer);
}

void part_span(struct part *part, u64 start, u64 end)
{
	struct header *header = &part->header;

	if (start && (!part->samples || start < header->first_sample_time))
		header->first_sample_time = start;
	header->last_sample_time = MAX(header->last_sample_time, end);
}

void part_deinit(struct part *part)
{
	compressor_deinit(&part->compressor);
	text_deinit(&part->packed);
	vector_deinit(&part->header.builds);
	vector_deinit(&part->header.process_commands);
	arena_deinit(&part->header.arena);
	*part = (struct part){ .writer.fd = -1 };
}
