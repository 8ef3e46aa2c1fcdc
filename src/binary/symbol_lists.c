#include "binary/symbol_lists.h"

#include <ctype.h>

#include "base/file.h"

enum {
	SHORT_LINE = 32
}; /* of kallsyms */

static inline char *skip_blanks(char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

/* Reads a number and the blanks after it. strtoull() would be the slowest part of a small report.
 */
static bool take_hex(char **rest, u64 *value)
{
	char *at = skip_blanks(*rest);

	if (at[0] == '0' && (at[1] | 0x20) == 'x')
		at += 2;

	const char *start = at;
	for (*value = 0; isxdigit((u8)*at); at++)
		*value = *value * 16 + (*at & 0xf) + (*at > '9' ? 9 : 0);
	*rest = skip_blanks(at);
	return at > start && *rest > at;
}

static bool is_code_or_data(char type)
{
	return type && strchr("TWDB", toupper((u8)type));
}

void kallsyms_parse(struct symbols *symbols, char *text, bool demangle)
{
	const char *last_module = "";
	u16 module_number = 0;

	vector_reserve(&symbols->all, strlen(text) / SHORT_LINE);
	for (char *line; (line = string_next_line(&text));) {
		u64 address;

		if (!take_hex(&line, &address) || !address || !is_code_or_data(*line))
			continue;

		char type = *line, *name = skip_blanks(line + 1),
		     *end = name + strcspn(name, " \t");
		const char *module = skip_blanks(end);
		if (name == line + 1 || name == end || *name == '$')
			continue;
		if (*module && !string_equals(module, last_module)) {
			last_module = module;
			module_number = module_number % UINT16_MAX + 1;
		}

		struct symbol *symbol = symbols_add(symbols, name, address, 0);
		symbol->module = *module ? module_number : 0;
		symbol->is_data = strchr("DdBb", type);
		symbol->is_weak = type == 'W';
		symbol->is_global = isupper((u8)type) && type != 'W';
		symbol->is_mangled = demangle;
		*end = '\0';
	}
	symbols_settle(symbols);
}

/* The rest of the symbol's line is still there, after its name. */
const char *kallsyms_module_of(const struct symbol *symbol)
{
	return skip_blanks(strchr(symbol->raw_name, '\0') + 1);
}

void jit_map_parse(struct symbols *symbols, char *text)
{
	symbols->latest_wins = true;
	for (char *line; (line = string_next_line(&text));) {
		u64 start, size;

		if (take_hex(&line, &start) && take_hex(&line, &size) && size && *line)
			symbols_add(symbols, line, start, size);
	}
	symbols_settle(symbols);
}
