/* Encoding of a header's features; the reverse of features.h. */
#pragma once

#include "perfdata/header.h"

/* Fills in the features that the header has something for, and returns a bit for each. */
u64 features_put(struct text features[FEATURE_COUNT], const struct header *header);
