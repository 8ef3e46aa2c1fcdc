/* Writes the wire format of protocol buffers. */
#pragma once

#include "base/text.h"

/* An element of a packed field, between protobuf_begin() and protobuf_end(). */
void protobuf_varint(struct text *bytes, u64 value);

/* Adds nothing for 0, which is what a reader takes a missing field for. */
void protobuf_number(struct text *bytes, unsigned field, u64 value);

void protobuf_bytes(struct text *bytes, unsigned field, struct span value);

/* What is added between these two becomes one field: a message, or packed numbers. They nest. */
size_t protobuf_begin(struct text *bytes, unsigned field);
void protobuf_end(struct text *bytes, size_t begun);
