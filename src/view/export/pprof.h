/* pprof's format: a message Profile of its profile.proto, compressed with gzip. */
#pragma once

#include "base/output.h"
#include "view/export/traces.h"

void pprof_write(const struct traces *traces, struct output *output);
