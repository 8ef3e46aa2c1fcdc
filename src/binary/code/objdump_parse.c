/* Reads lines such as "  4005d0:\tb.ne\t4005c0 <main+0x10>  // b.any". */
#include <ctype.h>

#include "base/file.h"
#include "binary/code/architecture.h"
#include "binary/code/objdump.h"

#define BLANKS " \t"

/* Returns what follows the number, or NULL if there is none. */
static char *read_hex(const char *string, u64 *value)
{
	char *end;

	if (!isxdigit((u8)*string))
		return NULL;
	*value = strtoull(string, &end, 16);
	return end;
}

/* An address is followed by a symbol, or has "0x" if there is none. Registers can look like hex. */
static bool read_address(const char *string, u64 *address)
{
	const char *end = read_hex(string, address);

	return end && (string_starts(end, " <") || (!*end && string_starts(string, "0x")));
}

/* Cuts off the comment and returns what it says, or "". */
static const char *cut_comment(char *line, const char *markers)
{
	for (char *at = line; *(at += strcspn(at, markers)); at++) {
		char *after = at + strspn(at, markers);

		if (at > line && isblank((u8)at[-1]) && isblank((u8)*after)) {
			while (at > line && isblank((u8)at[-1]))
				at--;
			*at = '\0';
			return after + strspn(after, BLANKS);
		}
	}
	return "";
}

/* Copies the line up to its symbol. A tab after the mnemonic becomes x86's padding. */
static void copy_text(struct text *text, const char *line)
{
	const char *end = strstr(line, " <") ?: line + strlen(line);

	while (end > line && isblank((u8)end[-1]))
		end--;
	text->count = 0;
	for (; line < end; line++) {
		if (*line == '\t')
			text_pad(text, 0, MNEMONIC_WIDTH);
		text_char(text, *line == '\t' ? ' ' : *line);
	}
	text_string(text);
	string_make_printable(text->items);
}

static size_t last_operand_start(const struct text *text)
{
	size_t start = text->count;

	while (start && !strchr(" ,", text->items[start - 1]))
		start--;
	return start;
}

static struct instruction parse_instruction(const struct architecture *architecture, char *line,
					    struct text *text)
{
	struct instruction instruction = { 0 };
	const char *comment = cut_comment(line, architecture->comment);
	bool has_symbol = strstr(line, " <");
	u64 address = 0;

	copy_text(text, line);
	instruction.flow = architecture_flow(architecture, text->items);

	size_t start = last_operand_start(text);
	const char *operand = text->items + start, *end = read_hex(operand, &address);
	bool is_number = start && end && !*end;
	bool is_branch = instruction.flow != FLOW_ON && instruction.flow != FLOW_RETURN;

	if (is_branch && is_number && (has_symbol || string_starts(operand, "0x"))) {
		instruction.is_direct = true;
		text->count = start;
		text_hex(text, address, 0);
	} else if (is_number && has_symbol) {
		/* arm64's adrp gives only the page; a later instruction adds the rest. */
		instruction.refers_to_data = !string_starts(line, "adrp");
	} else {
		instruction.refers_to_data = read_address(comment + (*comment == '('), &address);
	}
	if (instruction.is_direct || instruction.refers_to_data)
		instruction.target = address;
	return instruction;
}

static bool is_bad(const char *line)
{
	return strstr(line, BAD_INSTRUCTION) || strstr(line, "; undefined") ||
	       strstr(line, "<UNDEFINED>") || string_starts(line, "<unknown>") ||
	       string_starts(line, "Address 0x");
}

/* Finds the next line about an offset in the code of at least `least`, and returns its text. */
static char *next_line(char **output, const struct code *code, size_t least, size_t *offset)
{
	for (char *line; (line = string_next_line(output));) {
		u64 address;
		char *end = read_hex(line + strspn(line, " "), &address);

		if (!end || *end != ':' || !isblank((u8)end[1]))
			continue;
		*offset = address - code->address;
		if (*offset >= least && *offset < code->bytes.size)
			return end + 1 + strspn(end + 1, BLANKS);
	}
	*offset = code->bytes.size;
	return NULL;
}

bool objdump_parse(char *output, struct disassembly *disassembly)
{
	const struct code *code = disassembly->code;
	const struct architecture *architecture = architecture_find(code->machine);
	AUTO_TEXT struct text text = { 0 };
	size_t offset, end;
	char *line = next_line(&output, code, 0, &offset);

	if (!line)
		return false;
	/* An instruction ends where the next one starts. */
	for (char *next; line; line = next, offset = end) {
		next = next_line(&output, code, offset + 1, &end);
		if (!*line || is_bad(line))
			continue;

		struct instruction instruction = parse_instruction(architecture, line, &text);
		instruction.address = code->address + offset;
		instruction.size = end - offset;
		instruction.text = arena_copy(disassembly->arena, text.items, text.count);
		disassembly_add(disassembly, offset, instruction);
	}
	return true;
}
