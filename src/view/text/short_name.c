#include "view/text/short_name.h"

#include <ctype.h>

#define GAP ".."

enum {
	LEAST_WIDTH_FOR_GAP = 12
};

static bool ends_with(const char *start, const char *end, const char *word)
{
	return (size_t)(end - start) >= strlen(word) && string_starts(end - strlen(word), word);
}

/* Whether the bracket opens a list after a name, unlike in "operator<<" and "<T as Trait>::f". */
static bool opens_list(const char *name, const char *at)
{
	if (at == name || ends_with(name, at, "operator") || ends_with(name, at, "operator<"))
		return false;
	return isalnum((u8)at[-1]) || strchr("_>)]}", at[-1]) ||
	       (*at == '<' && ends_with(name, at, "::") && !string_starts(at, "<impl "));
}

/* Its closing bracket, or NULL. */
static const char *end_of_list(const char *at, const char *brackets)
{
	for (int depth = 0; *at; at++) {
		depth += (*at == brackets[0]) - (*at == brackets[1] && at[-1] != '-');
		if (!depth)
			return at;
	}
	return NULL;
}

static void empty_lists(struct text *name, const char *brackets)
{
	char *start = name->items, *kept = start;
	AUTO_FREE char *whole = string_copy(text_string(name));

	for (const char *at = whole; *at; at++) {
		bool is_list = *at == brackets[0] && opens_list(whole, at);
		const char *end = is_list ? end_of_list(at, brackets) : NULL;

		*kept++ = *at;
		if (end && (size_t)(end - at) > strlen(GAP)) {
			kept = mempcpy(kept, GAP, strlen(GAP));
			at = end - 1;
		} else if (is_list && !end) {
			kept = mempcpy(kept, at + 1, strlen(at + 1));
			break;
		}
	}
	name->count = kept - start;
}

/* What stays of a name without its outer scopes: as much as fits, and at least the last part. */
static const char *inner_scopes(const char *name, size_t room)
{
	const char *end = name + strlen(name), *kept = name;

	for (const char *at = name; (size_t)(end - kept) > room && (at = strstr(at, "::"));) {
		at += 2;
		kept = *at && *at != '<' ? at : kept;
	}
	return kept;
}

void name_fit(const char *name, int width, struct text *text)
{
	if (name[0] == '[' && name[1] && name[2] == ']' && name[3] == ' ' &&
	    width > LEAST_WIDTH_FOR_GAP) {
		text_bytes(text, name, strlen("[.] "));
		name += strlen("[.] ");
		width -= strlen("[.] ");
	}

	size_t room = MAX(width, 0), gap = room >= LEAST_WIDTH_FOR_GAP ? strlen(GAP) : 0;
	AUTO_TEXT struct text brief = { 0 };

	text_add(&brief, name);
	text_string(&brief);
	if (brief.count > room)
		empty_lists(&brief, "<>");
	if (brief.count > room)
		empty_lists(&brief, "()");

	const char *kept = text_string(&brief);
	if (brief.count > room)
		kept = inner_scopes(kept, room - gap);
	if (kept > brief.items) {
		text_bytes(text, GAP, gap);
		room -= gap;
	}

	size_t length = strlen(kept) <= room ? strlen(kept) : room - gap;
	while (length && ((u8)kept[length] & 0xc0) == 0x80)
		length--; /* back to the start of a UTF-8 character */
	text_bytes(text, kept, length);
	text_bytes(text, GAP, kept[length] ? gap : 0);
}
