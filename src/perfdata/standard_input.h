/* Standard input as the source of a recording. It may be a pipe, which can be read only once. */
#pragma once

#include "base/error.h"

/* Copies the first bytes without consuming them, and returns how many there were. */
size_t standard_input_peek(void *bytes, size_t size);

/* If it is a pipe, saves it to a temporary file, which takes its place. */
struct error *standard_input_save(void);
