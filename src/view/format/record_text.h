/* The parts of records that both `perch script` and the raw dump print. */
#pragma once

#include "base/text.h"
#include "perfdata/side_band.h"

/* What follows the name of the record's type, without a newline. */
void side_band_format(const struct side_band *record, struct text *text);

/* `arch` is the header's, and `number` is the register's bit in an attribute's mask. */
void register_format_name(const char *arch, unsigned number, struct text *text);
