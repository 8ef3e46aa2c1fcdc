/* The hottest blocks, as `report --total-cycles` prints them. */
#pragma once

#include "analysis/blocks.h"
#include "view/text/table_layout.h"

void blocks_print(const struct blocks *blocks, const ranked_block_vector *ranked,
		  const struct table_style *style, const struct key_style *values,
		  struct text *text);
