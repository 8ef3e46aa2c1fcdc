#include "capture/ring.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

/* What kernel.perf_event_mlock_kb allows any user by default. */
enum {
	RING_DATA_SIZE = 512 << 10
};

struct error *ring_map(struct ring *ring, int fd)
{
	size_t page = sysconf(_SC_PAGESIZE);

	/* The allowance is shared with the user's other recorders, so a smaller ring may have to
	 * do. */
	for (size_t data_size = RING_DATA_SIZE; data_size >= page; data_size /= 2) {
		void *mapping =
			mmap(NULL, page + data_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (mapping != MAP_FAILED) {
			*ring = (struct ring){ fd, mapping, page + data_size };
			return NULL;
		}
	}
	return error_from_errno("cannot map a ring buffer (see kernel.perf_event_mlock_kb)");
}

void ring_unmap(struct ring *ring)
{
	if (ring->mapping)
		munmap(ring->mapping, ring->size);
}

void ring_drain(struct ring *ring, struct text *records)
{
	struct perf_event_mmap_page *control = ring->mapping;
	size_t page = sysconf(_SC_PAGESIZE), capacity = ring->size - page;
	const u8 *data = (const u8 *)ring->mapping + page;
	u64 head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE),
	    tail = control->data_tail;
	size_t start = tail % capacity, size = head - tail,
	       before_wrap = MIN(size, capacity - start);

	text_bytes(records, data + start, before_wrap);
	text_bytes(records, data, size - before_wrap);
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}
