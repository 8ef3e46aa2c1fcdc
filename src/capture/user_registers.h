/* The registers that a sample can carry, by the names that perf gives them. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/*
 * Gives the mask of a list such as "ax,sp", or of all registers if `list` is NULL. `arch` is as for
 * cpu_traits_of().
 */
struct error *user_registers_parse(const char *arch, const char *list, u64 *mask);

/* Adds the names of this machine's registers, with spaces between them. */
void user_registers_list(struct text *words);
