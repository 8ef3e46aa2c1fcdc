/* An ELF file's line tables, and the inlined calls that refer to their files. */
#include "fuzz/binary.h"

/* Copying the strings reads each of them to its end. */
static void add_line(struct source_line line, struct text *text)
{
	if (line.path)
		text_format(text, "%s/%s:%d", line.directory ?: "", line.path, line.number);
}

static void look_up_lines(const struct fuzzed_binary *binary)
{
	AUTO_TEXT struct text text = { 0 };

	image_load_lines(binary->image);

	struct debug_info *info = image_debug_info(binary->image);
	for (u64 offset = 0; info && offset < binary->code_size; offset += 4) {
		u64 address = binary->code_start + offset;

		text.count = 0;
		add_line(image_line_at(binary->image, address), &text);
		add_line(lines_find(info, address), &text);
		add_line(inlines_function_line(info, address), &text);
		for (const struct inlined_call *call = inlines_find(info, address, true); call;
		     call = call->outer) {
			add_line(call->call, &text);
			if (!string_is_printable(call->function))
				abort();
		}
	}
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	fuzz_binary(bytes, size, look_up_lines);
	return 0;
}
