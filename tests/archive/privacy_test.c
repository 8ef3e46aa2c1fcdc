/* A recording must not get files or addresses of the user into an archive that is then sent back.
 */
#include "binary/find/boot_files.h"
#include "kernel/toy_kernel.h"
#include "support/compiled.h"
#include "support/kernel.h"

#define SECRET "hush-hush"

/* As in boot_test.c: a machine whose /proc and /sys/kernel show the folder "boot". */
#define ON_TOY_KERNEL                                                                              \
	"LSAN_OPTIONS=detect_leaks=0 "                                                             \
	"unshare -Urm sh -c 'mkdir -p real && mount --rbind /proc real && "                        \
	"mount -t tmpfs none /proc && ln -s $PWD/real/self $PWD/boot/k* /proc && "                 \
	"mount --bind boot /sys/kernel && exec \"$0\" \"$@\"' "

static void make_key(void)
{
	run("umask 077 && mkdir .ssh && echo '" SECRET "' >.ssh/id_rsa");
}

static void assert_kept_out(const char *options, const char *reason)
{
	run("perch archive %s -o a.tar", options);
	assert_notice(reason);
	run("! grep -q " SECRET " a.tar");
}

static void sample_file(struct recording *r, s32 pid, const char *name)
{
	AUTO_FREE char *path = string_format("%s/%s", getenv("HOME"), name);

	add_mmap(r, pid, LOAD_ADDRESS, CODE_SIZE, FILE_OFFSET, path, 0);
	add_sample(r, (struct sample_spec){ .pid = pid, .ip = LOAD_ADDRESS });
}

TEST(privacy_of_files_that_mappings_name)
{
	const struct symbol_spec symbols[] = { { SECRET, 0, 0x100, STB_GLOBAL, STT_FUNC }, { 0 } };

	make_key();
	write_elf(".ssh/tool", (struct elf_spec){ 9, .symbols = symbols });
	run("chmod 755 .ssh/tool && ln -s .ssh/tool link && ln -s .ssh/id_rsa jit-103.dump");
	add_event(r, (struct event_spec){ "cycles" });
	sample_file(r, 100, ".ssh/id_rsa");
	sample_file(r, 101, ".ssh/tool");
	sample_file(r, 102, "link");
	sample_file(r, 103, "jit-103.dump");
	save(r);
	assert_kept_out("", "id_rsa: not an ELF file");
	assert_kept_out("-f", "tool: it is private");
	run("perch archive --include-private -o a.tar && grep -q " SECRET " a.tar");
}

TEST(privacy_of_files_in_the_place_of_jit_maps)
{
	make_key();
	run("mkdir -p root/tmp && ln -s ../../.ssh/id_rsa root/tmp/perf-100.map");
	write_text("root/tmp/perf-101.map", SECRET "\n7000000 10 code\n");
	add_event(r, (struct event_spec){ "cycles" });
	for (s32 pid = 100; pid <= 101; pid++) {
		add_mmap(r, pid, 0x7000000, 0x1000, 0, "//anon", 0);
		add_sample(r, (struct sample_spec){ .pid = pid, .ip = 0x7000000 });
	}
	save(r);
	assert_kept_out("--symfs root", "perf-100.map: it is private");
	assert_contains(run("perch report -i a.tar -F sym").rows, "[.] code");
}

TEST(privacy_of_files_that_dwarf_names)
{
	make_key();
	run("ln -s .ssh/id_rsa link.c && cp .ssh/id_rsa closed.c && echo " SECRET " >open.txt");
	write_text("main.c", "#line 1 \".ssh/id_rsa\"\nvoid f1(void) {}\n"
			     "#line 1 \"link.c\"\nvoid f2(void) {}\n"
			     "#line 1 \"closed.c\"\nvoid f3(void) {}\n"
			     "#line 1 \"open.txt\"\nvoid f4(void) {}\n");
	run("gcc -g -nostdlib -static -Wl,-e,0 main.c -o program");
	save_sweep_of(r, "program", "f");
	assert_kept_out("--sources", "id_rsa: its name is not that of source code");
	assert_kept_out("--sources", "closed.c: it is private");
	assert_lacks(run("perch annotate -i a.tar --stdio --source f1").out, SECRET);
}

TEST(privacy_of_files_that_a_directory_links_to)
{
	make_key();
	start_app(r);
	start_thread_file(r);
	add_app_sample(r, "leaf", 1);
	save(r);
	run("ln -s ../.ssh/id_rsa perf.data/data.1");
	assert_refused("perch archive -o a.tar", "perf.data/data.1 is a symbolic link");
	run("test ! -e a.tar");
}

TEST(privacy_of_the_archive_is_that_of_its_most_private_part)
{
	save_one_sample(r);
	run("chmod 755 . && chmod 644 app perf.data");
	assert_rows("umask 022; perch archive -q -o a; stat -c %a a", "644\n");
	assert_rows("chmod 600 app; perch archive -q -o a; stat -c %a a", "600\n");
	assert_rows("chmod 644 a app; chmod 600 perf.data; perch archive -q -o a; stat -c %a a",
		    "600\n");
	assert_contains(run("tar tvf a perf.data").out, "-rw-------");
}

static void save_kernel_sample(struct recording *r, u64 start, const char *mapping)
{
	build_toy_kernel((struct toy_kernel){ "fn read_file; mov 8(%rdi), %rax; ret",
					      "fn toy_read; mov 8(%rdi), %rax; ret" });
	describe_this_machine(r);
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	add_mmap(r, -1, start, 0x10000, start, mapping, 0);
	add_sample(r, (struct sample_spec){ .mode = MODE_KERNEL,
					    .ip = start - KERNEL_START +
						  symbol_extent("image", "read_file").start });
	save(r);
	run("rm vmlinux");
}

TEST(privacy_of_the_running_kernel_allows_its_sampled_code)
{
	need_user_namespaces();
	save_kernel_sample(r, KERNEL_START, "[kernel.kallsyms]_text");
	run("chmod 755 . && " ON_TOY_KERNEL "perch archive -o a.tar");
	assert_rows("! grep -q '" KERNEL_SECRET "' a.tar && stat -c %a a.tar", "600\n");
	assert_string_equal(members_by("perch report -i a.tar", "read_file"),
			    "struct file +8 (f_inode)\n");
}

TEST(privacy_of_the_addresses_of_another_boot)
{
	need_user_namespaces();
	save_kernel_sample(r, KERNEL_START + 0x4000000, "[kernel.kallsyms]_text");
	assert_lacks(run(ON_TOY_KERNEL "perch archive -o a.tar").rows, "kernel code");
	run("! grep -q 'ffffffff81\\|ffffffffa0' a.tar");
	assert_rows("perch report -i a.tar -F sym", "[k] read_file\n");
}

TEST(privacy_of_addresses_that_the_recording_does_not_know)
{
	need_user_namespaces();
	save_kernel_sample(r, KERNEL_START, "[kernel.kallsyms]");
	run(ON_TOY_KERNEL "perch archive -o a.tar");
	assert_notice("would give away addresses");
	run("! grep -q ffffffff81 a.tar");
}

TEST(privacy_of_files_that_a_foreign_cache_links_to)
{
	make_key();
	build_toy_kernel((struct toy_kernel){ "fn read_file; ret", "fn toy_read; ret" });
	sample_toy_kernel(r);
	save(r);

	AUTO_FREE char *folder =
		boot_cached_folder(&(struct search){ .cache = "root/.debug",
						     .first_sample_time = r->first_sample_time,
						     .last_sample_time = r->last_sample_time });
	run("mkdir -p %1$s && cp boot/kallsyms %1$s && ln -s $PWD/.ssh/id_rsa %1$s/kcore && "
	    "ln -s $PWD/.ssh/id_rsa %1$s/modules",
	    folder);
	assert_kept_out("--symfs root", "kernel code");
	assert_contains(run("perch report -i a.tar -F sym").rows, "read_file");
}
