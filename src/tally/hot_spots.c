#include "tally/hot_spots.h"

#include "base/memory.h"

enum {
	FIRST_BITS = 10,
	MOST_BITS = 16 /* 4 MB */
};

static struct hot_spots with_bits(unsigned bits)
{
	u8 *block = memory_zeroed(BIT(bits) + 1, sizeof(struct hot_pair));

	return (struct hot_spots){ (struct hot_pair *)(block + -(uintptr_t)block % CACHE_LINE_SIZE),
				   block, bits };
}

void hot_spots_init(struct hot_spots *hot)
{
	*hot = with_bits(FIRST_BITS);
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
	struct hot_spots larger = with_bits(hot->bits + 2);

	for (const struct hot_spot *spot = hot->pairs->spots; spot < hot_spots_end(hot); spot++) {
		if (spot->samples)
			place(&larger, spot);
	}
	hot_spots_deinit(hot);
	*hot = larger;
}

bool hot_spots_insert(struct hot_spots *hot, const struct hot_spot *sample)
{
	if (hot->count >= BIT(hot->bits) && hot->bits < MOST_BITS)
		grow(hot);
	return place(hot, sample);
}
