#include "view/format/source_text.h"

#include "view/format/declarator.h"

enum {
	FARTHEST_COMMENT = 56
};

/* The last part of a name, such as "map<a::b>" of "std::map<a::b>". */
static void write_own_name(const struct declaration *declaration, struct text *text)
{
	const char *name = declaration->whole->name ?: "", *own = name;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		depth += (*at == '<') - (*at == '>');
		own = !depth && string_starts(at, "::") ? at + 2 : own;
	}
	write_type_name(declaration, own, text);
}

static void write_bases(const struct declaration *declaration, struct text *text)
{
	static const char *const words[] = { "public", "protected", "private" };
	const struct type_syntax *whole = declaration->whole;
	const char *before = " :";

	for (u32 i = 0; i < whole->member_count; i++) {
		if (whole->members[i].role != ROLE_BASE)
			continue;
		text_format(text, "%s %s ", before, words[whole->members[i].visibility]);
		write_type_name(declaration, whole->members[i].type->name ?: "?", text);
		before = ",";
	}
}

static void write_rust_opening(const struct declaration *declaration, bool has_lifetime,
			       struct text *text)
{
	const struct type_syntax *whole = declaration->whole;

	text_add(text, "#[repr(C");
	if (whole->packing)
		text_format(text, ", packed(%u)", whole->packing);
	if (states_own_alignment(whole))
		text_format(text, ", align(%" PRIu64 ")", whole->stated_alignment);
	text_add(text, ")]\nstruct ");
	write_own_name(declaration, text);
	text_add(text, has_lifetime ? "<" RUST_LIFETIME ">" : "");
}

static void write_opening(const struct declaration *declaration, bool has_lifetime,
			  struct text *text)
{
	const struct type_syntax *whole = declaration->whole;

	if (declaration->language == LANGUAGE_RUST) {
		write_rust_opening(declaration, has_lifetime, text);
	} else if (declaration->language == LANGUAGE_GO) {
		text_add(text, "type ");
		write_own_name(declaration, text);
		text_add(text, " struct");
	} else {
		if (whole->packing > 1)
			text_format(text, "#pragma pack(push, %u)\n", whole->packing);
		if (whole->name && whole->name[strlen(whole->name) - 1] == '>')
			text_add(text, "template <> ");
		text_format(text, "%s%s%s", declaration->alias ? "typedef " : "", whole->word,
			    whole->name ? " " : "");
		write_own_name(declaration, text);
		write_bases(declaration, text);
	}
	text_add(text, " {\n");
}

static void write_closing(const struct declaration *declaration, struct text *text)
{
	text_char(text, '}');
	if (declaration->language == LANGUAGE_C || declaration->language == LANGUAGE_CXX) {
		write_attributes(declaration->whole, text);
		text_format(text, "%s%s;%s", declaration->alias ? " " : "",
			    declaration->alias ?: "",
			    declaration->whole->packing > 1 ? "\n#pragma pack(pop)" : "");
	}
	text_char(text, '\n');
}

/* The lines of one member, and the width of the last. */
struct member_lines {
	struct text text;
	int width;
};

static void write_lines(struct declarator_writer *writer, const struct arranged_member *arranged,
			enum visibility *current, struct member_lines *lines)
{
	const struct declaration *declaration = writer->declaration;
	struct declared_member member = arranged->member;
	AUTO_FREE char *padding = string_format("_gap_%" PRIu64, member.position / 8);
	struct text *text = &lines->text;

	if (arranged->id == NO_ID && declaration->language == LANGUAGE_RUST)
		member.name = padding;
	write_before_member(writer, &member, current, text);
	text_repeat(text, ' ', SOURCE_INDENT);
	if (member.role == ROLE_VTABLE)
		text_add(text, "virtual void its_virtual_functions()");
	else
		write_member(writer, &member, text);
	text_add(text, declaration->language == LANGUAGE_RUST ? ","
		       : declaration->language == LANGUAGE_GO ? ""
							      : ";");

	const char *last = strrchr(text_string(text), '\n');
	lines->width = last ? (int)strlen(last + 1) : (int)text->count;
}

static void write_comment(const struct advice *advice, const struct arranged_member *arranged,
			  struct text *text)
{
	u64 period = advice_period_of(advice, arranged);
	u64 position = arranged->member.position;

	text_format(text, " /* %5" PRIu64, position / 8);
	if (arranged->member.bits)
		text_format(text, ":%" PRIu64, position % 8);
	if (period)
		text_format(text, " %5.1f%%", percent_of(period, advice->cost.period));
	text_add(text, " */\n");
}

/* Writes each member, in place of any earlier text. */
static void write_members(struct declarator_writer *writer, const struct arrangement *arrangement,
			  struct member_lines *lines)
{
	enum visibility current = string_equals(writer->declaration->whole->word, "class")
					  ? VISIBLE_PRIVATE
					  : VISIBLE_PUBLIC;

	for (size_t i = 0; i < arrangement->members.count; i++) {
		lines[i].text.count = 0;
		if (arrangement->members.items[i].member.role != ROLE_BASE)
			write_lines(writer, &arrangement->members.items[i], &current, &lines[i]);
	}
}

void source_print_proposal(const struct advice *advice, struct text *text)
{
	const struct declaration *declaration = &advice->declaration;
	const struct arranged_member *members = advice->proposed.members.items;
	size_t count = advice->proposed.members.count;
	AUTO_FREE struct member_lines *lines = NEW_ARRAY(struct member_lines, count + 1);
	struct declarator_writer writer = { declaration, .indent = 1 };
	struct declaration proposed = *declaration;
	struct type_syntax whole = *declaration->whole;
	u64 line = 0;
	int column = 0;
	bool has_lifetime = false;

	write_members(&writer, &advice->proposed, lines);
	declarator_writer_rewind(&writer);
	write_members(&writer, &advice->proposed, lines);
	for (size_t i = 0; i < count; i++) {
		has_lifetime |=
			lines[i].text.count && strstr(text_string(&lines[i].text), RUST_LIFETIME);
		column = lines[i].width <= FARTHEST_COMMENT ? MAX(column, lines[i].width) : column;
	}
	whole.stated_alignment = advice->proposed.stated_alignment ?: whole.stated_alignment;
	proposed.whole = &whole;
	write_opening(&proposed, has_lifetime, text);
	for (size_t i = 0; i < count; i++) {
		u64 own_line = members[i].member.position / 8 / advice->usage.line_size;

		if (!lines[i].text.count)
			continue;
		if (own_line > line)
			text_format(text, "%*s/* cache line %" PRIu64 " */\n", SOURCE_INDENT, "",
				    own_line);
		line = own_line;
		text_add(text, text_string(&lines[i].text));
		text_repeat(text, ' ', column - lines[i].width);
		write_comment(advice, &members[i], text);
		text_deinit(&lines[i].text);
	}
	write_closing(&proposed, text);
	dict_deinit(&writer.types);
}

bool source_is_instance(const struct declaration *declaration)
{
	return own_arguments(declaration) != NULL;
}

void source_print_member(const struct declaration *declaration,
			 const struct declared_member *member, struct text *text)
{
	struct declarator_writer writer = { declaration, .is_brief = true };

	if (member->role == ROLE_VTABLE)
		source_print_name(member, text);
	else
		write_member(&writer, member, text);
	dict_deinit(&writer.types);
}

void source_print_name(const struct declared_member *member, struct text *text)
{
	if (member->role == ROLE_VTABLE)
		text_add(text, "(vtable pointer)");
	else if (member->role == ROLE_BASE)
		text_format(text, "(base %s)", member->type->name ?: "?");
	else if (member->name)
		text_add(text, member->name);
	else
		text_format(text, "(%s)", syntax_meaning(member->type)->word ?: "padding");
}
