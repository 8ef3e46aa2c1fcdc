/* What `annotate --data-type` and its statistics print. */
#pragma once

#include "analysis/types/layout.h"
#include "analysis/types/statistics.h"
#include "view/text/annotate/annotate.h"

/* Comment lines that say how many samples got a type, and whether they were moved for skid. */
void type_coverage_print(const struct type_coverage *coverage, struct text *text);

void layout_print(const struct layout *layout, const struct listing_style *style,
		  struct text *text);

void type_statistics_print_reasons(const struct type_statistics *statistics, struct text *text);
void type_statistics_print_mnemonics(const struct type_statistics *statistics, struct text *text);
