#include "perfdata/pipe_writing.h"

#include "perfdata/feature_writing.h"
#include "perfdata/put.h"

enum {
	LARGEST_BODY = UINT16_MAX - RECORD_HEADER_SIZE
};

static struct error *put_attr(struct text *bytes, const struct event *event)
{
	size_t ids_size = event->ids.count * sizeof(u64);

	if (sizeof(event->attr) + ids_size > LARGEST_BODY)
		return error_create("%s is open on more threads and CPUs than the format of a pipe "
				    "can list; record to a file",
				    event->name);
	put_record_header(bytes, RECORD_ATTR, 0, sizeof(event->attr) + ids_size);
	text_bytes(bytes, &event->attr, sizeof(event->attr));
	text_bytes(bytes, event->ids.items, ids_size);
	return NULL;
}

/* A feature that is too large for a record is left out. */
static void put_feature(struct text *bytes, u64 feature, const struct text *body)
{
	if (sizeof(feature) + body->count > LARGEST_BODY)
		return;
	put_record_header(bytes, RECORD_FEATURE, 0, sizeof(feature) + body->count);
	put_u64(bytes, feature);
	text_bytes(bytes, body->items, body->count);
}

/* perf ends its list with an empty feature, but each version refuses the number that others use. */
static void put_features(struct text *bytes, const struct header *header)
{
	const u64 left_out =
		BIT(FEATURE_TRACING_DATA) | BIT(FEATURE_BUILD_ID) | BIT(FEATURE_SAMPLE_TIME);
	struct text features[FEATURE_COUNT] = { 0 };
	u64 present = features_put(features, header) & ~left_out;

	array_each (feature, features) {
		if (present & BIT(feature - features))
			put_feature(bytes, feature - features, feature);
		text_deinit(feature);
	}
}

/* The formats follow their record, so they may have any size. */
static void put_tracing_data(struct text *bytes, struct span formats)
{
	size_t size = round_up(formats.size, sizeof(u64));

	put_record_header(bytes, RECORD_TRACING_DATA, 0, 2 * sizeof(u32));
	put_u32(bytes, size);
	put_u32(bytes, 0);
	memcpy(vector_extend(bytes, size), formats.bytes, formats.size);
}

/* The feature with all the names may have been too large. */
static void put_name(struct text *bytes, const struct event *event)
{
	AUTO_TEXT struct text body = { 0 };

	if (!event->ids.count)
		return;
	put_u64(&body, EVENT_UPDATE_NAME);
	put_u64(&body, event->ids.items[0]);
	put_padded(&body, event->name, sizeof(u64));
	if (body.count > LARGEST_BODY)
		return;
	put_record_header(bytes, RECORD_EVENT_UPDATE, 0, body.count);
	text_bytes(bytes, body.items, body.count);
}

struct error *pipe_put_opening(struct text *bytes, const struct header *header)
{
	put_u64(bytes, FILE_MAGIC);
	put_u64(bytes, PIPE_HEADER_SIZE);
	vector_each (event, &header->events.all)
		TRY(put_attr(bytes, event));
	put_features(bytes, header);
	if (header->tracing_data.size)
		put_tracing_data(bytes, header->tracing_data);
	vector_each (event, &header->events.all)
		put_name(bytes, event);
	return NULL;
}
