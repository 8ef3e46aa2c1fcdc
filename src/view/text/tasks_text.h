/* The text of `report --tasks` and `--mmaps`. */
#pragma once

#include "base/output.h"
#include "machine/machine.h"

void tasks_print(const struct machine *machine, bool with_mappings, struct output *output);
