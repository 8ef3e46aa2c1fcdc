#include "perfdata/sample_run.h"

static inline u64 difference_at(const u8 *a, const u8 *b, size_t place)
{
	return load_u64(a + place, false) ^ load_u64(b + place, false);
}

size_t sample_run_measure(struct span records, const struct event *event, u64 from, u64 until)
{
	const u64 mode_bits = (u64)MISC_CPU_MODE << 32; /* of the header */
	const struct sample_places places = event->places;
	const u8 *first = records.bytes;
	const size_t size = record_at(first, false).size;
	/* Without an id, the thread is compared twice: offset 0 is the header, whose mode may
	 * differ. */
	const size_t id = places.id ?: places.thread;
	size_t count = 0;

	for (const u8 *at = first + size; at <= first + records.size - size; at += size, count++) {
		if ((difference_at(first, at, 0) & ~mode_bits) | difference_at(first, at, id) |
		    difference_at(first, at, places.thread))
			break;

		u64 time = load_u64(at + places.time, false);
		if (time < from || time >= until)
			break;
		from = time;
	}
	return count;
}
