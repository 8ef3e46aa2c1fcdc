/*
 * Encodes a header as the records that stand for it in a pipe. This header is private to its
 * folder.
 */
#pragma once

#include "perfdata/header.h"

/* Appends all that precedes the kernel's records. Fails if an event has too many ids for a record.
 */
struct error *pipe_put_opening(struct text *bytes, const struct header *header);
