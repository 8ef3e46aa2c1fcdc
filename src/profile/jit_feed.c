#include "profile/jit_feed.h"

#include <time.h>

#include "base/sort.h"

static bool shares_clock(const struct session *session, const struct jit_dump *dump)
{
	const struct attr *attr = &session_events(session)->all.items[0].attr;

	return !dump->has_cpu_times && attr->flags & ATTR_USE_CLOCK &&
	       attr->clock == CLOCK_MONOTONIC;
}

static void open_dump(struct jit_feed *feed, struct session *session, u32 object, struct stamp now)
{
	const struct object *described = session_object(session, object);
	const struct jit_dump *dump = image_jit_dump(session_image(session, object));
	bool is_timed = shares_clock(session, dump);

	if (!dump->bytes.size) {
		notices_add(session->notices, "%s cannot be read, so its code has no names; %s",
			    described->long_name,
			    image_trouble(session_image(session, object)) == IMAGE_UNTRUSTED
				    ? "it belongs to another user, and -f reads it anyway"
				    : "put it back, or give a copy with --symfs");
		return;
	}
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
