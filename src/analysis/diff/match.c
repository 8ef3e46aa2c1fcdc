/* Builds the rows of a comparison from the runs' tables. */
#include "analysis/diff/comparison.h"
#include "analysis/diff/names.h"

struct matcher {
	struct comparison *comparison;
	const struct interner *run_texts;
	struct interner identities; /* each is an array with a name id for every key */
	id_vector rows;		    /* for each identity, its row in the comparison */
	id_vector identity;
	const struct side *side;	 /* whose runs are being added */
	VECTOR(struct expense) expenses; /* by row, in the run that is being added */
	struct text scratch;
};

static u32 add_row(struct matcher *matcher)
{
	struct comparison *comparison = matcher->comparison;

	vector_extend(&matcher->expenses, 1);
	vector_extend(&comparison->expenses, comparison->side_count);
	vector_extend(&comparison->names, comparison->key_count);
	return comparison->row_count++;
}

static const char *next_string(const char *string)
{
	return string + strlen(string) + 1;
}

static bool is_line(const struct comparison *comparison, size_t key)
{
	return key_is_line(run_key(comparison->runs, key)->key);
}

static void identify(struct matcher *matcher, const struct run_row *row)
{
	struct comparison *comparison = matcher->comparison;
	const char *own = interner_value(matcher->run_texts, row->names);
	struct text *name = &matcher->scratch;

	matcher->identity.count = 0;
	for (size_t key = 0; key < comparison->key_count; key++, own = next_string(own)) {
		name->count = 0;
		if (is_line(comparison, key))
			line_shifts_add_old_label(&matcher->side->line_shifts, own, name);
		else
			text_add(name, own);
		vector_push(&matcher->identity,
			    interner_add(&comparison->texts, text_string(name), name->count));
	}
}

static void set_verbose_labels(struct matcher *matcher, u32 row, const char *label)
{
	struct comparison *comparison = matcher->comparison;

	for (size_t key = 0; key < comparison->key_count; key++, label = next_string(label)) {
		if (!is_line(comparison, key))
			comparison_names(comparison, row)[key].label =
				interner_add(&comparison->texts, label, strlen(label));
	}
}

/* The comparison's row for a row of a run's table. */
static u32 find_row(struct matcher *matcher, const struct run_row *row)
{
	identify(matcher, row);

	const id_vector *identity = &matcher->identity;
	u32 id = interner_add(&matcher->identities, identity->items, identity->count * sizeof(u32));
	if (id < matcher->rows.count)
		return matcher->rows.items[id];

	u32 added = add_row(matcher);
	for (size_t key = 0; key < identity->count; key++)
		comparison_names(matcher->comparison, added)[key] =
			(struct row_name){ identity->items[key], identity->items[key] };
	if (row->labels != NO_ID)
		set_verbose_labels(matcher, added, interner_value(matcher->run_texts, row->labels));
	vector_push(&matcher->rows, added);
	return added;
}

/* The unmatched rows that share a loose name: old ones that this side lacks, and new ones. */
struct leftovers {
	u32 old_count, new_count, old_row, new_row;
};

static u32 loose_identity(struct matcher *matcher, u32 row, struct interner *identities)
{
	const struct comparison *comparison = matcher->comparison;
	struct text *names = &matcher->scratch;

	names->count = 0;
	for (size_t key = 0; key < comparison->key_count; key++) {
		name_loosely(
			run_key(comparison->runs, key)->key,
			comparison_text(comparison, comparison_names(comparison, row)[key].name),
			names);
		text_char(names, '\0');
	}
	return interner_add(identities, names->items, names->count);
}

/*
 * Moves the side's cost from the new row to the old one. The new row remains but is present on no
 * side, and its name leads later sides to the old row.
 */
static void join_rows(struct matcher *matcher, size_t side, u32 old_row, u32 new_row)
{
	struct expense *moved = comparison_expense(matcher->comparison, new_row, side);

	*comparison_expense(matcher->comparison, old_row, side) = *moved;
	*moved = (struct expense){ 0 };
	matcher->rows.items[new_row - FIRST_NAMED_ROW] = old_row;
}

/* Joins a row that has disappeared with a new one, if they alone have the same loose name. */
static void join_leftovers(struct matcher *matcher, size_t side, u32 first_new)
{
	const struct comparison *comparison = matcher->comparison;
	VECTOR(struct leftovers) groups = { 0 };
	struct interner identities = { 0 };

	vector_each (target, &matcher->rows) {
		u32 row = FIRST_NAMED_ROW + (target - matcher->rows.items);
		bool is_joined = *target != row;

		if (row < first_new &&
		    (is_joined || comparison_expense(comparison, row, side)->is_present))
			continue;

		u32 id = loose_identity(matcher, row, &identities);
		struct leftovers *group =
			id < groups.count ? &groups.items[id] : vector_extend(&groups, 1);
		*(row < first_new ? &group->old_row : &group->new_row) = row;
		*(row < first_new ? &group->old_count : &group->new_count) += 1;
	}
	vector_each (group, &groups) {
		if (group->old_count == 1 && group->new_count == 1)
			join_rows(matcher, side, group->old_row, group->new_row);
	}
	vector_deinit(&groups);
	interner_deinit(&identities);
}

static void add_run(struct matcher *matcher, size_t side, const struct run_table *table)
{
	matcher->expenses.count = 0;
	vector_push(&matcher->expenses, table->total);
	vector_push(&matcher->expenses, table->selected);
	vector_extend(&matcher->expenses, matcher->comparison->row_count - FIRST_NAMED_ROW);
	vector_each (row, &table->rows) {
		u32 matched = find_row(matcher, row);

		expense_add(&matcher->expenses.items[matched], &row->expense);
	}
	comparison_add_run(matcher->comparison, side, matcher->expenses.items);
}

static void add_side(struct matcher *matcher, size_t index, const struct pairing *pairing)
{
	const struct comparison *comparison = matcher->comparison;
	const struct side *side = matcher->side = &comparison->sides[index];
	u32 first_new = comparison->row_count;

	for (size_t run = side->first_run; run < side->first_run + side->run_count; run++) {
		if (pairing->tables[run].has_event)
			add_run(matcher, index, &pairing->tables[run]);
	}
	if (index && !comparison->options->exact_names)
		join_leftovers(matcher, index, first_new);
}

void comparison_match(struct comparison *comparison, const struct pairings *pairings,
		      const struct pairing *pairing)
{
	struct matcher matcher = { comparison, &pairings->texts };

	while (comparison->row_count < FIRST_NAMED_ROW)
		add_row(&matcher);
	for (size_t side = 0; side < comparison->side_count; side++)
		add_side(&matcher, side, pairing);
	interner_deinit(&matcher.identities);
	vector_deinit(&matcher.rows);
	vector_deinit(&matcher.expenses);
	vector_deinit(&matcher.identity);
	text_deinit(&matcher.scratch);
}
