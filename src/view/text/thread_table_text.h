/* The table of `report -T`. */
#pragma once

#include "analysis/table/thread_table.h"
#include "base/output.h"

void thread_table_print(const struct thread_table *table, struct output *output);
