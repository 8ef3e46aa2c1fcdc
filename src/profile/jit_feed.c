#include "profile/jit_feed.h"

#include <time.h>

#include "base/sort.h"
#include "profile/diagnosis.h"

/* A process maps its dump and writes the header at once, and its first code follows soon. */
enum {
	SECONDS_TO_HEADER = 1,
	SECONDS_TO_FIRST_CODE = 60,
	US_PER_SECOND = 1000000
};

static bool shares_clock(const struct session *session, const struct jit_dump *dump)
{
	const struct attr *attr = &session_events(session)->all.items[0].attr;

	return !dump->has_cpu_times && attr->flags & ATTR_USE_CLOCK &&
	       attr->clock == CLOCK_MONOTONIC;
}

/* In a container, the process knows itself only by the pid in the file's name. */
static bool is_of_other_process(const struct object *object, const struct jit_dump *dump)
{
	u64 named = strtoull(path_base(object->path) + strlen("jit-"), NULL, 10);

	return dump->pid && dump->pid != (u32)object->pid && dump->pid != named;
}

/* `mapped` is 0 if that was before the recording. */
static bool is_of_other_time(const struct session *session, const struct jit_dump *dump, u64 mapped)
{
	const struct header *header = session_header(session);
	u64 latest = mapped ?: header->last_sample_time;
	bool is_timed = shares_clock(session, dump);

	if (!dump->loads.count)
		return false;
	if (is_timed && vector_last(&dump->loads)->time < mapped)
		return true;
	if (dump->loads.items[0].time - dump->created < SECONDS_TO_FIRST_CODE * NS_PER_SECOND)
		return is_timed && latest &&
		       dump->created > latest + SECONDS_TO_HEADER * NS_PER_SECOND;

	/* A date in the future is no date, but a time on some other clock. */
	s64 created = (s64)(dump->created / US_PER_SECOND);
	s64 date = header_wall_time(header, latest) ?: header_end_time(header);
	return date && created > date + SECONDS_TO_HEADER && created <= time(NULL);
}

static void open_dump(struct jit_feed *feed, struct session *session, u32 object, struct stamp now)
{
	const struct object *described = session_object(session, object);
	struct image *image = session_image(session, object);
	const struct jit_dump *dump = image_jit_dump(image);
	bool is_timed = shares_clock(session, dump);

	if (!session->search.is_forced &&
	    (is_of_other_process(described, dump) || is_of_other_time(session, dump, now.time)))
		image_disown_jit_dump(image);

	AUTO_FREE char *remedy = remedy_for_symbols(session, object);
	if (remedy)
		notices_add(session->notices, "%s", remedy);
	if (!dump->loads.count || image_trouble(image) == IMAGE_OTHER_RUN)
		return;
	if (!is_timed)
		notices_add(session->notices,
			    "the times in %s are not those of the recording, so an address has the "
			    "name of the "
			    "last code there; record with -k mono",
			    described->long_name);
	vector_drop_front(&feed->loads, feed->applied);
	feed->applied = 0;
	vector_each (load, &dump->loads)
		vector_push(&feed->loads,
			    { MAX(is_timed ? load->time : 0, now.time),
			      { load->address, saturating_add(load->address, load->size),
				load->offset - load->address, object } });
	vector_sort_by(&feed->loads, time);
}

void jit_feed_open_dumps(struct jit_feed *feed, struct session *session, struct stamp now)
{
	for (; feed->objects_seen < session->machine.objects.all.count; feed->objects_seen++) {
		if (session_object(session, feed->objects_seen)->kind != OBJECT_JIT_DUMP)
			continue;
		session_catch_up(session);
		open_dump(feed, session, feed->objects_seen, now);
	}
}

void jit_feed_advance(struct jit_feed *feed, struct machine *machine, struct stamp until)
{
	for (; feed->applied < feed->loads.count &&
	       feed->loads.items[feed->applied].time < until.time;
	     feed->applied++) {
		const struct timed_load *load = &feed->loads.items[feed->applied];

		machine_map_jit_code(machine, &load->mapping, load->time);
	}
}
