/*
 * Explanations of why a file that an object needs cannot be used, with what the user can do about
 * it. The caller frees each returned string.
 */
#pragma once

#include "session/session.h"

#define CURE_FOR_KERNEL_CODE "record as root where there is a /proc/kcore, so that its code is kept"

/* Explains why an object's code has no symbols. Returns NULL if its files are fine. */
char *cure_for_symbols(const struct session *session, u32 object);

/* Explains why an object's binary is unavailable, though its debug file may have been found. */
char *cure_for_binary(const struct session *session, u32 object);

/* Explains which needed part of the object's DWARF is missing or damaged, or returns NULL. */
char *cure_for_dwarf(const struct session *session, u32 object);
