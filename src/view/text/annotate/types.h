/* What `annotate --data-type` and its statistics print. */
#pragma once

#include "analysis/data/layout_sharing.h"
#include "analysis/data/statistics.h"
#include "view/text/annotate/annotate.h"

/* Comment lines that say how many samples got a type, and whether they were moved for skid. */
void type_coverage_print(const struct type_coverage *coverage, struct text *text);

void layout_print(const struct layout *layout, const struct layout_sharing *sharing,
		  const struct listing_style *style, struct text *text);

/*
 * The parts of its lines. A declarator is a member's name with the sign after it, and a gap is a
 * hole or the border of a cache line.
 */
void layout_print_costs(const struct layout *layout, const struct layout_row *row,
			const struct listing_style *style, struct text *text);
void layout_print_member_name(const struct layout_row *row, struct text *text);
void layout_print_declarator(const struct layout_row *row, struct text *text);
void layout_print_gap(const struct layout_row *row, struct text *text);

/* The function's name is fitted to `name_width`, unless that is 0. */
void layout_print_toucher(const struct layout *layout, const struct toucher *toucher,
			  const struct listing_style *style, int name_width, struct text *text);

void type_statistics_print_reasons(const struct type_statistics *statistics, struct text *text);
void type_statistics_print_mnemonics(const struct type_statistics *statistics, struct text *text);
