#include "capture/host.h"

#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/number.h"
#include "binary/search.h"
#include "binary/symbol_lists.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

enum {
	LARGEST_SETTING = 1 << 20,
	USUAL_HIGHEST_FREQUENCY = 100000
};

struct error *host_online_cpus(id_vector *cpus)
{
	AUTO_TEXT struct text list = { 0 };
	struct number_set online = { 0 };

	if (!file_read_path(ONLINE_CPUS, LARGEST_SETTING, &list))
		return error_from_errno("cannot read " ONLINE_CPUS);

	struct error *error = number_set_parse(&online, text_string(&list));
	vector_each (range, &online.ranges) {
		for (u32 cpu = range->first; cpu <= range->last; cpu++)
			vector_push(cpus, cpu);
	}
	number_set_deinit(&online);
	return error_within(error, ONLINE_CPUS);
}

u64 host_highest_frequency(void)
{
	AUTO_TEXT struct text setting = { 0 };

	if (!file_read_path("/proc/sys/kernel/perf_event_max_sample_rate", LARGEST_SETTING,
			    &setting))
		return USUAL_HIGHEST_FREQUENCY;
	return strtoull(text_string(&setting), NULL, 10);
}

void host_describe(struct header *header)
{
	struct utsname host = { 0 };

	uname(&host);
	header->hostname = arena_string(&header->arena, host.nodename);
	header->os_release = arena_string(&header->arena, host.release);
	header->arch = arena_string(&header->arena, host.machine);
	header->topology.cpus_available = sysconf(_SC_NPROCESSORS_CONF);
	header->topology.cpus_online = sysconf(_SC_NPROCESSORS_ONLN);
	header->memory_kb = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 1024;
}

/* False if the addresses are hidden from this user. */
static bool find_kernel_text(struct mmap_record *mapping)
{
	AUTO_TEXT struct text kallsyms = { 0 };
	struct symbols symbols = { 0 };

	file_read_path("/proc/kallsyms", LARGEST_SYMBOL_LIST, &kallsyms);
	text_string(&kallsyms);
	kallsyms_parse(&symbols, kallsyms.items, false);

	const struct symbol *text = symbols_find_named(&symbols, "_text");
	const struct symbol *start = text ? text : symbols_find_named(&symbols, "_stext");
	const struct symbol *end = symbols_find_named(&symbols, "_etext");
	if (start && end) {
		mapping->path = text ? "[kernel.kallsyms]_text" : "[kernel.kallsyms]_stext";
		mapping->start = mapping->offset = start->start;
		mapping->size = end->start - start->start;
	}
	symbols_deinit(&symbols);
	return mapping->path;
}

/* A line of /proc/modules: name, size, users, dependents, state and address. */
static struct error *write_module(struct writer *writer, struct arena *arena, const char *line)
{
	enum {
		NAME,
		SIZE,
		ADDRESS = 5
	};
	const char **words = arena_split(arena, line, " ");
	AUTO_TEXT struct text notes = { 0 };

	for (int i = 0; i <= ADDRESS; i++) {
		if (!words[i])
			return NULL;
	}
	file_read_path(arena_format(arena, "/sys/module/%s/notes/.note.gnu.build-id", words[NAME]),
		       LARGEST_SETTING, &notes);

	struct mmap_record module = {
		.start = strtoull(words[ADDRESS], NULL, 16),
		.size = strtoull(words[SIZE], NULL, 10),
		.build_id = build_id_from_notes((struct span){ (u8 *)notes.items, notes.count }),
		.protection = PROT_READ | PROT_EXEC,
		.path = arena_format(arena, "[%s]", words[NAME]),
	};
	return module.start ? writer_add_mmap(writer, MODE_KERNEL, -1, &module) : NULL;
}

struct error *host_write_kernel_mappings(struct writer *writer, struct notices *notices)
{
	struct mmap_record kernel = { .build_id = running_kernel_id(),
				      .protection = PROT_READ | PROT_EXEC };
	AUTO_TEXT struct text modules = { 0 };
	struct arena arena = { 0 };
	struct error *error = NULL;

	if (!find_kernel_text(&kernel)) {
		notices_add(notices, "kernel addresses are hidden from you, so kernel samples will "
				     "have no names; set kernel.kptr_restrict=0");
		return NULL;
	}
	TRY(writer_add_mmap(writer, MODE_KERNEL, -1, &kernel));

	file_read_path("/proc/modules", LARGEST_SETTING,
		       &modules); /* a kernel may have no modules */
	text_string(&modules);
	for (char *rest = modules.items, *line; !error && (line = string_next_line(&rest));)
		error = write_module(writer, &arena, line);
	arena_deinit(&arena);
	return error;
}
