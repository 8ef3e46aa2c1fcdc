#include "profile/location_lines.h"

#include "profile/dwarf_work.h"

struct line_search {
	const struct profile *profile;
	bool *is_wanted;
	struct source_line *lines;
};

static void find_lines(void *data, const u32 *locations, size_t count)
{
	const struct line_search *search = data;
	const struct profile *profile = search->profile;

	for (const u32 *at = locations; at < locations + count; at++) {
		search->lines[*at] = site_line(profile->session, &profile->sites[*at]);
		search->is_wanted[*at] = false;
	}
}

struct source_line *profile_find_lines(const struct profile *profile, const id_vector *locations)
{
	AUTO_FREE bool *is_wanted = NEW_ARRAY(bool, profile_location_count(profile));
	struct line_search search = {
		profile, is_wanted, NEW_ARRAY(struct source_line, profile_location_count(profile))
	};

	vector_each (location, locations)
		is_wanted[*location] = true;
	dwarf_work_run_for_lines(profile, is_wanted, find_lines, &search);

	/* JIT code has lines without DWARF, and DWARF may have lines for code without a symbol. */
	vector_each (location, locations) {
		if (is_wanted[*location])
			find_lines(&search, location, 1);
	}
	return search.lines;
}
