#include "base/build_id.h"

#include <elf.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/text.h"

struct build_id build_id_from(struct span bytes)
{
	struct build_id id = { .size = MIN(bytes.size, BUILD_ID_MAX_SIZE) };
	const struct build_id unknown = { 0 };

	if (id.size)
		memcpy(id.bytes, bytes.bytes, id.size);
	return build_id_equals(&id, &unknown) ? unknown : id;
}

struct build_id build_id_from_notes(struct span notes)
{
	struct cursor cursor = cursor_over(notes, BYTE_ORDER == BIG_ENDIAN);

	while (cursor.left) {
		u32 name_size = cursor_u32(&cursor), size = cursor_u32(&cursor);
		u32 type = cursor_u32(&cursor);
		struct span name = cursor_take(&cursor, round_up(name_size, 4));
		struct span value = cursor_take(&cursor, round_up(size, 4));

		if (!cursor.overrun && type == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(name.bytes, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0)
			return build_id_from((struct span){ value.bytes, size });
	}
	return (struct build_id){ 0 };
}

bool build_id_equals(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id_text build_id_format(const struct build_id *id)
{
	struct build_id_text text = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(text.hex + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

char *build_id_cache_path(const struct build_id *id, const char *cache, const char *rest)
{
	struct build_id_text text = build_id_format(id);

	return string_format("%s/.build-id/%.2s/%s%s", cache, text.hex, text.hex + 2, rest);
}
