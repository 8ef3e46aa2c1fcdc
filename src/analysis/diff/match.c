/* Builds the rows of a comparison from the runs' tables, which are built one at a time. */
#include "analysis/diff/comparison.h"
#include "analysis/diff/names.h"
#include "analysis/table/table.h"

struct matcher {
	struct comparison *comparison;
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

static void identify(struct matcher *matcher, const struct diff_run *run, const struct table *table,
		     u32 row)
{
	struct text *name = &matcher->scratch;

	matcher->identity.count = 0;
	for (size_t key = 0; key < run->keys.count; key++) {
		const struct field *field = run_key(run, key);

		name->count = 0;
		name_in_baseline(field->key, table_key_value(table, row, field)->label.text,
				 &run->renames, &matcher->side->line_shifts, name);
		vector_push(&matcher->identity, interner_add(&matcher->comparison->texts,
							     text_string(name), name->count));
	}
}

static u32 verbose_label(struct matcher *matcher, const struct table *table, u32 row,
			 const struct field *field)
{
	struct label label = table_label(table, row, field, &matcher->scratch);

	return interner_add(&matcher->comparison->texts, label.text, label.length);
}

/* The comparison's row for a row of a run's table. */
static u32 find_row(struct matcher *matcher, const struct diff_run *run, const struct table *table,
		    u32 row)
{
	identify(matcher, run, table, row);

	const id_vector *identity = &matcher->identity;
	u32 id = interner_add(&matcher->identities, identity->items, identity->count * sizeof(u32));
	if (id < matcher->rows.count)
		return matcher->rows.items[id];

	u32 added = add_row(matcher);
	for (size_t key = 0; key < identity->count; key++) {
		const struct field *field = run_key(run, key);
		bool is_verbose = run->query.options.style.verbose && !key_is_line(field->key);
		u32 name = identity->items[key];

		comparison_names(matcher->comparison, added)[key] = (struct row_name){
			name, is_verbose ? verbose_label(matcher, table, row, field) : name
		};
	}
	vector_push(&matcher->rows, added);
	return added;
}

static double mean_period(const struct totals *totals)
{
	return totals->samples ? (double)totals->period / (double)totals->samples : 0;
}

static double grain_of(const struct table *table, u32 row)
{
	const struct field *last = query_key(table->query, table->query->keys.count - 1);

	return last->key == &period_size_key ? (double)table_key_value(table, row, last)->key.number
					     : mean_period(&table->grand_total);
}

static void add_samples(struct expense *sum, u64 samples, u64 period, double grain)
{
	expense_add(sum, &(struct expense){ samples, period, (double)period * grain,
					    .is_present = true });
}

/*
 * Adds rows in their shown order, which does not depend on ids, so that floating-point rounding is
 * the same for any --jobs.
 */
static void add_table(struct matcher *matcher, const struct diff_run *run,
		      const struct table *table)
{
	const struct totals *totals = &table->grand_total;
	struct expense selected = { .is_present = true };

	vector_each (row, &table->shown) {
		const u64 *sums = table_sums(table, *row, 0);
		u32 matched = find_row(matcher, run, table, *row);
		double grain = grain_of(table, *row);

		add_samples(&matcher->expenses.items[matched], sums[SUM_SAMPLES],
			    table_row_period(table, *row, 0), grain);
		add_samples(&selected, sums[SUM_SAMPLES], sums[SUM_PERIOD], grain);
	}
	matcher->expenses.items[ROW_SELECTED] = selected;
	add_samples(&matcher->expenses.items[ROW_TOTAL], totals->samples, totals->period,
		    expense_grain(&selected, mean_period(totals)));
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

static void add_run(struct matcher *matcher, size_t side, size_t index)
{
	struct comparison *comparison = matcher->comparison;
	const struct diff_run *run = &comparison->runs[index];
	struct table table;

	vector_each (expense, &matcher->expenses)
		*expense = (struct expense){ 0 };
	table_init(&table, &run->source, &run->query, comparison->event_sets[index]);
	add_table(matcher, run, &table);
	table_deinit(&table);
	comparison_add_run(comparison, side, matcher->expenses.items);
}

static void add_side(struct matcher *matcher, size_t index)
{
	const struct comparison *comparison = matcher->comparison;
	const struct side *side = matcher->side = &comparison->sides[index];
	u32 first_new = comparison->row_count;

	for (size_t run = side->first_run; run < side->first_run + side->run_count; run++) {
		if (comparison->event_sets[run])
			add_run(matcher, index, run);
	}
	if (index && !comparison->options->exact_names)
		join_leftovers(matcher, index, first_new);
}

void comparison_match(struct comparison *comparison)
{
	struct matcher matcher = { comparison };

	while (comparison->row_count < FIRST_NAMED_ROW)
		add_row(&matcher);
	for (size_t side = 0; side < comparison->side_count; side++)
		add_side(&matcher, side);
	interner_deinit(&matcher.identities);
	vector_deinit(&matcher.rows);
	vector_deinit(&matcher.expenses);
	vector_deinit(&matcher.identity);
	text_deinit(&matcher.scratch);
}
