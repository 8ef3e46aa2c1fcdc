#include "view/text/thread_table_text.h"

#include <stdio.h>

static int widen(int width, s64 id)
{
	return MAX(width, snprintf(NULL, 0, "%" PRId64, id));
}

static int width_of_column(const struct thread_table *table, u32 event)
{
	u64 largest = 0;

	for (u32 row = 0; row < table->rows.count; row++)
		largest = MAX(largest, thread_table_count(table, row, event));
	return MAX((int)strlen(table->events->all.items[event].name),
		   snprintf(NULL, 0, "%" PRIu64, largest));
}

void thread_table_print(const struct thread_table *table, struct output *output)
{
	AUTO_FREE int *widths = NEW_ARRAY(int, table->events->all.count);
	int pid_width = strlen("PID"), tid_width = strlen("TID");
	struct text *text = &output->text;

	vector_each (row, &table->rows) {
		pid_width = widen(pid_width, row->key.pid);
		tid_width = widen(tid_width, row->key.tid);
	}
	text_format(text, "# %*s  %*s", pid_width, "PID", tid_width, "TID");
	vector_each (event, &table->columns) {
		widths[*event] = width_of_column(table, *event);
		text_format(text, "  %*s", widths[*event], table->events->all.items[*event].name);
	}
	text_char(text, '\n');
	vector_each (row, &table->rows) {
		text_format(text, "  %*d  %*d", pid_width, row->key.pid, tid_width, row->key.tid);
		vector_each (event, &table->columns)
			text_format(text, "  %*" PRIu64, widths[*event],
				    thread_table_count(table, row - table->rows.items, *event));
		text_char(text, '\n');
	}
}
