#include "capture/ring.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include "perfdata/record.h"

/* The kernel overwrites a ring whose reader cannot write to it, and so cannot say how far it is. */
bool ring_map(struct ring *ring, int fd, size_t data_size, bool is_backward)
{
	size_t size = sysconf(_SC_PAGESIZE) + data_size;
	void *mapping =
		mmap(NULL, size, PROT_READ | (is_backward ? 0 : PROT_WRITE), MAP_SHARED, fd, 0);

	if (mapping == MAP_FAILED)
		return false;
	*ring = (struct ring){ fd, mapping, size };
	return true;
}

void ring_unmap(struct ring *ring)
{
	if (ring->mapping)
		munmap(ring->mapping, ring->size);
}

static size_t capacity_of(const struct ring *ring)
{
	return ring->size - sysconf(_SC_PAGESIZE);
}

static u64 head_of(const struct ring *ring)
{
	const struct perf_event_mmap_page *control = ring->mapping;

	return __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
}

static void copy_out(const struct ring *ring, u64 from, size_t size, struct text *bytes)
{
	const u8 *data = (const u8 *)ring->mapping + sysconf(_SC_PAGESIZE);
	size_t start = from % capacity_of(ring), before_wrap = MIN(size, capacity_of(ring) - start);

	text_bytes(bytes, data + start, before_wrap);
	text_bytes(bytes, data, size - before_wrap);
}

void ring_drain(struct ring *ring, struct text *records)
{
	struct perf_event_mmap_page *control = ring->mapping;
	u64 head = head_of(ring), tail = control->data_tail;
	size_t size = head - tail;

	if (size)
		ring->was_nearly_full = size > capacity_of(ring) / 4 * 3;
	copy_out(ring, tail, size, records);
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}

/* A record that the kernel began before the pause is still written, over the oldest bytes. */
bool ring_copy_backward(struct ring *ring, struct text *copy)
{
	size_t capacity = capacity_of(ring);
	u64 head = head_of(ring);
	size_t written = ring->copied_head - head;

	copy_out(ring, head, MIN(written, capacity), copy);

	size_t late = head - head_of(ring);
	copy->count = MIN(copy->count, capacity - MIN(late, capacity));
	ring->copied_head = head;
	return copy->count < written;
}

/* Returns 0 unless a whole record begins there. */
static size_t record_size_at(const struct text *copy, size_t at)
{
	size_t left = copy->count - at;
	size_t size = left < RECORD_HEADER_SIZE ? 0 : record_at((u8 *)copy->items + at, false).size;

	return size >= RECORD_HEADER_SIZE && size <= left ? size : 0;
}

void ring_reverse_records(const struct text *copy, struct text *records)
{
	size_t total = 0, size;

	while ((size = record_size_at(copy, total)))
		total += size;

	char *end = vector_extend(records, total) + total;
	for (size_t at = 0; (size = record_size_at(copy, at)); at += size)
		memcpy(end - at - size, copy->items + at, size);
}
