#include "binary/symbols/symbol_lists.h"

#include "base/cursor.h"
#include "base/file.h"

enum {
	SHORT_LINE = 32
}; /* of kallsyms */

#define NOT_HEX UINT64_MAX

static inline char *skip_blanks(char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

/*
 * The value of eight digits in lower case, or NOT_HEX. All eight bytes are converted at once, and
 * are digits if converting them back gives the same bytes. Only a letter has bit 6 set.
 */
static inline u64 eight_hex_digits(const char *text)
{
	const u64 ones = UINT64_C(0x0101010101010101), bytes = load_u64((const u8 *)text, true);
	u64 digits = ((bytes & 0xf * ones) + 9 * (bytes >> 6 & ones)) & 0xf * ones;
	u64 letters = (digits + 6 * ones) >> 4 & ones;

	if (digits + '0' * ones + ('a' - '0' - 10) * letters != bytes)
		return NOT_HEX;
	digits = (digits | digits >> 4) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits | digits >> 8) & UINT64_C(0x0000ffff0000ffff);
	return (u32)(digits | digits >> 16);
}

/*
 * Reads a number and the blanks after it. strtoull() would be the slowest part of a small report.
 */
static inline bool take_hex(char **rest, u64 *value)
{
	static const u8 digits[256] = {
		['0'] = 0x10, 0x11, 0x12,	  0x13, 0x14, 0x15, 0x16, 0x17,
		0x18,	      0x19, ['A'] = 0x1a, 0x1b, 0x1c, 0x1d, 0x1e, 0x1f,
		['a'] = 0x1a, 0x1b, 0x1c,	  0x1d, 0x1e, 0x1f,
	};
	char *at = skip_blanks(*rest);
	u64 number = 0;

	if (at[0] == '0' && (at[1] | 0x20) == 'x')
		at += 2;

	const char *start = at;
	for (u8 digit; (digit = digits[(u8)*at]); at++)
		number = number << 4 | (digit & 0xf);
	*value = number;
	*rest = skip_blanks(at);
	return at > start && *rest > at;
}

/* As take_hex(), and faster for a 64-bit kernel's addresses. The text goes on at least to `end`. */
static inline bool take_address(char **rest, const char *end, u64 *address)
{
	enum {
		DIGITS = 16
	};

	if (end - *rest <= DIGITS || (*rest)[DIGITS] != ' ')
		return take_hex(rest, address);

	u64 high = eight_hex_digits(*rest), low = eight_hex_digits(*rest + DIGITS / 2);
	if (high == NOT_HEX || low == NOT_HEX)
		return take_hex(rest, address);
	*address = high << 32 | low;
	*rest = skip_blanks(*rest + DIGITS);
	return true;
}

static inline bool is_code(char type)
{
	return (type | 0x20) == 't' || (type | 0x20) == 'w';
}

static inline bool is_data(char type)
{
	return (type | 0x20) == 'd' || (type | 0x20) == 'b';
}

static inline bool is_absolute(char type)
{
	return (type | 0x20) == 'a';
}

/* A module's name may follow, after a tab or in brackets. strcspn() is too slow for every line. */
static inline char *end_of_name(char *name, char *next_line)
{
	char *end = next_line;

	while (end > name && (u8)end[-1] <= ' ')
		end--;

	bool has_module = end[-1] == ']' || memchr(name, '\t', end - name);
	return has_module ? name + strcspn(name, " \t") : end;
}

void kallsyms_parse(struct symbols *symbols, char *text, bool demangle)
{
	const char *last_module = "";
	u16 module_number = 0;

	vector_reserve(&symbols->all, strlen(text) / SHORT_LINE);
	for (char *line; (line = string_next_line(&text));) {
		u64 address;

		if (!take_address(&line, text, &address) || !address ||
		    !(is_code(*line) || is_data(*line) || is_absolute(*line)))
			continue;

		char type = *line, *name = skip_blanks(line + 1), *end = end_of_name(name, text);
		const char *module = skip_blanks(end);
		if (name == line + 1 || name == end || *name == '$')
			continue;
		if (*module && !string_equals(module, last_module)) {
			last_module = module;
			module_number = module_number % UINT16_MAX + 1;
		}

		struct symbol *symbol = is_absolute(type) ? vector_add(&symbols->absolute)
							  : vector_add(&symbols->all);
		*symbol = (struct symbol){ address,
					   address,
					   name,
					   .module = *module ? module_number : 0,
					   .is_data = !is_code(type),
					   .is_weak = type == 'W',
					   .is_global = type < 'a' && type != 'W',
					   .is_mangled = demangle };
		*end = '\0';
	}
	symbols_settle(symbols);
}

/* The rest of the symbol's line is still there, after its name. */
const char *kallsyms_module_of(const struct symbol *symbol)
{
	return skip_blanks(strchr(symbol->raw_name, '\0') + 1);
}

void kallsyms_copy_entries(char *text, u64 first_moved, u64 distance, struct text *copy)
{
	for (char *line; (line = string_next_line(&text));) {
		u64 address;

		if (!take_hex(&line, &address) || !line[0] || skip_blanks(line + 1) == line + 1 ||
		    (distance && strchr(line, '[')))
			continue;
		text_hex_zeroes(copy, address >= first_moved ? address - distance : address, 16);
		text_format(copy, " %s\n", line);
	}
}

static bool take_jit_entry(char **line, u64 *start, u64 *size)
{
	return take_hex(line, start) && take_hex(line, size) && *size && **line;
}

void jit_map_copy_entries(char *text, struct text *copy)
{
	for (char *line; (line = string_next_line(&text));) {
		char *name = line;
		u64 start, size;

		if (take_jit_entry(&name, &start, &size))
			text_format(copy, "%s\n", line);
	}
}

void jit_map_parse(struct symbols *symbols, char *text)
{
	symbols->latest_wins = true;
	for (char *line; (line = string_next_line(&text));) {
		u64 start, size;

		if (take_jit_entry(&line, &start, &size))
			symbols_add(symbols, line, start, size);
	}
	symbols_settle(symbols);
}
