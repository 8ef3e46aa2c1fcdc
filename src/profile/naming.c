#include "profile/naming.h"

#include "base/sort.h"

enum {
	LOCATIONS_PER_SLICE = 1024
};

struct object_use {
	u64 rank; /* lowest for the object with most locations */
	struct image *image;
};

/* The naming of the locations on one side of the kernel's boundary. */
struct naming {
	struct profile *profile;
	const struct forecast *forecast;
	bool is_of_kernel;
	enum detail detail;
	VECTOR(struct object_use) objects;
};

static bool covers(const struct naming *naming, const struct location *location)
{
	return (location->mode == MODE_KERNEL) == naming->is_of_kernel;
}

/* Binaries with the most locations come first, because they are likely to take longest to load. */
static void list_objects(struct naming *naming)
{
	const struct session *session = naming->profile->session;
	AUTO_FREE u32 *uses = NEW_ARRAY(u32, session->images.count);

	vector_each (known, &naming->profile->tally.locations) {
		if (known->key.object != NO_ID && covers(naming, &known->key))
			uses[known->key.object]++;
	}
	for (u32 object = 0; object < session->images.count; object++) {
		if (uses[object])
			vector_push(&naming->objects,
				    { UINT32_MAX - uses[object], session_image(session, object) });
	}
	vector_sort_by(&naming->objects, rank);
}

static void load_object(const struct naming *naming, struct image *image)
{
	const struct forecast *forecast = naming->forecast;

	image_load(image);
	if (early_dwarf_has(&naming->profile->session->early_dwarf, image))
		return;
	if (!forecast->dwarf_of_all &&
	    !(forecast->function && symbols_find_named(image_symbols(image), forecast->function)))
		return;
	if (forecast->only_lines)
		image_load_lines(image);
	else
		image_debug_info(image);
}

static void name_slice(const struct naming *naming, size_t item)
{
	struct profile *profile = naming->profile;
	struct slice slice = slice_at(item, profile_location_count(profile), LOCATIONS_PER_SLICE);

	for (size_t i = slice.start; i < slice.end; i++) {
		const struct location *location = &profile->tally.locations.items[i].key;
		struct site *site = &profile->sites[i];

		if (!covers(naming, location))
			continue;
		*site = site_with_function(profile->session, *location, naming->detail);
		if (site->symbol)
			symbol_name(site->symbol); /* demangled now, while all workers can help */
	}
}

/* The binaries come first, one to a worker. Naming needs only their symbols, not their DWARF. */
static void load_or_name(void *data, size_t item, unsigned worker)
{
	const struct naming *naming = data;

	if (item < naming->objects.count)
		load_object(naming, naming->objects.items[item].image);
	else
		name_slice(naming, item - naming->objects.count);
}

static void load_and_name(struct naming *naming)
{
	size_t slices = slice_count(profile_location_count(naming->profile), LOCATIONS_PER_SLICE);

	pool_run(naming->profile->session->pool, naming->objects.count + slices, load_or_name,
		 naming);
	vector_deinit(&naming->objects);
}

void profile_name_programs(struct profile *profile, const struct forecast *forecast)
{
	struct naming naming = { profile, forecast, false, profile->session->detail };

	profile->sites = memory_resize(NULL, profile_location_count(profile), sizeof(struct site));
	if (naming.detail == DETAIL_SYMBOL)
		list_objects(&naming);
	load_and_name(&naming);
}

static bool is_function_of_program(const struct profile *profile, const char *name)
{
	for (u32 location = 0; location < profile_location_count(profile); location++) {
		const struct site *site = &profile->sites[location];

		if (profile->tally.locations.items[location].key.mode == MODE_USER &&
		    site->symbol && string_equals(symbol_name(site->symbol), name))
			return true;
	}
	return false;
}

/* A function of the kernel may have the same name, but without code it cannot be listed. */
static bool can_skip(const struct naming *kernel)
{
	if (!kernel->forecast->shows_only_function ||
	    !is_function_of_program(kernel->profile, kernel->forecast->function))
		return false;
	vector_each (object, &kernel->objects) {
		if (image_may_have_kernel_code(object->image))
			return false;
	}
	return true;
}

void profile_name_kernel(struct profile *profile, const struct forecast *forecast)
{
	struct naming naming = { profile, forecast, true, profile->session->detail };

	if (naming.detail == DETAIL_SYMBOL)
		list_objects(&naming);
	profile->skips_kernel = can_skip(&naming);
	if (profile->skips_kernel) {
		naming.detail = DETAIL_NONE;
		naming.objects.count = 0;
	}
	load_and_name(&naming);
}
