#include "analysis/table/thread_table.h"

#include "base/sort.h"

void thread_table_init(struct thread_table *table, const struct session *session)
{
	const struct events *events = session_events(session);
	AUTO_FREE bool *has_counts = NEW_ARRAY(bool, events->all.count);
	VECTOR(struct thread_total) totals = { 0 };

	*table = (struct thread_table){ events };
	vector_each (total, &session->census.thread_totals)
		vector_push(&totals, *total);
	vector_sort_by(&totals, time);
	vector_each (total, &totals) {
		u32 row = dict_intern(&table->rows, { total->key.pid, total->key.tid });

		dict_add(&table->cells, { row, total->key.event })->count = total->value;
		has_counts[total->key.event] = true;
	}
	for (u32 event = 0; event < events->all.count; event++) {
		if (has_counts[event])
			vector_push(&table->columns, event);
	}
	vector_deinit(&totals);
}

void thread_table_deinit(struct thread_table *table)
{
	vector_deinit(&table->columns);
	dict_deinit(&table->rows);
	dict_deinit(&table->cells);
}

u64 thread_table_count(const struct thread_table *table, u32 row, u32 event)
{
	const struct thread_cell *cell = dict_find(&table->cells, { row, event });

	return cell ? cell->count : 0;
}
