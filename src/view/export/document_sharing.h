/* `perch c2c report --format json`. Each beginning includes the only table. */
#pragma once

#include "analysis/data/hitm_table.h"
#include "view/export/document.h"

/* For a timer's samples, with the first `count` lines. */
void document_begin_sharing(struct document *document, const struct sharing *sharing, size_t count);
void document_begin_hitm_table(struct document *document, const struct hitm_table *table);
