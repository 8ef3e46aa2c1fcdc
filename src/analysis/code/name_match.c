#include "analysis/code/name_match.h"

#include <ctype.h>

#include "base/suggest.h"
#include "base/text.h"
#include "binary/symbols/name_parts.h"

static void format_without_templates(const char *name, size_t length, struct text *text)
{
	int depth = 0;

	for (const char *at = name; at < name + length; at++) {
		bool opens = *at == '<' || string_starts(at, " <") || string_starts(at, "[abi:");

		if (!depth && string_starts(at, "operator")) {
			size_t whole = strlen("operator") + strspn(at + strlen("operator"), "<>=-");

			text_bytes(text, at, whole);
			at += whole - 1;
			continue;
		}
		if (!opens && !depth)
			text_char(text, *at);
		depth += (opens && *at != ' ') - (depth && (*at == '>' || *at == ']'));
	}
}

/* A template function's name begins with its return type, and a space. */
static enum name_match match_of_end(const char *name, size_t length, const char *typed)
{
	size_t wanted = strlen(typed);

	if (wanted > length || memcmp(name + length - wanted, typed, wanted) != 0)
		return MATCH_NONE;
	if (wanted == length || name[length - wanted - 1] == ' ')
		return MATCH_WITHOUT_PARAMETERS;
	return strchr(":./", name[length - wanted - 1]) ? MATCH_WITHOUT_NAMESPACES : MATCH_NONE;
}

static bool is_misspelling(const char *typed, const char *bare)
{
	struct suggestion suggestion = { .typed = typed };

	suggestion_offer(&suggestion, bare);
	if (strrchr(bare, ':'))
		suggestion_offer(&suggestion, strrchr(bare, ':') + 1);
	return suggestion.best;
}

bool name_matches_exactly(const struct symbol *symbol, const char *typed)
{
	const char *name = symbol_name(symbol);

	return (string_starts(name, typed) &&
		(!name[strlen(typed)] || name_length_without_cold_part(name) == strlen(typed))) ||
	       (!symbol->is_plt && string_equals(symbol->raw_name, typed));
}

enum name_match name_match_of(const struct symbol *symbol, const char *typed)
{
	const char *name = symbol_name(symbol);
	size_t whole = name_length_without_cold_part(name);
	AUTO_TEXT struct text bare = { 0 };

	if (name_matches_exactly(symbol, typed))
		return MATCH_EXACT;
	format_without_templates(name, name_stem_length(name), &bare);

	enum name_match best = MAX(match_of_end(name, whole, typed),
				   MAX(match_of_end(name, name_stem_length(name), typed),
				       match_of_end(text_string(&bare), bare.count, typed)));
	if (best)
		return symbol->is_plt ? MATCH_PLT_STUB : best;
	return strcasestr(name, typed)			   ? MATCH_SUBSTRING
	       : is_misspelling(typed, text_string(&bare)) ? MATCH_MISSPELT
							   : MATCH_NONE;
}

char *last_identifier(const char *typed)
{
	const char *end = typed + name_stem_length(typed), *start = end;

	while (start > typed && (isalnum((u8)start[-1]) || start[-1] == '_'))
		start--;
	return string_format("%.*s", (int)(end - start), start);
}
