#include "analysis/table/dimension.h"

#include "base/radix.h"

enum {
	MODE_PREFIX_LENGTH = 4
}; /* "[k] " */

static const struct text *format(struct dimension *dimension, const struct subject *subject)
{
	dimension->scratch.count = 0;
	dimension->field->key->format(subject, &dimension->scratch);
	return &dimension->scratch;
}

static struct key_value identity_of(struct dimension *dimension, const struct subject *subject)
{
	if (dimension->field->key->identify)
		return dimension->field->key->identify(subject);

	const struct text *text = format(dimension, subject);
	return key_number(interner_add(&dimension->texts, text->items, text->count));
}

static struct label label_of(struct dimension *dimension, const struct subject *subject,
			     struct key_value identity)
{
	if (!dimension->field->key->identify)
		return (struct label){ interner_value(&dimension->texts, identity.number),
				       interner_size(&dimension->texts, identity.number) };

	const struct text *text = format(dimension, subject);
	return (struct label){ arena_copy(&dimension->arena, text->items, text->count),
			       text->count };
}

void dimension_identify(struct dimension *dimension, struct subject *subjects, size_t count,
			u32 *ids)
{
	const struct key *key = dimension->field->key;
	struct key_value identities[HASH_BATCH];

	for (size_t i = 0; i < count; i++) {
		subjects[i].trace_field = &dimension->field->trace;
		identities[i] = identity_of(dimension, &subjects[i]);
	}
	dict_intern_many(&dimension->values, identities, count, ids);
	for (size_t i = 0; i < count; i++) {
		struct dimension_value *value = &dimension->values.items[ids[i]];
		bool is_new = !value->label.text;

		if (is_new)
			value->label = label_of(dimension, &subjects[i], identities[i]);
		if (is_new || !key->of_code)
			value->width = MAX(value->width, key->width ? key->width(&subjects[i])
								    : (int)value->label.length);
	}
}

static int compare_values(const void *left, const void *right, void *data)
{
	const struct dimension *dimension = data;
	const struct dimension_value *a = &dimension->values.items[*(const u32 *)left];
	const struct dimension_value *b = &dimension->values.items[*(const u32 *)right];
	const struct key *key = dimension->field->key;

	if (key->order == ASCENDING)
		return COMPARE(a->key.number, b->key.number);
	if (key->order == DESCENDING)
		return COMPARE(b->key.number, a->key.number);
	/* Right-aligned text is a number, so a longer text is a larger value. */
	if (key->is_right_aligned && !dimension->field->trace.is_string &&
	    a->label.length != b->label.length)
		return COMPARE(a->label.length, b->label.length);

	size_t skipped = key->order == BY_TEXT_AFTER_MODE ? MODE_PREFIX_LENGTH : 0;
	int order = strcmp(a->label.text + skipped, b->label.text + skipped);
	return order ? order : strcmp(a->label.text, b->label.text);
}

/* Unknown values can be very many, so they are radix sorted instead of compared. */
void dimension_rank(struct dimension *dimension)
{
	struct dimension_value *values = dimension->values.items;
	VECTOR(struct tagged_key) unknown = { 0 };
	id_vector known = { 0 };
	u32 rank = 0;

	for (u32 id = 0; id < dimension->values.count; id++) {
		if (values[id].label.rank)
			continue; /* it came with its rank, from addresses_finish() */
		if (values[id].key.scope)
			vector_push(&unknown, { values[id].key.scope, id });
		else
			vector_push(&known, id);
	}
	vector_sort(&known, compare_values, dimension);
	for (size_t i = 0; i < known.count; i++) {
		rank += i && compare_values(&known.items[i - 1], &known.items[i], dimension) != 0;
		values[known.items[i]].label.rank = rank;
	}
	radix_sort(unknown.items, unknown.count, NULL);
	vector_each (value, &unknown)
		value->key = values[value->item].key.number;
	radix_sort(unknown.items, unknown.count, NULL);
	vector_each (value, &unknown)
		values[value->item].label.rank = ++rank;
	vector_deinit(&known);
	vector_deinit(&unknown);
}

void dimension_deinit(struct dimension *dimension)
{
	dict_deinit(&dimension->values);
	interner_deinit(&dimension->texts);
	arena_deinit(&dimension->arena);
	text_deinit(&dimension->scratch);
}
