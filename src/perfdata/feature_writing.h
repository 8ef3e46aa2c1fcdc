/*
 * Encodes a header's feature sections; the reverse of features.h. This header is private to its
 * folder.
 */
#pragma once

#include "perfdata/header.h"

/* Encodes each feature that the header has data for, and returns a bit mask of those features. */
u64 features_put(struct text features[FEATURE_COUNT], const struct header *header);

/* Encodes the list of build ids alone. Its entries have the form of records. */
void features_put_build_ids(struct text *bytes, const struct header *header);
