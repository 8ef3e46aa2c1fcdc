#include "tally/hot_spots.h"

#include "base/memory.h"

enum {
	FIRST_BITS = 10,
	BITS_PER_GROWTH = 2,
	MOST_BITS = 16, /* 4 MB */
	FEW_WORKERS = 4
};

static struct hot_spots create_table(unsigned bits, unsigned most_bits)
{
	u8 *block = memory_zeroed(BIT(bits) + 1, sizeof(struct hot_pair));

	return (struct hot_spots){ (struct hot_pair *)(block + -(uintptr_t)block % CACHE_LINE_SIZE),
				   block, bits, most_bits };
}

void hot_spots_init(struct hot_spots *hot, unsigned workers)
{
	*hot = create_table(FIRST_BITS,
			    workers <= FEW_WORKERS ? MOST_BITS : MOST_BITS - BITS_PER_GROWTH);
}

void hot_spots_deinit(struct hot_spots *hot)
{
	free(hot->block);
	*hot = (struct hot_spots){ 0 };
}

static bool place(struct hot_spots *hot, const struct hot_spot *spot)
{
	struct hot_spot *pair = hot_spots_pair(hot, spot->address, spot->view);

	if (pair[1].samples)
		return false;
	pair[pair[0].samples != 0] = *spot;
	hot->count++;
	return true;
}

/* Each pair is split among several, so all its addresses find room. */
static void grow(struct hot_spots *hot)
{
	struct hot_spots larger = create_table(hot->bits + BITS_PER_GROWTH, hot->most_bits);

	for (const struct hot_spot *spot = hot->pairs->spots; spot < hot_spots_end(hot); spot++) {
		if (spot->samples)
			place(&larger, spot);
	}
	hot_spots_deinit(hot);
	*hot = larger;
}

bool hot_spots_insert(struct hot_spots *hot, const struct hot_spot *sample)
{
	if (hot->count >= BIT(hot->bits) && hot->bits < hot->most_bits)
		grow(hot);
	return place(hot, sample);
}
