/* Names may hold any bytes, but XML and protocol buffers refuse a whole file for one bad one. */
#pragma once

#include "base/text.h"

/* As text_printable(), but also puts '?' for each byte that is no part of a UTF-8 character. */
void text_unicode(struct text *text, const char *string);
