#include "analysis/diff/run_table.h"

#include "analysis/diff/names.h"
#include "analysis/table/table.h"

struct known_row {
	u32 key; /* its names */
};

struct reducer {
	const struct diff_run *run;
	struct table table;
	struct interner *texts;
	DICT(struct known_row) known;
	struct text joined, scratch;
};

static u32 intern_names(struct reducer *reducer, u32 row)
{
	const struct diff_run *run = reducer->run;
	struct text *names = &reducer->joined;

	names->count = 0;
	for (size_t key = 0; key < run->keys.count; key++) {
		const struct field *field = run_key(run, key);

		name_in_baseline(field->key,
				 table_key_value(&reducer->table, row, field)->label.text,
				 &run->renames, names);
		text_char(names, '\0');
	}
	return interner_add(reducer->texts, names->items, names->count);
}

static u32 intern_labels(struct reducer *reducer, u32 row)
{
	const struct diff_run *run = reducer->run;
	struct text *labels = &reducer->joined;

	if (!run->query.options.style.verbose)
		return NO_ID;
	labels->count = 0;
	for (size_t key = 0; key < run->keys.count; key++) {
		struct label label =
			table_label(&reducer->table, row, run_key(run, key), &reducer->scratch);

		text_bytes(labels, label.text, label.length);
		text_char(labels, '\0');
	}
	return interner_add(reducer->texts, labels->items, labels->count);
}

/* Several rows of the table have the same names if they differ only in the size of their periods.
 */
static struct run_row *find_row(struct reducer *reducer, struct run_table *reduced, u32 row)
{
	u32 names = intern_names(reducer, row), index = dict_intern(&reducer->known, names);

	if (index == reduced->rows.count)
		vector_push(&reduced->rows, { names, intern_labels(reducer, row) });
	return &reduced->rows.items[index];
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
static void add_rows(struct reducer *reducer, struct run_table *reduced)
{
	const struct table *table = &reducer->table;
	const struct totals *totals = &table->grand_total;

	vector_each (row, &table->shown) {
		const u64 *sums = table_sums(table, *row, 0);
		double grain = grain_of(table, *row);

		add_samples(&find_row(reducer, reduced, *row)->expense, sums[SUM_SAMPLES],
			    table_row_period(table, *row, 0), grain);
		add_samples(&reduced->selected, sums[SUM_SAMPLES], sums[SUM_PERIOD], grain);
	}
	add_samples(&reduced->total, totals->samples, totals->period,
		    expense_grain(&reduced->selected, mean_period(totals)));
}

void run_table_init(struct run_table *table, const struct diff_run *run,
		    const struct event_set *event_set, struct interner *texts)
{
	struct reducer reducer = { run, .texts = texts };

	*table = (struct run_table){ true, run_has_samples(run, event_set),
				     .selected.is_present = true };
	table_init(&reducer.table, &run->source, &run->query, event_set);
	add_rows(&reducer, table);
	table_deinit(&reducer.table);
	dict_deinit(&reducer.known);
	text_deinit(&reducer.joined);
	text_deinit(&reducer.scratch);
}

void run_table_deinit(struct run_table *table)
{
	vector_deinit(&table->rows);
}
