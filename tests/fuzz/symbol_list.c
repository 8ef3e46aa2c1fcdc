/* A JIT compiler's map file, and kallsyms. */
#include "binary/symbols/symbol_lists.h"
#include "fuzz/fuzz.h"

static void look_up_all(struct symbols *symbols)
{
	vector_each (symbol, &symbols->all) {
		const struct symbol *found = symbols_find(symbols, symbol->start);

		if (found && !string_is_printable(symbol_name(found)))
			abort();
		if (symbol->module && !*kallsyms_module_of(symbol))
			abort();
	}
	symbols_deinit(symbols);
}

static void copy_entries(const u8 *bytes, size_t size)
{
	AUTO_FREE char *map = fuzz_string(bytes, size);
	AUTO_FREE char *kallsyms = fuzz_string(bytes, size);
	AUTO_TEXT struct text copy = { 0 };

	jit_map_copy_entries(map, &copy);
	kallsyms_copy_entries(kallsyms, size, size % 2, &copy);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	AUTO_FREE char *map = fuzz_string(bytes, size);
	AUTO_FREE char *kallsyms = fuzz_string(bytes, size);
	struct symbols of_jit = { 0 }, of_kernel = { 0 };

	jit_map_parse(&of_jit, map);
	look_up_all(&of_jit);
	kallsyms_parse(&of_kernel, kallsyms, false);
	look_up_all(&of_kernel);
	copy_entries(bytes, size);
	return 0;
}
