/* Finds how the sampled code uses a struct. This header is private to its folder. */
#pragma once

#include "analysis/advice/advice.h"
#include "analysis/advice/hot_code.h"
#include "analysis/data/layout.h"

/* Returns the outermost part of the access that is of the struct. It has no type if none is. */
struct accessed_part accessed_part_of(const struct access *access, const struct data_type *type);

/* Returns the index in the declaration of the member at which an access starts, or NO_ID. */
u32 survey_member_of(const struct advice *advice, const struct access *access);

/* Fills in the uses and the members of the advice's usage. `locations` are its sampled ones. */
void survey_uses(struct advice *advice, const struct hot_code *code, const id_vector *locations);

/* Adds the conflicts, from which threads run which code and from the lines that they share. */
void survey_threads(struct advice *advice, const struct sharing *sharing);
