/* perch buildid-cache. */
#include "support/test.h"

#define LIST "perch buildid-cache -l | sed \"s|^\\(..\\)[^ ]* $PWD/|\\1 |\""
#define ID "abababababababababababababababababababab"

static void write_build(const char *path, u8 build)
{
	write_elf(path, (struct elf_spec){ build });
}

TEST(cache_gains_a_binary_that_reports_then_use)
{
	save_one_sample(r);
	assert_contains(run("perch buildid-cache -M perf.data").out, ID " /");
	run("perch buildid-cache -v --add app && cmp app .debug$PWD/app/" ID "/elf");
	assert_notice("added " ID);
	assert_rows("test $(readlink .debug/.build-id/ab/*) = ../..$PWD/app/" ID " && " LIST,
		    "ab app\n");
	assert_rows("perch buildid-cache --missing perf.data", "");
	assert_rows("rm app && perch report -F sym", "[.] leaf\n");
}

TEST(cache_gains_the_debug_file_of_a_binary)
{
	write_text("a.c", "void f(void) {}\n");
	run("gcc -g -shared a.c -o a && objcopy --only-keep-debug a a.debug && strip a && "
	    "objcopy --add-gnu-debuglink=a.debug a && perch buildid-cache -a a && "
	    "cmp a .debug/.build-id/*/*/elf && cmp a.debug .debug/.build-id/*/*/debug");
}

TEST(cache_replaces_a_copy_only_on_update)
{
	save_one_sample(r);
	write_build("stripped", PROGRAM_BUILD);
	run("perch buildid-cache -a stripped,app && cmp stripped .debug/.build-id/ab/*/elf");
	run("perch buildid-cache -u app && cmp app .debug/.build-id/ab/*/elf");
}

TEST(cache_loses_one_build_or_all_builds_of_a_path)
{
	for (u8 build = 1; build <= 3; build++) {
		write_build("tool", build);
		run("perch buildid-cache -a tool");
	}
	write_build("kept", 4);
	assert_rows("perch buildid-cache -a kept -r tool && " LIST, "01 tool\n02 tool\n04 kept\n");
	run("perch buildid-cache -r tool");
	assert_notice("tool was not in the cache");
	assert_rows("rm tool && perch buildid-cache -p tool && " LIST, "04 kept\n");
	assert_rows("ls .debug$PWD; ls .debug/.build-id", "kept\n04\n");
}

TEST(cache_goes_on_after_a_file_that_it_cannot_take)
{
	write_build("anonymous", 0);
	write_build("good", 1);
	write_text("text", "text");
	assert_refused("perch buildid-cache -a none,anonymous,text,good", "none: No such file");
	assert_notice("anonymous has no build id");
	assert_notice("text is not an ELF file");
	assert_rows(LIST, "01 good\n");
	assert_refused("perch buildid-cache", "give --list");
}

TEST(cache_is_emptied_of_all_that_is_its_own)
{
	write_build("tool", 1);
	run("perch buildid-cache --purge-all && perch buildid-cache -a tool && cd .debug && "
	    "mkdir -p .recordings/1-2/kcore_dir stray/" ID " notes && "
	    "touch .recordings/1-2/kcore_dir/kcore stray/" ID "/elf notes/elf");
	assert_rows("perch buildid-cache -P && find .debug -mindepth 1",
		    ".debug/notes\n.debug/notes/elf\n");
}

TEST(cache_removal_follows_no_link)
{
	write_build("tool", PROGRAM_BUILD);
	run("mkdir -p outside/" ID " && touch outside/" ID "/elf");

	const char *const traps[] = {
		"ln -s ../../../outside/" ID " .build-id/ab/$rest",
		"ln -s $HOME/outside/" ID " .build-id/ab/$rest",
		"ln -s ../outside via && ln -s ../../via/" ID " .build-id/ab/$rest",
		"mkdir -p .$HOME/tool && ln -s $HOME/outside/" ID " .$HOME/tool",
		"mkdir -p .$HOME && ln -s $HOME/outside .$HOME/tool",
		"ln -s ../outside .recordings",
		"mkdir .recordings && ln -s ../../outside .recordings/1-2",
	};
	array_each (trap, traps) {
		run("rm -rf .debug; mkdir -p .debug/.build-id/ab && rest=$(echo " ID
		    " | cut -c 3-) "
		    "&& (cd .debug && %s) && perch buildid-cache -r tool -p tool -P && "
		    "test -e outside/" ID "/elf && test ! -L .debug/.build-id/ab/$rest",
		    *trap);
	}
}

TEST(cache_does_not_take_a_folder_of_binaries_for_a_build)
{
	run("mkdir -p builds/20240101");
	write_build("builds/20240101/tool", 1);
	run("perch buildid-cache -a builds/20240101/tool && perch buildid-cache -p builds");
	assert_notice("builds was not in the cache");
	assert_rows(LIST, "01 builds/20240101/tool\n");
}
