#include "view/export/protobuf.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_SIZED = 2
};

enum {
	LONGEST_VARINT = 10
};

/* Returns its length. */
static size_t write_varint(char *bytes, u64 value)
{
	size_t length = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[length++] = (char)(value | 0x80);
	bytes[length++] = (char)value;
	return length;
}

void protobuf_varint(struct text *bytes, u64 value)
{
	vector_reserve(bytes, LONGEST_VARINT);
	bytes->count += write_varint(bytes->items + bytes->count, value);
}

static void add_tag(struct text *bytes, unsigned field, enum wire_type type)
{
	protobuf_varint(bytes, field << 3 | type);
}

void protobuf_number(struct text *bytes, unsigned field, u64 value)
{
	if (!value)
		return;
	add_tag(bytes, field, WIRE_VARINT);
	protobuf_varint(bytes, value);
}

void protobuf_bytes(struct text *bytes, unsigned field, struct span value)
{
	add_tag(bytes, field, WIRE_SIZED);
	protobuf_varint(bytes, value.size);
	text_bytes(bytes, value.bytes, value.size);
}

size_t protobuf_begin(struct text *bytes, unsigned field)
{
	add_tag(bytes, field, WIRE_SIZED);
	return bytes->count;
}

/* The size goes before the contents, and how much room it takes is only known now. */
void protobuf_end(struct text *bytes, size_t begun)
{
	char prefix[LONGEST_VARINT];
	size_t size = bytes->count - begun, length = write_varint(prefix, size);

	vector_extend(bytes, length);
	memmove(bytes->items + begun + length, bytes->items + begun, size);
	memcpy(bytes->items + begun, prefix, length);
}
