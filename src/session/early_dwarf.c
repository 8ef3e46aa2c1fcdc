#include "session/early_dwarf.h"

enum {
	MOST_IMAGES = 16
};

bool early_dwarf_has(const struct early_dwarf *early, const struct image *image)
{
	vector_each (added, &early->images) {
		if (*added == image)
			return true;
	}
	return false;
}

void early_dwarf_add(struct early_dwarf *early, struct image *image)
{
	assert(early->takes_images);
	if (early->images.count < MOST_IMAGES && !early_dwarf_has(early, image))
		vector_push(&early->images, image);
}

static void load(void *data, size_t item, unsigned worker)
{
	const struct early_dwarf *early = data;

	image_debug_info(early->images.items[item]);
}

void early_dwarf_start(struct early_dwarf *early, struct pool *pool)
{
	if (!early->images.count)
		return;
	early->takes_images = false;
	pool_start(pool, &early->loading, early->images.count, load, early);
}

void early_dwarf_finish(struct early_dwarf *early, struct pool *pool)
{
	pool_finish(pool, &early->loading);
	vector_deinit(&early->images);
	early->takes_images = false;
}
