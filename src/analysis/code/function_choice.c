#include "analysis/code/function_choice.h"

#include "analysis/code/name_match.h"
#include "binary/symbols/name_parts.h"

enum {
	MOST_LISTED = 10
};

struct candidate {
	uintptr_t key; /* its symbol */
	struct site site;
	u64 samples; /* only those that the selection shows */
	enum name_match match;
};

typedef DICT(struct candidate) candidate_dict;

static void gather(candidate_dict *candidates, const struct selection *selection)
{
	const struct profile *profile = selection->profile;
	AUTO_FREE u64 *shown = selection_samples_by_location(selection);
	AUTO_FREE u64 *taken = selection_shows_all(selection->options)
				       ? NULL
				       : profile_samples_by_location(profile);

	for (u32 location = 0; location < profile_location_count(profile); location++) {
		const struct site *site =
			&profile->sites[profile_in_real_function(profile, location)];

		if (!(shown[location] || (taken && taken[location])) || !site->symbol)
			continue;

		struct candidate *candidate = dict_add(candidates, (uintptr_t)site->symbol);
		candidate->site = *site;
		candidate->samples += shown[location];
	}
}

/* A function also matches the names of its aliases: for example, free matches "cfree". */
static enum name_match match_with_aliases(const struct session *session, const struct site *site,
					  const char *typed)
{
	const struct symbols *symbols =
		image_symbols(session_image(session, site->location.object));
	size_t first =
		vector_partition_point(&symbols->all, symbol, symbol->start < site->symbol->start);
	enum name_match best = name_match_of(site->symbol, typed);

	for (size_t i = first;
	     i < symbols->all.count && symbols->all.items[i].start == site->symbol->start; i++) {
		if (best < MATCH_WITHOUT_NAMESPACES &&
		    name_match_of(&symbols->all.items[i], typed) >= MATCH_WITHOUT_PARAMETERS)
			best = MATCH_WITHOUT_NAMESPACES;
	}
	return best;
}

/* Returns false, and keeps all candidates, unless one with samples has exactly the typed name. */
static bool keep_exact_matches(candidate_dict *candidates, const char *typed)
{
	size_t kept = 0;

	vector_each (candidate, candidates) {
		if (candidate->samples && name_matches_exactly(candidate->site.symbol, typed)) {
			candidate->match = MATCH_EXACT;
			candidates->items[kept++] = *candidate;
		}
	}
	candidates->count = kept ?: candidates->count;
	return kept;
}

/*
 * Candidates that match and have shown samples come first, then better matches, then hotter ones.
 */
static int compare_best_first(const void *left, const void *right, void *context)
{
	const struct candidate *a = left, *b = right;
	int order = COMPARE(b->samples && b->match > MATCH_SUBSTRING,
			    a->samples && a->match > MATCH_SUBSTRING);

	order = order ? order : COMPARE(b->match, a->match);
	order = order ? order : COMPARE(b->samples, a->samples);
	return order ? order : strcmp(symbol_name(a->site.symbol), symbol_name(b->site.symbol));
}

/* Lists the distinct functions whose match is at least `least`, and returns their number. */
static size_t list_functions(const candidate_dict *candidates, enum name_match least,
			     struct text *text)
{
	struct interner names = { 0 };

	vector_each (candidate, candidates) {
		const char *name = symbol_name(candidate->site.symbol);
		size_t known = interner_count(&names);

		if (candidate->samples && candidate->match >= least &&
		    interner_add(&names, name, name_length_without_cold_part(name)) == known &&
		    known < MOST_LISTED)
			text_format(text, "\n  %s", (const char *)interner_value(&names, known));
	}

	size_t count = interner_count(&names);
	if (count > MOST_LISTED)
		text_format(text, "\n  and %zu more", count - MOST_LISTED);
	interner_deinit(&names);
	return count;
}

static bool describe_unsampled(const struct session *session, const char *typed, struct text *text)
{
	AUTO_FREE char *word = last_identifier(typed);

	for (u32 object = session->images.count; object-- > 0;) {
		vector_each (symbol, &image_symbols(session_image(session, object))->all) {
			if (symbol->is_data || !strstr(symbol->raw_name, word) ||
			    name_match_of(symbol, typed) < MATCH_WITHOUT_NAMESPACES)
				continue;
			text_format(text, "the function %.*s, in %s, has no samples",
				    (int)name_length_without_cold_part(symbol_name(symbol)),
				    symbol_name(symbol), session_object(session, object)->name);
			return true;
		}
	}
	return false;
}

static const struct object *object_without_symbols(const struct profile *profile)
{
	for (const struct site *site = profile->sites;
	     site < profile->sites + profile->tally.locations.count; site++) {
		if (site->object && !site_is_resolved(site) && site->object->kind == OBJECT_FILE &&
		    image_trouble(session_image(profile->session, site->location.object)) !=
			    IMAGE_FINE)
			return site->object;
	}
	return NULL;
}

/* The candidates must be sorted. Returns NULL if there are none. */
static const struct candidate *best_of(const candidate_dict *candidates)
{
	return candidates->count ? candidates->items : NULL;
}

static struct error *refuse(const struct profile *profile, const candidate_dict *candidates,
			    const char *typed)
{
	const struct candidate *best = best_of(candidates);
	const struct object *unnamed = object_without_symbols(profile);
	AUTO_TEXT struct text message = { 0 };
	AUTO_TEXT struct text others = { 0 };

	if (best && best->match > MATCH_SUBSTRING)
		return error_create("the filters leave none of the samples of %s", typed);
	if (strstr(typed, "+0x") && !profile->session->options.groups_unnamed)
		return error_create("'%s' names code without a symbol; add --group-unnamed", typed);
	if (!describe_unsampled(profile->session, typed, &message))
		text_format(&message, "no function is called '%s'%s", typed,
			    unnamed ? ", but the symbols of some binaries with samples are missing"
				    : "");
	if (list_functions(candidates, MATCH_MISSPELT, &others))
		return error_create("%s; these have samples and a name like it:%s",
				    text_string(&message), text_string(&others));
	return error_create("%s; `perch report -s sym` lists the functions with samples",
			    text_string(&message));
}

static struct error *choose(const struct profile *profile, struct name_set *chosen,
			    const candidate_dict *candidates, const char *typed)
{
	const struct candidate *best = best_of(candidates);
	AUTO_TEXT struct text names = { 0 };

	if (!best || !best->samples || best->match <= MATCH_SUBSTRING)
		return refuse(profile, candidates, typed);
	if (list_functions(candidates, best->match, &names) > 1)
		return error_create("'%s' is ambiguous; name one of these:%s", typed,
				    text_string(&names));
	vector_each (candidate, candidates) {
		if (candidate->samples && candidate->match == best->match)
			name_set_add(chosen, symbol_name(candidate->site.symbol));
	}
	return NULL;
}

struct error *function_choose(const struct selection *selection, const char *typed,
			      struct name_set *chosen)
{
	const struct profile *profile = selection->profile;
	candidate_dict candidates = { 0 };

	if (!*typed)
		return error_create("the name of the function is empty");
	gather(&candidates, selection);
	if (!keep_exact_matches(&candidates, typed)) {
		vector_each (candidate, &candidates)
			candidate->match =
				match_with_aliases(profile->session, &candidate->site, typed);
	}
	vector_sort(&candidates, compare_best_first, NULL);

	struct error *error = choose(profile, chosen, &candidates, typed);
	dict_deinit(&candidates);
	return error;
}
