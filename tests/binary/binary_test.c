#include <ctype.h>

#include "binary/symbols/symbol_lists.h"
#include "support/test.h"

static const char *name_at(const struct symbols *symbols, u64 address)
{
	const struct symbol *symbol = symbols_find(symbols, address);

	return symbol ? symbol_name(symbol) : "none";
}

TEST(binary_nested_symbols_give_the_innermost)
{
	struct symbols symbols = { 0 };

	symbols_add(&symbols, "inner", 0x120, 0x10);
	symbols_add(&symbols, "whole", 0x100, 0x100);
	symbols_add(&symbols, "second", 0x140, 0x10);
	symbols_add(&symbols, "label", 0x300, 0);
	symbols_add(&symbols, "inner label", 0x180, 0);
	symbols_settle(&symbols);
	assert_string_equal(name_at(&symbols, 0xff), "none");
	assert_string_equal(name_at(&symbols, 0x12f), "inner");
	assert_string_equal(name_at(&symbols, 0x130), "whole");
	assert_string_equal(name_at(&symbols, 0x150), "whole");
	assert_string_equal(name_at(&symbols, 0x190), "whole");
	assert_string_equal(name_at(&symbols, 0x200), "none");
	assert_string_equal(name_at(&symbols, 0x1fff), "label");
	assert_string_equal(name_at(&symbols, 0x2000), "none");
	symbols_deinit(&symbols);
}

TEST(binary_kallsyms_last_alias_wins_and_modules_are_apart)
{
	char text[] = "0000000000001000 T first\r\n"
		      "0000000000001000 t last\r\n"
		      "\r\n"
		      "0000000000001100 r constant\n"
		      "0000000000001200 t $x\n"
		      "0000000000001800 W final \t\r\n"
		      "FFFFFFFFC0000000 t probe\t[sound]\n"
		      "FFFFFFFFD0000000 t cut\t[sou";
	struct symbols symbols = { 0 };

	kallsyms_parse(&symbols, text, false);
	assert_string_equal(name_at(&symbols, 0x1200), "last");
	assert_string_equal(name_at(&symbols, 0x2fff), "final");
	assert_string_equal(name_at(&symbols, 0xffffffffd0000000), "cut");
	assert_string_equal(name_at(&symbols, 0x3000), "none");
	assert_string_equal(kallsyms_module_of(symbols_find(&symbols, 0xffffffffc0000001)),
			    "[sound]");
	symbols_deinit(&symbols);
}

/* Each digit of an address is replaced in turn by every other byte. */
TEST(binary_kallsyms_addresses_are_read_as_strtoull_does)
{
	for (int at = 0; at < 16; at++) {
		for (int byte = '!'; byte <= UINT8_MAX; byte++) {
			char text[] = "fedcba9876543210 T name\n";
			struct symbols symbols = { 0 };

			text[at] = (char)byte;

			u64 address = strtoull(text, NULL, 16);
			bool is_valid = isxdigit(byte);
			kallsyms_parse(&symbols, text, false);
			assert_int_equal(symbols.all.count, is_valid);
			assert_true(!is_valid || symbols.all.items[0].start == address);
			symbols_deinit(&symbols);
		}
	}
}

TEST(binary_jit_map_takes_spaces_prefixes_and_the_latest_entry)
{
	char text[] = "100 10 old\nnonsense\n0x100 0X10 JS:~run file.js:1\r\n200 0 empty\n";
	struct symbols symbols = { 0 };

	jit_map_parse(&symbols, text);
	assert_string_equal(name_at(&symbols, 0x10f), "JS:~run file.js:1");
	assert_string_equal(name_at(&symbols, 0x200), "none");
	symbols_deinit(&symbols);
}
