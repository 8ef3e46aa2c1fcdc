#include "view/format/declarator.h"

#include <ctype.h>

#include "datatype/model/placement.h"

/* Only damaged debug info reaches these. */
enum {
	DEEPEST_DECLARATOR = 32,
	MOST_STEPS = 1 << 16
};

static bool is_in_word(char character)
{
	return isalnum((u8)character) || character == '_';
}

/* Removes the word that the text ends with, but nothing before `start`. */
static void drop_word(struct text *text, size_t start, const char *also)
{
	while (text->count > start &&
	       (is_in_word(*vector_last(text)) || strchr(also, *vector_last(text))))
		text->count--;
}

static size_t go_package_length(const struct declaration *declaration)
{
	const char *name = declaration->whole->name ?: "";
	const char *dot = memrchr(name, '.', strcspn(name, "[ "));

	return dot ? dot + 1 - name : 0;
}

/* Returns how much of the name to leave out, and takes back what went before if that is a path. */
static size_t skip_needless(const struct declaration *declaration, const char *name, size_t start,
			    struct text *text)
{
	static const char *const needless[] = { "(anonymous namespace)::", ", alloc::alloc::Global",
						", std::hash::random::RandomState",
						", std::collections::hash::map::RandomState" };
	size_t package = declaration->language == LANGUAGE_GO ? go_package_length(declaration) : 0;

	array_each (part, needless) {
		if (string_starts(name, *part))
			return strlen(*part);
	}
	if (package && strncmp(name, declaration->whole->name, package) == 0 &&
	    (text->count == start || !is_in_word(*vector_last(text))))
		return package;
	if (declaration->language == LANGUAGE_GO && *name == '/') {
		drop_word(text, start, ".-");
		return 1;
	}
	if (declaration->language == LANGUAGE_RUST && string_starts(name, "::")) {
		drop_word(text, start, "_");
		return 2;
	}
	return 0;
}

const char *own_arguments(const struct declaration *declaration)
{
	const char *name = declaration->whole->name ?: "";
	const char *end = name + strcspn(name, "<[ ");

	return *end == '<' || *end == '[' ? end : NULL;
}

/*
 * Rust and Go cannot define one instance of a generic type, so it is written as a plain struct.
 * Returns the length of the instance's name, if the name starts with that.
 */
static size_t write_instance(const struct declaration *declaration, const char *name, size_t start,
			     struct text *text)
{
	const char *own = declaration->whole->name ?: "", *arguments = own_arguments(declaration);
	bool is_go = declaration->language == LANGUAGE_GO;
	size_t package = is_go ? go_package_length(declaration) : 0;

	if (!arguments || !(is_go || declaration->language == LANGUAGE_RUST) ||
	    !string_starts(name, own) || (text->count > start && is_in_word(*vector_last(text))))
		return 0;
	text_bytes(text, own + package, arguments - own - package);
	return strlen(own);
}

/* The references in Rust's function types need no lifetime. */
void write_type_name(const struct declaration *declaration, const char *name, struct text *text)
{
	bool needs_lifetime = declaration->language == LANGUAGE_RUST && !strstr(name, "fn(") &&
			      !strstr(name, "::Fn");

	for (size_t start = text->count; *name;) {
		size_t skipped = write_instance(declaration, name, start, text)
					 ?: skip_needless(declaration, name, start, text);

		if (!skipped)
			text_char(text, *name);
		if (!skipped && *name == '&' && needs_lifetime)
			text_add(text, RUST_LIFETIME " ");
		name += MAX(skipped, 1);
	}
}

static void write_qualifiers(unsigned qualifiers, struct text *text)
{
	static const char *const words[] = { "const ", "volatile ", "__restrict ", "_Atomic " };

	array_each (word, words)
		text_add(text, qualifiers & BIT(word - words) ? *word : "");
}

static const char *integer_of_size(u64 size)
{
	return size == 1 ? "char" : size == 2 ? "short" : size == 8 ? "long" : "int";
}

static void write_indent(const struct declarator_writer *writer, struct text *text)
{
	text_repeat(text, ' ', SOURCE_INDENT * (long)writer->indent);
}

void write_before_member(struct declarator_writer *writer, const struct declared_member *member,
			 enum visibility *current, struct text *text)
{
	static const char *const labels[] = { "public", "protected", "private" };

	if (writer->declaration->language == LANGUAGE_CXX && member->visibility != *current)
		text_format(text, "%*s%s:\n", SOURCE_INDENT * (writer->indent - 1), "",
			    labels[member->visibility]);
	*current = member->visibility;
	if (member->boundary) {
		write_indent(writer, text);
		text_format(text, "unsigned %s :0;\n", integer_of_size(member->boundary));
	}
}

bool states_own_alignment(const struct type_syntax *whole)
{
	u64 of_members = 1;

	for (u32 i = 0; i < whole->member_count; i++)
		of_members = MAX(of_members, placement_alignment(whole, &whole->members[i]));
	return whole->stated_alignment > of_members;
}

static void write_attribute(bool is_packed, u64 alignment, struct text *text)
{
	if (!is_packed && !alignment)
		return;
	text_format(text, " __attribute__((%s%s", is_packed ? "packed" : "",
		    is_packed && alignment ? ", " : "");
	if (alignment)
		text_format(text, "aligned(%" PRIu64 ")", alignment);
	text_add(text, "))");
}

void write_attributes(const struct type_syntax *whole, struct text *text)
{
	write_attribute(whole->packing == 1,
			states_own_alignment(whole) ? whole->stated_alignment : 0, text);
}

static void write_enumerators(const struct type_syntax *type, struct text *text)
{
	text_add(text, " {");
	for (u32 i = 0; i < type->member_count; i++) {
		const struct declared_member *one = &type->members[i];

		text_format(text, "%s %s", i ? "," : "", one->name ?: "?");
		if (one->position != (i ? one[-1].position + 1 : 0))
			text_format(text, " = %" PRId64, (s64)one->position);
	}
	text_add(text, " }");
	write_attribute(type->size < sizeof(int), 0, text);
}

static void write_body(struct declarator_writer *writer, const struct type_syntax *type,
		       struct text *text)
{
	enum visibility current =
		string_equals(type->word, "class") ? VISIBLE_PRIVATE : VISIBLE_PUBLIC;

	text_add(text, " {\n");
	writer->indent++;
	for (u32 i = 0; i < type->member_count && writer->steps < MOST_STEPS; i++) {
		write_before_member(writer, &type->members[i], &current, text);
		write_indent(writer, text);
		write_member(writer, &type->members[i], text);
		text_add(text, ";\n");
	}
	writer->indent--;
	write_indent(writer, text);
	text_char(text, '}');
	write_attributes(type, text);
}

void declarator_writer_rewind(struct declarator_writer *writer)
{
	vector_each (written, &writer->types)
		written->has_body = false;
	writer->tags_shared = true;
	writer->steps = 0;
}

/* In C a tag has the scope of the file, so a new one starts with the name of the struct. */
static void write_new_tag(const struct declarator_writer *writer,
			  const struct written_type *written, struct text *text)
{
	const struct declaration *declaration = writer->declaration;
	const char *outer = declaration->language == LANGUAGE_C
				    ? declaration->whole->name ?: declaration->alias
				    : NULL;

	text_format(text, "%s_type_%td", outer ?: "member", written - writer->types.items + 1);
}

/*
 * A tag or an enumerator may be defined only once. An anonymous member never gets a tag, although
 * debug info may give two of them one type.
 */
static void write_specifier(struct declarator_writer *writer, const struct type_syntax *type,
			    bool is_anonymous_member, struct text *text)
{
	struct written_type *written = type->is_defined_in_place && !is_anonymous_member
					       ? dict_add(&writer->types, (uintptr_t)type)
					       : NULL;
	bool has_new_tag = written && written->is_shared && writer->tags_shared;
	bool has_tag = type->name || has_new_tag;
	bool has_body = type->word && type->is_defined_in_place &&
			!(written && written->has_body) && !(type->name && writer->is_brief);

	if (type->word && (has_body || writer->declaration->language == LANGUAGE_C))
		text_format(text, "%s%s", type->word, has_tag ? " " : "");
	if (has_new_tag)
		write_new_tag(writer, written, text);
	else
		write_type_name(writer->declaration, type->name ?: has_body ? "" : "?", text);
	if (written) {
		written->is_shared |= written->has_body && !type->name;
		written->has_body = true;
	}
	if (!has_body)
		return;
	if (writer->is_brief)
		text_add(text, " {...}");
	else if (type->form == SYNTAX_ENUM)
		write_enumerators(type, text);
	else
		write_body(writer, type, text);
}

static void write_c_type(struct declarator_writer *writer, const struct type_syntax *type,
			 const char *name, struct text *text);

static void write_parameters(struct declarator_writer *writer, const struct type_syntax *function,
			     struct text *text)
{
	text_char(text, '(');
	for (u32 i = 0; i < function->member_count && writer->steps < MOST_STEPS; i++) {
		text_add(text, i ? ", " : "");
		if (function->members[i].type)
			write_c_type(writer, function->members[i].type, "", text);
		else
			text_add(text, "...");
	}
	if (!function->member_count && function->has_length &&
	    writer->declaration->language == LANGUAGE_C)
		text_add(text, "void");
	text_char(text, ')');
}

/* A declarator grows outwards from the name: pointers to the left, and the rest to the right. */
static void write_step(struct declarator_writer *writer, const struct type_syntax *type,
		       unsigned qualifiers, bool follows_pointer, struct text *declarator)
{
	struct text grown = { 0 };

	if (type->form == SYNTAX_POINTER) {
		text_add(&grown, type->word);
		write_qualifiers(qualifiers, &grown);
		text_add(&grown, text_string(declarator));
	} else {
		text_format(&grown, follows_pointer ? "(%s)" : "%s", text_string(declarator));
	}
	if (type->form == SYNTAX_FUNCTION)
		write_parameters(writer, type, &grown);
	else if (type->form == SYNTAX_ARRAY && type->has_length)
		text_format(&grown, "[%" PRIu64 "]", type->length);
	else if (type->form == SYNTAX_ARRAY)
		text_add(&grown, "[]");
	text_deinit(declarator);
	*declarator = grown;
}

static bool is_step(const struct type_syntax *type)
{
	return type->form == SYNTAX_QUALIFIER || type->form == SYNTAX_POINTER ||
	       type->form == SYNTAX_ARRAY || type->form == SYNTAX_FUNCTION;
}

/* The qualifiers of an array are those of its elements. */
static void write_c_type(struct declarator_writer *writer, const struct type_syntax *type,
			 const char *name, struct text *text)
{
	AUTO_TEXT struct text declarator = { 0 };
	unsigned qualifiers = 0;
	bool follows_pointer = false;

	if (writer->depth == DEEPEST_DECLARATOR || ++writer->steps >= MOST_STEPS)
		return;
	writer->depth++;
	text_add(&declarator, name);
	for (int steps = 0; type && is_step(type) && steps < DEEPEST_DECLARATOR;
	     steps++, type = type->target) {
		qualifiers |= type->qualifier;
		if (type->form == SYNTAX_QUALIFIER)
			continue;
		write_step(writer, type, qualifiers, follows_pointer, &declarator);
		follows_pointer = type->form == SYNTAX_POINTER;
		qualifiers = type->form == SYNTAX_ARRAY ? qualifiers : 0;
	}
	write_qualifiers(qualifiers, text);
	if (type)
		write_specifier(writer, type, !declarator.count && !type->name, text);
	else
		text_add(text, "void");
	if (declarator.count)
		text_format(text, " %s", text_string(&declarator));
	writer->depth--;
}

/* The compilers of Rust and Go name every type in full, but for Rust's arrays. */
static void write_named_type(struct declarator_writer *writer, const struct type_syntax *type,
			     struct text *text)
{
	bool is_rust = writer->declaration->language == LANGUAGE_RUST;

	if (!type || type->name || writer->depth == DEEPEST_DECLARATOR) {
		write_type_name(writer->declaration, type && type->name ? type->name : "()", text);
		return;
	}
	if (type->form == SYNTAX_POINTER)
		text_add(text, is_rust ? "*const " : "*");
	else if (type->form == SYNTAX_ARRAY && is_rust)
		text_char(text, '[');
	else if (type->form == SYNTAX_ARRAY)
		text_format(text, "[%" PRIu64 "]", type->length);
	writer->depth++;
	write_named_type(writer, type->target, text);
	writer->depth--;
	if (type->form == SYNTAX_ARRAY && is_rust)
		text_format(text, "; %" PRIu64 "]", type->length);
}

static bool is_rust_keyword(const char *name)
{
	static const char keywords[] =
		" abstract as async await become box break const continue do dyn else enum extern "
		"false final fn for gen if impl in let loop macro match mod move mut override priv "
		"pub ref return static struct trait true try type typeof unsafe unsized use "
		"virtual where while yield ";
	AUTO_FREE char *word = string_format(" %s ", name);

	return strstr(keywords, word) != NULL;
}

void write_member(struct declarator_writer *writer, const struct declared_member *member,
		  struct text *text)
{
	enum source_language language = writer->declaration->language;

	if (language == LANGUAGE_RUST || language == LANGUAGE_GO) {
		if (language == LANGUAGE_RUST && member->name && is_rust_keyword(member->name))
			text_add(text, "r#");
		if (!member->is_embedded)
			text_format(text, "%s%s ", member->name ?: "_",
				    language == LANGUAGE_RUST ? ":" : "");
		write_named_type(writer, member->type, text);
		return;
	}
	text_add(text, member->is_mutable ? "mutable " : "");
	write_c_type(writer, member->type, member->name ?: "", text);
	if (member->bits)
		text_format(text, ":%u", member->bits);

	/* gcc repeats the alignment of a member's type, which counts only against packing. */
	bool is_repeated = member->stated_alignment <= 1 ||
			   (member->stated_alignment <= member->type->alignment &&
			    !member->is_packed && !writer->declaration->whole->packing);
	write_attribute(member->is_packed, is_repeated ? 0 : member->stated_alignment, text);
}
