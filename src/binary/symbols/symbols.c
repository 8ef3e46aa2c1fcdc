#include "binary/symbols/symbols.h"

#include <fnmatch.h>

#include "base/sort.h"
#include "base/text.h"
#include "binary/symbols/demangle.h"

enum {
	PAGE = 4096,
	MOST_ALIASES = 64,
	MOST_OVERLAPS = 1024,
	SIGNPOST_DISTANCE = 8
};

void symbols_settle(struct symbols *symbols)
{
	vector_sort_by(&symbols->all, start);

	struct symbol *all = symbols->all.items;
	symbols->signposts.count = 0;
	symbols->settled = symbols->all.count;
	for (size_t i = 0; i < symbols->all.count; i++) {
		bool is_last = i + 1 == symbols->all.count || all[i + 1].module != all[i].module;
		u32 enclosing = i - 1;

		while (enclosing != NO_ID && all[enclosing].end <= all[i].start)
			enclosing = all[enclosing].enclosing;
		all[i].enclosing = enclosing;

		/*
		 * A label within a function stays empty, so that it takes none of the function's
		 * samples.
		 */
		bool is_inner = enclosing != NO_ID && all[enclosing].start < all[i].start;
		if (all[i].end == all[i].start && !is_inner)
			all[i].end = is_last ? saturating_add(round_up(all[i].start, PAGE), PAGE)
					     : all[i + 1].start;
		if (i % SIGNPOST_DISTANCE == 0)
			vector_push(&symbols->signposts, all[i].start);
	}
}

/* The index of the last symbol that starts at or before the address, or NO_ID. */
static u32 last_started(const struct symbols *symbols, u64 address)
{
	size_t passed = vector_partition_point(&symbols->signposts, start, *start <= address);
	size_t first = (passed - 1) * SIGNPOST_DISTANCE, started = 0;

	if (!passed)
		return NO_ID;
	for (size_t i = first; i < MIN(first + SIGNPOST_DISTANCE, symbols->settled); i++)
		started += symbols->all.items[i].start <= address;
	return first + started - 1;
}

bool symbols_start_at(const struct symbols *symbols, u64 address)
{
	u32 last = last_started(symbols, address);

	return last != NO_ID && symbols->all.items[last].start == address;
}

/* The raw name itself, or a string on the heap. */
static const char *make_name(const struct symbol *symbol)
{
	char *plain = symbol->is_mangled ? demangle(symbol->raw_name) : NULL;

	if (symbol->is_plt) {
		AUTO_FREE char *target = plain;

		plain = string_format("%s@plt", target ?: symbol->raw_name);
	}
	if (!plain && string_is_printable(symbol->raw_name))
		return symbol->raw_name;
	return string_make_printable(plain ?: string_copy(symbol->raw_name));
}

const char *symbol_name(const struct symbol *symbol)
{
	_Atomic(const char *) *cache = (_Atomic(const char *) *)&symbol->name;
	const char *known = atomic_load_explicit(cache, memory_order_acquire);

	if (known)
		return known;

	const char *name = make_name(symbol);
	if (atomic_compare_exchange_strong(cache, &known, name))
		return name;
	if (name != symbol->raw_name) /* another thread was quicker */
		free((char *)name);
	return known;
}

static int alias_standing(const struct symbol *symbol)
{
	return (symbol->end > symbol->start) << 3 | !symbol->is_untyped << 2 |
	       !symbol->is_weak << 1 | symbol->is_global;
}

/* Whether a later symbol at the same address is the better name for it. */
static bool beats(const struct symbol *later, const struct symbol *earlier)
{
	if (alias_standing(later) != alias_standing(earlier))
		return alias_standing(later) > alias_standing(earlier);

	const char *name = symbol_name(later), *rival = symbol_name(earlier);
	if (strspn(name, "_") != strspn(rival, "_"))
		return strspn(name, "_") < strspn(rival, "_");
	if (strlen(name) != strlen(rival))
		return strlen(name) > strlen(rival);
	return string_starts(rival, "SyS") || string_starts(rival, "compat_SyS");
}

/*
 * The best of the symbols that start where `last` does. Linkers fold thousands into one at times.
 */
static const struct symbol *best_alias(const struct symbols *symbols, const struct symbol *last)
{
	const struct symbol *best = last;
	while (best > symbols->all.items && best[-1].start == last->start &&
	       last - best < MOST_ALIASES)
		best--;
	for (const struct symbol *alias = best + 1; alias <= last; alias++) {
		if (beats(alias, best))
			best = alias;
	}
	return best;
}

bool symbols_has_other_name(const struct symbols *symbols, const struct symbol *symbol)
{
	const struct symbol *all = symbols->all.items;
	u32 last = last_started(symbols, symbol->start);

	for (u32 at = last;
	     at != NO_ID && all[at].start == symbol->start && last - at < MOST_ALIASES; at--) {
		if (&all[at] != symbol &&
		    !string_equals(symbol_name(&all[at]), symbol_name(symbol)))
			return true;
	}
	return false;
}

/* The names point into the text of the map, and so are in the order of its lines. */
static const struct symbol *find_latest(const struct symbols *symbols, u32 at, u64 address)
{
	const struct symbol *all = symbols->all.items, *latest = NULL;

	for (int left = MOST_OVERLAPS; at != NO_ID && left; at = all[at].enclosing, left--) {
		if (address < all[at].end && (!latest || all[at].raw_name > latest->raw_name))
			latest = &all[at];
	}
	return latest;
}

const struct symbol *symbols_find(const struct symbols *symbols, u64 address)
{
	const struct symbol *all = symbols->all.items;
	u32 at = last_started(symbols, address);

	if (symbols->latest_wins)
		return find_latest(symbols, at, address);
	while (at != NO_ID) {
		u64 start = all[at].start;
		size_t last = at;

		while (last + 1 < symbols->settled && all[last + 1].start == start)
			last++;

		const struct symbol *best = best_alias(symbols, &all[last]);
		if (address < best->end)
			return best;
		while (at != NO_ID && (all[at].start == start || all[at].end <= address))
			at = all[at].enclosing;
	}
	return NULL;
}

const struct symbol *symbols_find_named(const struct symbols *symbols, const char *raw_name)
{
	vector_each (symbol, &symbols->all) {
		if (string_equals(symbol->raw_name, raw_name))
			return symbol;
	}
	return NULL;
}

void symbols_deinit(struct symbols *symbols)
{
	vector_each (symbol, &symbols->all) {
		const char *name = atomic_load_explicit(&symbol->name, memory_order_relaxed);

		if (name && name != symbol->raw_name)
			free((char *)name);
	}
	vector_deinit(&symbols->all);
	vector_deinit(&symbols->absolute);
	vector_deinit(&symbols->signposts);
	arena_deinit(&symbols->arena);
}

bool symbol_starts_threads(const struct symbol *symbol)
{
	static const char *const roots[] = {
		"_start",	"_start_c",	   "_dl_start*",      "__libc_start*",
		"start_thread", "thread_start",	   "clone",	      "clone3",
		"__clone*",	"runtime.goexit*", "runtime.mstart*", "runtime.rt0_go*"
	};

	array_each (root, roots) {
		if (symbol && fnmatch(*root, symbol->raw_name, 0) == 0)
			return true;
	}
	return false;
}
