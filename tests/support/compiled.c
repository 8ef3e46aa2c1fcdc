#include "support/compiled.h"

#include "base/file.h"
#include "binary/symbols/elf_symbols.h"
#include "support/test.h"

static struct elf_file *open_elf(const char *path)
{
	elf_files_init();

	struct elf_file *file = elf_file_open(path);
	if (!file)
		fail_msg("%s was not built:\n%s", path, last_result().err);
	return file;
}

void start_binary(struct recording *recording, const char *path)
{
	AUTO_FREE char *whole = realpath(path, NULL);
	struct elf_file *file = open_elf(path);

	add_comm(recording, TEST_PID, TEST_PID, path_base(path));
	vector_each (segment, &file->segments)
		add_mmap(recording, TEST_PID, segment->address, segment->file_size, segment->offset,
			 whole, 0);
	elf_file_close(file);
}

struct extent symbol_extent(const char *path, const char *symbol)
{
	struct elf_file *file = open_elf(path);
	struct elf_section section = elf_file_section_of_type(file, SHT_SYMTAB);
	struct elf_symbol_table table = elf_symbol_table_in(file, &section);
	const char *name;
	GElf_Sym entry;

	for (size_t i = 1; (name = elf_symbol_table_get(&table, i, &entry)); i++) {
		if (string_equals(name, symbol)) {
			elf_file_close(file);
			return (struct extent){ entry.st_value, entry.st_value + entry.st_size };
		}
	}
	fail_msg("%s has no symbol %s", path, symbol);
	return (struct extent){ 0 };
}

void add_sweep(struct recording *recording, const char *path, const char *part)
{
	struct elf_file *file = open_elf(path);
	const char *tools = file->header.e_machine == EM_AARCH64 ? "aarch64-linux-gnu-" : "";
	AUTO_FREE char *listing =
		string_copy(run("%sobjdump -d --no-show-raw-insn '%s'", tools, path).out);
	bool is_wanted = false;

	elf_file_close(file);
	for (char *rest = listing, *line; (line = string_next_line(&rest));) {
		if (*line == '0')
			is_wanted = strstr(line, part);
		else if (is_wanted && strstr(line, ":\t"))
			add_sample(recording,
				   (struct sample_spec){ .ip = strtoull(line, NULL, 16) });
	}
}

void assemble_loop(void)
{
	write_text("loop.s", "\t.type work, @function\n"
			     "work:\txor %eax, %eax\n"
			     "1:\tadd $1, %eax\n"
			     "\tcmp %edi, %eax\n"
			     "\tjne 1b\n"
			     "\tcall helper\n"
			     "\tret\n"
			     "\t.size work, . - work\n"
			     "\t.type helper, @function\n"
			     "helper:\tincl counter(%rip)\n"
			     "\tret\n"
			     "\t.size helper, . - helper\n"
			     "\t.data\n"
			     "\t.type counter, @object\n"
			     "counter: .long 0\n"
			     "\t.size counter, 4\n");
	run("as -g -o loop.o loop.s && ld -Ttext=%#x -e %#x -o loop loop.o", LOOP_START,
	    LOOP_START);
}

static u64 flag_field(const struct recording *recording, u64 value, unsigned first, unsigned width)
{
	return value << (recording->big_endian ? 64 - first - width : first);
}

void add_branch_sample(struct recording *recording, struct sample_spec sample,
		       const struct branch_spec *branches, bool with_counters)
{
	struct bytes stack = new_bytes(recording);
	size_t count = 0;

	while (branches[count].from)
		count++;
	put(&stack, count, 8);
	for (const struct branch_spec *branch = branches + count; branch-- > branches;) {
		put(&stack, branch->from, 8);
		put(&stack, branch->to, 8);
		put(&stack,
		    flag_field(recording, 1, !branch->is_mispredicted, 1) |
			    flag_field(recording, branch->cycles, 4, 16) |
			    flag_field(recording, branch->type, 20, 4),
		    8);
	}
	for (size_t i = with_counters ? count : 0; i-- > 0;)
		put(&stack, branches[i].counters, 8);
	sample.ip = sample.ip ? sample.ip : branches[count - 1].to;
	sample.after_chain = &stack;
	add_sample(recording, sample);
	text_deinit(&stack.text);
}

void save_sweep_of(struct recording *recording, const char *path, const char *part)
{
	recording_deinit(recording);
	add_event(recording, (struct event_spec){ "cycles" });
	start_binary(recording, path);
	add_sweep(recording, path, part);
	save(recording);
}

void save_sweep_with_stacks(struct recording *recording, const char *path, const char *choice)
{
	AUTO_FREE char *addresses = string_copy(
		run("objdump -d -j .text %s | grep -o '^ *[0-9a-f]*:.[0-9a-f ]*.[a-z]' | awk '%s'",
		    path, choice)
			.out);

	recording->has_stacks = true;
	add_event(recording, (struct event_spec){ "cycles" });
	start_binary(recording, path);
	for (char *rest = addresses, *line; (line = string_next_line(&rest));) {
		u64 address = strtoull(line, NULL, 16);

		add_sample(recording,
			   (struct sample_spec){ .ip = address,
						 .chain_length = 2,
						 .chain = (u64[]){ CHAIN_USER, address } });
	}
	save(recording);
}
