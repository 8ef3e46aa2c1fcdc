/* --search-dir finds files by their build ids, beside the usual places. */
#include "support/test.h"

static const struct symbol_spec other[] = { { "other", 0, CODE_SIZE, STB_GLOBAL, STT_FUNC },
					    { 0 } };

TEST(search_dir_finds_the_recorded_build_under_any_name)
{
	save_one_sample(r);
	run("mkdir -p wrong right/deep/down && mv app right/deep/down/renamed && mkfifo "
	    "wrong/pipe");
	write_elf("wrong/app", (struct elf_spec){ 1, .symbols = other });
	assert_lacks(run("perch report -F sym --search-dir wrong").rows, "other");
	assert_notice("--search-dir");
	assert_rows("perch report -F sym --search-dir wrong --search-dir right", "[.] leaf\n");
	assert_refused("perch report --search-dir none", "none: No such file");
}

TEST(search_dir_serves_every_command_and_comes_from_the_configuration)
{
	save_one_sample(r);
	run("mkdir builds && mv app builds/leaf && perch config buildid.search-dir=$PWD/builds");
	assert_contains(run("perch report").out, "leaf");
	assert_contains(run("perch script").out, "leaf");
	assert_contains(run("perch diff perf.data perf.data").out, "leaf");
	assert_contains(run("perch export --format folded -o -").out, "leaf");
	assert_contains(run("perch doctor").out, "builds/leaf");
	assert_contains(run("perch annotate --stdio").out, "leaf");
	assert_contains(run("perch archive").rows, "binary");
	assert_lacks(run("perch report --no-search-dir").rows, "leaf");
}

TEST(search_dir_adds_debug_files_to_binaries_in_their_usual_places)
{
	save_one_sample(r);
	run("mkdir builds");
	write_elf("app", (struct elf_spec){ PROGRAM_BUILD });
	write_elf("builds/x",
		  (struct elf_spec){ PROGRAM_BUILD, .is_debug_file = true, .symbols = other });
	assert_rows("perch report -F sym --search-dir builds", "[.] other\n");
	assert_lacks(run("perch doctor --search-dir builds").rows, "code not found");
}

TEST(search_dir_has_nothing_for_a_mapping_without_a_build_id)
{
	run("mkdir builds");
	write_elf("builds/app", (struct elf_spec){ .symbols = other });
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, TEST_PID, LOAD_ADDRESS, CODE_SIZE, FILE_OFFSET, "/app", 0);
	add_sample(r, (struct sample_spec){ .ip = LOAD_ADDRESS });
	save(r);
	assert_lacks(run("perch report --search-dir builds").rows, "other");
}
