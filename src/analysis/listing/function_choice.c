#include "analysis/listing/function_choice.h"

#include <ctype.h>

#include "base/suggest.h"

enum {
	MOST_LISTED = 10
};

enum likeness {
	UNLIKE,
	HOLDS_IT,     /* somewhere in its name */
	ENDS_WITH_IT, /* but for namespaces */
	SAME_BUT_FOR_PARAMETERS,
	SAME
};

/* The length of a name without what a compiler adds to its clones, and without its parameters. */
static size_t stem_length(const char *name)
{
	const char *close = strrchr(name, ')');

	if (!close || strstr(close, "::"))
		return strcspn(name, ".@");
	for (int depth = 0; close > name; close--) {
		depth += (*close == ')') - (*close == '(');
		if (!depth)
			break;
	}
	return close - name;
}

static void format_without_templates(const char *name, size_t length, struct text *text)
{
	int depth = 0;

	for (const char *at = name; at < name + length; at++) {
		bool opens = *at == '<' || string_starts(at, "[abi:");

		if (!opens && !depth)
			text_char(text, *at);
		depth += opens - (depth && (*at == '>' || *at == ']'));
	}
}

/* A template function's name begins with its return type, and a space. */
static enum likeness likeness_of_end(const char *name, size_t length, const char *typed)
{
	size_t wanted = strlen(typed);

	if (wanted > length || memcmp(name + length - wanted, typed, wanted) != 0)
		return UNLIKE;
	if (wanted == length || name[length - wanted - 1] == ' ')
		return SAME_BUT_FOR_PARAMETERS;
	return name[length - wanted - 1] == ':' ? ENDS_WITH_IT : UNLIKE;
}

static enum likeness likeness_of(const struct symbol *symbol, const char *typed)
{
	const char *name = symbol_name(symbol);
	AUTO_TEXT struct text bare = { 0 };

	if (string_equals(name, typed) || string_equals(symbol->raw_name, typed))
		return SAME;
	format_without_templates(name, stem_length(name), &bare);

	enum likeness best = MAX(likeness_of_end(name, strlen(name), typed),
				 MAX(likeness_of_end(name, stem_length(name), typed),
				     likeness_of_end(text_string(&bare), bare.count, typed)));
	return best ? best : strcasestr(name, typed) ? HOLDS_IT : UNLIKE;
}

/* The distinct names that are most alike, hottest first. */
struct candidates {
	enum likeness likeness;
	struct interner names;
	const char *first;
};

static void offer(struct candidates *candidates, const struct symbol *symbol,
		  enum likeness likeness)
{
	if (likeness > candidates->likeness) {
		interner_deinit(&candidates->names);
		*candidates = (struct candidates){ likeness, .first = symbol_name(symbol) };
	}
	if (likeness && likeness == candidates->likeness)
		interner_string(&candidates->names, symbol_name(symbol));
}

static struct error *list_candidates(const char *trouble, const struct interner *names)
{
	AUTO_TEXT struct text list = { 0 };

	for (u32 i = 0; i < MIN(interner_count(names), MOST_LISTED); i++)
		text_format(&list, "\n  %s", (const char *)interner_value(names, i));
	if (interner_count(names) > MOST_LISTED)
		text_format(&list, "\n  and %zu more", interner_count(names) - MOST_LISTED);
	return error_create("%s%s", trouble, text_string(&list));
}

/* The last word of the name, which a mangled name holds as it is. */
static char *telling_word(const char *typed)
{
	const char *end = typed + stem_length(typed), *start = end;

	while (start > typed && (isalnum((u8)start[-1]) || start[-1] == '_'))
		start--;
	return string_format("%.*s", (int)(end - start), start);
}

static struct error *find_unsampled(const struct session *session, const char *typed)
{
	AUTO_FREE char *word = telling_word(typed);

	for (u32 object = 0; object < session->images.count; object++) {
		vector_each (symbol, &image_symbols(session_image(session, object))->all) {
			if (symbol->is_data || symbol->is_plt || !strstr(symbol->raw_name, word) ||
			    likeness_of(symbol, typed) < ENDS_WITH_IT)
				continue;
			return error_create("the function %s, in %s, has no samples",
					    symbol_name(symbol),
					    session_object(session, object)->name);
		}
	}
	return NULL;
}

static struct error *refuse(const struct costs *sections, size_t section_count, const char *typed,
			    struct candidates *candidates)
{
	struct arena stems = { 0 };

	TRY(section_count ? find_unsampled(sections->profile->session, typed) : NULL);
	for (const struct costs *costs = sections; costs < sections + section_count; costs++) {
		vector_each (function, &costs->functions) {
			const char *name = symbol_name(function->start.symbol);
			const char *stem = arena_copy(&stems, name, stem_length(name));
			struct suggestion suggestion = { .typed = typed };

			suggestion_offer(&suggestion, stem);
			if (strrchr(stem, ':'))
				suggestion_offer(&suggestion, strrchr(stem, ':') + 1);
			if (suggestion.best)
				interner_string(&candidates->names, name);
		}
	}
	arena_deinit(&stems);

	AUTO_FREE char *trouble =
		string_format("no function is called '%s'; %s", typed,
			      interner_count(&candidates->names)
				      ? "these have samples and a name like it:"
				      : "`perch report -s sym` lists those with samples");
	return list_candidates(trouble, &candidates->names);
}

struct error *function_choose(const struct costs *sections, size_t section_count, const char *typed,
			      const char **name)
{
	AUTO_FREE char *ambiguous = string_format("'%s' is ambiguous; name one of these:", typed);
	struct candidates candidates = { 0 };
	struct error *error = NULL;

	for (const struct costs *costs = sections; costs < sections + section_count; costs++) {
		vector_each (function, &costs->functions)
			offer(&candidates, function->start.symbol,
			      likeness_of(function->start.symbol, typed));
	}
	*name = candidates.first;
	if (candidates.likeness < ENDS_WITH_IT)
		error = refuse(sections, section_count, typed, &candidates);
	else if (interner_count(&candidates.names) > 1)
		error = list_candidates(ambiguous, &candidates.names);
	interner_deinit(&candidates.names);
	return error;
}
