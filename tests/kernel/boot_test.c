/* Where the code of a kernel comes from, and what is kept of it. */
#include "base/date.h"
#include "binary/find/boot_files.h"
#include "capture/boot_copy.h"
#include "capture/recording_folder.h"
#include "kernel/toy_kernel.h"
#include "support/kernel.h"

#define F_INODE "struct file +8 (f_inode)\n"

/*
 * Runs a command on a machine whose /proc and /sys/kernel show the folder "boot". LeakSanitizer
 * cannot list threads there.
 */
#define ON_TOY_KERNEL                                                                              \
	"LSAN_OPTIONS=detect_leaks=0 "                                                             \
	"unshare -Urm sh -c 'mkdir -p real && mount --rbind /proc real && "                        \
	"mount -t tmpfs none /proc && ln -s $PWD/real/self $PWD/boot/k* /proc && "                 \
	"mount --bind boot /sys/kernel && exec \"$0\" \"$@\"' "

static void build(void)
{
	build_toy_kernel((struct toy_kernel){
		"fn read_file; mov 8(%rdi), %rax; jne read_file.cold; call idle; ret\n"
		".balign 4096, 0xcc; fn idle; movabs $0x6f6e20656c6469, %rax; ret\n"
		".balign 4096, 0xcc; fn read_file.cold; mov (%rax), %rax; ret",
		"fn toy_read; mov 8(%rdi), %rax; ret" });
}

TEST(boot_folder_of_a_recording_gives_symbols_and_code)
{
	build();
	sample_toy_kernel(r);
	save_with_kcore(r);
	assert_contains(run("perch annotate --stdio2 read_file").rows, "mov 0x8(%rdi),%rax\n");
	assert_contains(last_result().rows, "call idle\n");
	assert_contains(run("perch annotate --code-with-type toy_read").rows,
			"struct toy +8 (t_file)");
	assert_contains(run("perch annotate --objdump objdump read_file").rows,
			"mov 0x8(%rdi),%rax\n");
}

TEST(boot_folder_at_other_addresses_gives_no_code)
{
	build();
	sample_toy_kernel(r);
	save_with_kcore(r);
	run("sed -i 's/^ffffffff81/ffffffff85/' perf.data/kcore_dir/kallsyms");
	assert_refused("perch annotate read_file", "record as root where there is a /proc/kcore");
}

TEST(boot_that_is_running_gives_code_and_types)
{
	need_user_namespaces();
	build();
	describe_this_machine(r);
	sample_toy_kernel(r);
	save(r);
	assert_string_equal(members_by(ON_TOY_KERNEL "perch report", "read_file"), F_INODE);
	assert_string_equal(members_by(ON_TOY_KERNEL "perch report", "toy_read"),
			    "struct toy +8 (t_file)\n");
}

TEST(boot_that_is_running_is_not_used_for_an_earlier_one)
{
	need_user_namespaces();
	build();
	describe_this_machine(r);
	sample_toy_kernel(r);
	save(r);
	run("touch -d @%" PRId64 " perf.data", date_of_clock_start(CLOCK_BOOTTIME) / SECOND - 60);
	assert_refused(ON_TOY_KERNEL "perch annotate read_file", "record as root");
	run("touch perf.data && sed -i 's/^ffffffff81/ffffffff85/' boot/kallsyms");
	assert_refused(ON_TOY_KERNEL "perch annotate read_file", "record as root");
}

static bool starts_kernel_or_module(const void *data, u64 start, u64 end)
{
	return start == KERNEL_START + 1 || start == MODULE_START;
}

static void copy_boot(struct boot_copy copy)
{
	elf_files_init();
	copy.from = "boot";
	assert_null(boot_copy_run(&copy));
}

TEST(boot_copy_in_the_cache_has_only_sampled_code_and_is_private)
{
	build();
	sample_toy_kernel(r);
	save(r);

	AUTO_FREE char *folder =
		boot_cached_folder(&(struct search){ .cache = ".debug",
						     .first_sample_time = r->first_sample_time,
						     .last_sample_time = r->last_sample_time });
	copy_boot((struct boot_copy){ .to = folder, ".debug", starts_kernel_or_module });
	assert_members("read_file", F_INODE);
	assert_members("read_file.cold", "struct inode +0 (i_ino)\n");
	assert_members("toy_read", "struct toy +8 (t_file)\n");
	assert_rows("grep -ac 'idle no' boot/kcore", "1\n");
	run_failing(1, "grep -rq 'idle no\\|" KERNEL_SECRET "' .debug");
	assert_rows("find .debug -perm /077", "");
}

TEST(boot_copies_share_their_symbols_and_types)
{
	build();
	copy_boot((struct boot_copy){ .to = "cache/first", "cache" });
	run("echo 'ffffffffc0000000 t bpf_prog_1\t[bpf]' >>boot/kallsyms");
	copy_boot((struct boot_copy){ .to = "cache/second", "cache" });
	assert_rows("cd cache/second && stat -c %h kallsyms btf/vmlinux btf/toy", "3\n3\n3\n");
}

TEST(boot_copy_of_all_code_has_no_other_memory)
{
	build();
	copy_boot((struct boot_copy){ .to = "copy" });
	assert_rows("cd copy && ls . btf && grep -ac 'idle no' kcore",
		    ".:\nbtf\nkallsyms\nkcore\nmodules\nbtf:\ntoy\nvmlinux\n1\n");
	run_failing(1, "grep -rq '" KERNEL_SECRET "' copy");
}

TEST(record_with_kcore_makes_a_directory_that_the_next_recording_replaces)
{
	need_user_namespaces();
	need_recording();
	build();
	for (int i = 0; i < 3; i++)
		run(ON_TOY_KERNEL "perch record --kcore -e cpu-clock:u true");
	assert_rows("ls -d perf.data* perf.data/*/kcore",
		    "perf.data\nperf.data.old\nperf.data/kcore_dir/kcore\n");
	assert_rows("find perf.data -perm /077", "");
	run("perch report --header-only");
	run("perch record -e cpu-clock:u true && test -f perf.data && test -f perf.data.old/data");
	run("perch record -e cpu-clock:u true");
	assert_rows("stat -c '%n %F' perf.data*",
		    "perf.data regular file\nperf.data.old regular file\n");
}

TEST(record_with_kcore_is_refused_before_it_starts_if_there_is_none)
{
	need_user_namespaces();
	build();
	run("rm boot/kcore");
	assert_refused(ON_TOY_KERNEL "perch record --kcore touch started",
		       "cannot read the kernel's code from /proc/kcore");
	run("test ! -e started && test ! -e perf.data");
}

TEST(recording_folder_is_removed_without_what_others_put_there)
{
	run("mkdir -p old/kcore_dir other && touch old/data old/notes other/vmlinux && "
	    "ln -s ../../other old/kcore_dir/btf");
	recording_folder_remove("old");
	assert_rows("find old other -mindepth 1", "old/notes\nother/vmlinux\n");
}
