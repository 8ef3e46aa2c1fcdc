/* The types of a kernel's accesses, from its BTF alone. */
#include "kernel/toy_kernel.h"

#define F_POS "struct file +0 (f_pos)\n"
#define F_INODE "struct file +8 (f_inode)\n"
#define I_INO "struct inode +0 (i_ino)\n"
#define I_NEXT "struct inode +8 (i_next)\n"
#define UNKNOWN "(unknown)\n"

TEST(btf_follows_arguments_through_pointers_and_declarations)
{
	record_code(r,
		    "fn read_file; mov 8(%rdi), %rax; mov 8(%rax), %rax; testb $2, 16(%rax); ret\n"
		    "fn use_third; mov (%rdx), %rax; ret");
	assert_members("read_file", F_INODE "struct inode +16 (i_new:1)\n" I_NEXT);
	assert_members("use_third", F_POS);
}

TEST(btf_gives_the_results_of_direct_and_indirect_calls)
{
	record_code(r, "fn get_inode; ret\n"
		       "fn direct; call get_inode; mov (%rax), %rax; ret\n"
		       "fn open_file; call *16(%rdi); mov (%rax), %rax; ret");
	assert_members("direct", I_INO);
	assert_members("open_file", "struct file +16 (f_lookup)\n" I_INO);
}

TEST(btf_types_a_pointer_by_the_call_that_it_is_passed_to)
{
	record_code(r, "fn close_file; ret\n"
		       "fn close_file2.isra.0; ret\n"
		       "fn passes; mov (%rdi), %rax; call close_file; ret\n"
		       "fn passes_to_clone; mov (%rdi), %rax; call close_file2.isra.0; ret");
	assert_members("passes", F_POS);
	assert_members("passes_to_clone", UNKNOWN);
}

TEST(btf_leaves_arguments_alone_that_may_be_in_other_registers)
{
	record_code(r, "fn by_value; mov (%rsi), %rax; ret\n"
		       "fn large_result; mov %rax, (%rdi); ret");
	assert_members("by_value", UNKNOWN);
	assert_members("large_result", UNKNOWN);
}

TEST(btf_gives_no_arguments_to_clones_and_namesakes)
{
	static const char *const functions[] = { "a_file.isra.0", "b_file.constprop.0",
						 "b_file",	  "c_file.part.0",
						 "d_file",	  "e_file.llvm.12" };
	AUTO_TEXT struct text code = { 0 };

	array_each (function, functions)
		text_format(&code, "fn %s; mov (%%rdi), %%rax; ret\n", *function);
	text_add(&code, "fn d_file_again; mov (%rdi), %rax; ret\n"
			"fn c_file; mov (%rdi), %rax; jmp c_file.part.0\n");
	record_code(r, text_string(&code));
	array_each (function, functions)
		assert_members(*function, UNKNOWN);
	assert_members("c_file", F_POS);
}

TEST(btf_enters_a_cold_part_from_its_function)
{
	record_code(r, "fn sync_file; mov 8(%rdi), %rdi; jne sync_file.cold; ret\n"
		       "fn sync_file.cold; mov (%rdi), %rax; ret");
	assert_members("sync_file.cold", I_INO);
}

TEST(btf_from_clang_is_believed_only_for_global_functions)
{
	record_toy_kernel(
		r, (struct toy_kernel){ ".globl open_file; fn open_file; mov (%rdi), %rax; ret\n"
					"fn local_file; mov (%rdi), %rax; ret",
					.is_from_clang = true });
	assert_members("open_file", F_POS);
	assert_members("local_file", UNKNOWN);
}

TEST(btf_types_variables_by_their_symbols)
{
	record_code(r, "fn global; mov root_inode+8(%rip), %rax; ret\n"
		       "fn own_queue; mov %gs:runqueues+8, %rax; mov (%rax), %rax; ret");
	assert_members("global", I_NEXT);
	assert_members("own_queue", F_POS "struct rq +8 (curr)\n");
}

TEST(btf_places_per_cpu_variables_that_kallsyms_leaves_out)
{
	record_code(r, "fn own_queue; mov %gs:runqueues+8, %rax; ret");
	run("sed -i '/ [AdD] /d' perf.data/kcore_dir/kallsyms");
	assert_members("own_queue", "struct rq +8 (curr)\n");
}

TEST(btf_of_a_module_extends_that_of_the_kernel)
{
	record_toy_kernel(
		r, (struct toy_kernel){ "fn get_inode; ret",
					"fn toy_read; mov 8(%rdi), %rax; mov (%rax), %rax; ret\n"
					"fn toy_count; incq toy_state(%rip); call get_inode; mov "
					"(%rax), %rax; ret" });
	assert_members("toy_read", F_POS "struct toy +8 (t_file)\n");
	assert_members("toy_count", I_INO "struct toy +0 (t_count)\n");
}

TEST(btf_is_read_from_a_vmlinux_without_dwarf)
{
	build_toy_kernel((struct toy_kernel){ "fn read_file; mov 8(%rdi), %rax; ret" });
	sample_toy_kernel(r);
	save(r);
	assert_string_equal(members_by("perch report -k vmlinux", "read_file"), F_INODE);
}

TEST(btf_that_is_damaged_gives_a_notice_and_no_types)
{
	record_code(r, "fn read_file; mov 8(%rdi), %rax; ret");
	run("truncate -s -9 perf.data/kcore_dir/btf/vmlinux");
	assert_rows("perch report -s type", "100.00% (no debug info)\n");
	assert_notice("install the kernel's debug package");
	assert_lacks(last_result().err, "libbpf");
}

TEST(btf_is_enough_for_advice)
{
	record_code(r, "fn use_file; .rept 10; mov 8(%rdi), %rax; mov 8(%rax), %rax; .endr; ret");
	run("perch advise --format json --percent-limit 0");
	assert_contains(last_result().out, "\"verdict\":\"good\"");
	assert_contains(last_result().out,
			"\"order\":[\"i_ino\",\"i_next\",\"i_dirty\",\"i_new\"]");
	assert_contains(last_result().out, "\"const struct inode *(*f_lookup)(void)\"");
}
