/* Decoding of the optional sections, called features, into a header. */
#pragma once

#include "perfdata/header.h"

/* Skips a feature that is newer than this program. A damaged one costs a notice. */
void feature_read(struct header *header, u64 feature, struct cursor cursor,
		  struct notices *notices);

/* One entry of the build id feature; a pipe sends these as records. */
void feature_read_build_id(struct header *header, const struct record *record);

/* Such as "HOSTNAME". */
const char *feature_name(enum feature feature);
