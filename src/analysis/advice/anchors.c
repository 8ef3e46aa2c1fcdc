/* The members that must stay where they are. */
#include <strings.h>

#include "analysis/advice/plan.h"

/* Code reads such a member to learn what an object is, and so does it through another type. */
static bool is_tag(const struct declared_member *member)
{
	static const char *const endings[] = { "type",	 "kind",     "tag",   "class",
					       "klass",	 "magic",    "vtbl",  "vtable",
					       "refcnt", "refcount", "family" };
	size_t length = member->name ? strlen(member->name) : 0;

	array_each (ending, endings) {
		if (length >= strlen(*ending) &&
		    strcasecmp(member->name + length - strlen(*ending), *ending) == 0)
			return true;
	}
	return syntax_meaning(member->type)->form == SYNTAX_ENUM;
}

/* Debug info does not record casts, so this goes by the ways in which C programs use them. */
static enum anchor anchor_of_first(const struct declaration *declaration)
{
	const struct declared_member *first = &declaration->whole->members[0];
	bool is_c = declaration->language == LANGUAGE_C;

	if (is_c && syntax_has_members(syntax_meaning(first->type)))
		return ANCHOR_CAST;
	if (declaration->is_in_union && (is_c || declaration->language == LANGUAGE_CXX))
		return ANCHOR_UNION;
	return is_c && is_tag(first) ? ANCHOR_CAST : ANCHOR_NONE;
}

/*
 * Members without a size mark the ranges that are copied or cleared together. An alignment to a
 * cache line keeps threads apart, unless it is that of a buffer.
 */
static bool is_divider(const struct advice *advice, const struct declared_member *member)
{
	const struct declaration *declaration = &advice->declaration;

	if (declaration->language == LANGUAGE_RUST)
		return false;
	if (declaration->language == LANGUAGE_GO && member->name &&
	    string_equals(member->name, "_"))
		return true;
	return !member->type->size ||
	       (member->stated_alignment >= MIN(advice->usage.line_size, 64) &&
		member->stated_alignment > placement_usual_alignment(declaration->whole, member) &&
		syntax_meaning(member->type)->form != SYNTAX_ARRAY);
}

static enum anchor anchor_of(const struct advice *advice, u32 index)
{
	const struct declaration *declaration = &advice->declaration;
	const struct type_syntax *whole = declaration->whole;
	const struct declared_member *member = &whole->members[index];

	if (member->role != ROLE_DATA)
		return ANCHOR_COMPILER;
	if (index && member[-1].role != ROLE_DATA && whole->start_is_open)
		return ANCHOR_AFTER_BASE;
	if (index < declaration->common_count)
		return ANCHOR_COMMON_START;
	if (index + 1 == whole->member_count && member->type->is_open)
		return ANCHOR_OPEN_END;
	if (!index && anchor_of_first(declaration))
		return anchor_of_first(declaration);
	return is_divider(advice, member) ? ANCHOR_DIVIDER : ANCHOR_NONE;
}

void find_anchors(struct advice *advice)
{
	u32 count = advice->declaration.whole->member_count;

	advice->anchors = NEW_ARRAY(enum anchor, count + 1);
	for (u32 i = 0; i < count; i++)
		advice->anchors[i] = anchor_of(advice, i);
}
