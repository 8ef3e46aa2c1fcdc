#include "analysis/diff/names.h"

#include <ctype.h>

#include "binary/symbols/name_parts.h"

/*
 * With -v a binary's label includes its directory. Two builds seldom share that, so it is dropped.
 */
void name_in_baseline(const struct key *key, const char *label, const rename_vector *renames,
		      struct text *text)
{
	if (string_equals(key->name, "dso"))
		text_add(text, renames_old_object(renames, path_base(label)));
	else if (string_equals(key->name, "comm"))
		renames_add_old_comm(renames, label, text);
	else
		text_add(text, label);
}

void name_without_clone(const char *name, struct text *text)
{
	text_bytes(text, name, name_length_without_clone(name));
}

/* Drops the offset from "struct node +16 (key)", so that a member that has moved still matches. */
static void add_without_offset(const char *name, struct text *text)
{
	const char *offset = strrchr(name, '+'), *member = offset ? strstr(offset, " (") : NULL;

	if (member)
		text_bytes(text, name, offset - name);
	text_add(text, member ? member : name);
}

/* Hashes the word, as a part of a sum in which the order of words does not count. */
static u64 hash_word(const char *word, size_t length)
{
	static const char *const silent[] = { "int", "signed", "struct", "class" };
	AUTO_FREE char *copy = string_format("%.*s", (int)length, word);

	array_each (one, silent) {
		if (string_equals(copy, *one))
			return 0;
	}
	if (isdigit((u8)*copy))
		copy[strcspn(copy, "uUlL")] = '\0';
	return hash_string(1, copy);
}

/*
 * Compilers spell one type differently: "long unsigned int" or "unsigned long", "char const*" or
 * "const char *", and "16" or "16UL". So each run of words becomes a number, and spaces are
 * dropped.
 */
static void add_without_spelling(const char *name, struct text *text)
{
	for (const char *at = name; *at;) {
		u64 words = 0;

		while (*at == ' ' || *at == '_' || isalnum((u8)*at)) {
			const char *word = at += strspn(at, " ");

			while (*at == '_' || isalnum((u8)*at))
				at++;
			words += at > word ? hash_word(word, at - word) : 0;
		}
		text_hex(text, words, 0);
		if (*at)
			text_char(text, *at++);
	}
}

void name_loosely(const struct key *key, const char *name, struct text *text)
{
	AUTO_TEXT struct text type = { 0 };

	if (string_equals(key->name, "typeoff"))
		add_without_offset(name, &type);
	if (string_equals(key->name, "symbol"))
		name_without_clone(name, text);
	else if (key->needs == NEEDS_TYPES)
		add_without_spelling(type.count ? text_string(&type) : name, text);
	else
		text_add(text, name);
}

void names_admit_clones(struct name_set *symbols, const struct profile *profile)
{
	AUTO_TEXT struct text plain = { 0 };
	struct interner wanted = { 0 };

	for (u32 i = 0; i < interner_count(&symbols->names); i++) {
		plain.count = 0;
		name_without_clone(interner_value(&symbols->names, i), &plain);
		interner_string(&wanted, text_string(&plain));
	}
	for (size_t i = 0; interner_count(&wanted) && i < profile->tally.locations.count; i++) {
		const struct symbol *symbol = profile->sites[i].symbol;

		plain.count = 0;
		name_without_clone(symbol ? symbol_name(symbol) : "", &plain);
		if (symbol && interner_find(&wanted, plain.items, plain.count) != NO_ID)
			interner_string(&symbols->names, symbol_name(symbol));
	}
	interner_deinit(&wanted);
}
