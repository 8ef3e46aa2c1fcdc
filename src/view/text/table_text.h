/* A table as `perf report --stdio` prints it. */
#pragma once

#include "base/output.h"
#include "view/text/table_layout.h"

/* "Samples: 12K of event 'cycles'". */
void table_print_sample_count(u64 samples, const struct section *section, struct text *text);

void table_print_title(const struct table *table, const struct table_style *style,
		       struct text *text);

/* The title, the headings, and the rows with their call graphs, which all workers build. */
void table_print(const struct table *table, const struct table_style *style, struct pool *pool,
		 struct output *output);
