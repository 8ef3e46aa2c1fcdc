#include "profile/dwarf_work.h"

#include "base/sort.h"
#include "binary/dwarf/debug_info.h"

enum {
	INDEXED_CODE_PER_SHARE = 64 << 10 /* in bytes */
};

struct placed_location {
	u64 address;
	u32 location;
};

struct work_share {
	struct {
		const void *owner; /* the debug info, or the image that has none */
		size_t part;	   /* the number of a reader, or of a stretch of indexed code */
	} key;
	VECTOR(struct placed_location) locations;
};

struct dwarf_work {
	VECTOR(struct image *) images;
	DICT(struct work_share) shares;
	dwarf_work_function *function;
	void *data;
	bool only_lines;
};

static void load_debug_info(void *data, size_t item, unsigned worker)
{
	const struct dwarf_work *work = data;

	if (work->only_lines)
		image_load_lines(work->images.items[item]);
	else
		image_debug_info(work->images.items[item]);
}

/* NULL if there is no work for the site. */
static struct work_share *share_of(struct dwarf_work *work, struct image *image,
				   const struct site *site)
{
	u64 address = site->symbol->start;

	/* An index of lines needs no lock, so any division will do. */
	if (work->only_lines && image_line_index(image))
		return dict_add(&work->shares, { image, address / INDEXED_CODE_PER_SHARE });

	const struct debug_info *info = image_debug_info(image);
	if (info)
		return dict_add(&work->shares, { info, debug_info_reader_of(info, address) });
	return object_is_in_kernel(site->object) ? dict_add(&work->shares, { image, 0 }) : NULL;
}

static void do_share(void *data, size_t item, unsigned worker)
{
	const struct dwarf_work *work = data;
	struct work_share *share = &work->shares.items[item];
	AUTO_FREE u32 *locations = NEW_ARRAY(u32, share->locations.count);

	vector_sort_by(&share->locations, address);
	for (size_t i = 0; i < share->locations.count; i++)
		locations[i] = share->locations.items[i].location;
	work->function(work->data, locations, share->locations.count);
	vector_deinit(&share->locations);
}

static int compare_largest_first(const void *left, const void *right, void *context)
{
	const struct work_share *a = left, *b = right;

	return COMPARE(b->locations.count, a->locations.count);
}

static void run(const struct profile *profile, const bool *is_chosen, struct dwarf_work work)
{
	const struct session *session = profile->session;
	AUTO_FREE bool *is_listed = NEW_ARRAY(bool, session->images.count);

	for (u32 location = 0; location < profile->tally.locations.count; location++) {
		const struct site *site = &profile->sites[location];

		if (is_chosen[location] && site->symbol && !is_listed[site->location.object]) {
			is_listed[site->location.object] = true;
			vector_push(&work.images, session_image(session, site->location.object));
		}
	}
	pool_run(session->pool, work.images.count, load_debug_info, &work);
	for (u32 location = 0; location < profile->tally.locations.count; location++) {
		const struct site *site = &profile->sites[location];

		if (!is_chosen[location] || !site->symbol)
			continue;

		struct work_share *share =
			share_of(&work, session_image(session, site->location.object), site);
		if (share)
			vector_push(&share->locations,
				    { site->symbol->start + site->symbol_offset, location });
	}
	vector_sort(&work.shares, compare_largest_first, NULL);
	pool_run(session->pool, work.shares.count, do_share, &work);
	vector_deinit(&work.images);
	dict_deinit(&work.shares);
}

void dwarf_work_run(const struct profile *profile, const bool *is_chosen,
		    dwarf_work_function *function, void *data)
{
	run(profile, is_chosen, (struct dwarf_work){ .function = function, .data = data });
}

void dwarf_work_run_for_lines(const struct profile *profile, const bool *is_chosen,
			      dwarf_work_function *function, void *data)
{
	run(profile, is_chosen,
	    (struct dwarf_work){ .function = function, .data = data, .only_lines = true });
}
