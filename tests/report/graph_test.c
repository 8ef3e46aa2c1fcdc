/* Children and call graphs. */
#include "support/test.h"

static void save_tree(struct recording *r)
{
	r->has_stacks = true;
	start_app(r);
	add_app_sample(r, "main;outer;middle;leaf", 50);
	add_app_sample(r, "main;outer;middle", 20);
	add_app_sample(r, "main;walk;walk;leaf", 27);
	add_app_sample(r, "main;idle", 3);
	save(r);
}

TEST(graph_children_count_recursion_once)
{
	save_tree(r);
	assert_rows("perch report -s sym -g none",
		    "100.00% 0.00% [.] main\n77.00% 77.00% [.] leaf\n70.00% 20.00% [.] middle\n"
		    "70.00% 0.00% [.] outer\n27.00% 0.00% [.] walk\n3.00% 3.00% [.] idle\n");
	assert_rows("perch report -s sym -g none --percentage relative middle",
		    "100.00% 28.57% [.] middle\n");
	assert_rows("perch report -s dso -g none", "100.00% 100.00% app\n");
	assert_rows("perch report -s sym -g none --percent-limit 75",
		    "100.00% 0.00% [.] main\n77.00% 77.00% [.] leaf\n");
	assert_rows("perch report -s sym -g none --no-children --percent-limit 75",
		    "77.00% [.] leaf\n");
	assert_rows("perch report -H -g none --percent-limit 90",
		    "100.00% 100.00% app\n100.00% 100.00% app\n100.00% 0.00% [.] main\n");
}

TEST(graph_is_drawn_as_perf_draws_it)
{
	save_tree(r);
	assert_contains(run("perch report -q -g graph,5").out,
			"   100.00%     0.00%  app      app            [.] main\n"
			"            |\n"
			"            ---main\n"
			"               |          \n"
			"               |--70.00%--outer\n"
			"               |          middle\n"
			"               |          |          \n"
			"               |           --50.00%--leaf\n"
			"               |          \n"
			"                --27.00%--walk\n"
			"                          walk\n"
			"                          leaf\n"
			"\n"
			"    77.00%    77.00%");
	assert_contains(
		last_result().rows,
		"[.] middle\n|\n|--50.00%--middle\n| leaf\n|\n--20.00%--main\nouter\nmiddle\n");
}

TEST(graph_without_children_starts_from_the_callee)
{
	save_tree(r);
	assert_rows("perch report --no-children -s sym --percent-limit 27",
		    "77.00% [.] leaf\n|\n|--50.00%--middle\n| outer\n| "
		    "main\n|\n--27.00%--walk\nwalk\nmain\n");
	assert_rows("perch report --no-children -s sym --percent-limit 51 -g graph,30",
		    "77.00% [.] leaf\n|\n--50.00%--middle\nouter\nmain\n");
	assert_rows("perch report --no-children -s sym -g graph,30 --percent-limit 51",
		    "77.00% [.] leaf\n");
}

TEST(graph_fractal_is_relative_and_shows_the_rest)
{
	save_tree(r);
	assert_rows("perch report --no-children -s comm -g fractal,10,caller",
		    "100.00% app\n|\n---main\n|\n|--70.00%--outer\n| middle\n| |\n| "
		    "--100.00%--leaf\n|\n|--27.00%--walk\n| walk\n| leaf\n--3.00%--[...]\n");
}

TEST(graph_flat_and_folded_list_whole_stacks)
{
	save_tree(r);
	assert_rows(
		"perch report --no-children -s comm -g flat,25",
		"100.00% app\n50.00%\nleaf\nmiddle\nouter\nmain\n27.00%\nleaf\nwalk\nwalk\nmain\n");
	assert_rows("perch report --no-children -s comm -g folded,0,2,caller,period",
		    "100.00% app\n50 main;outer;middle;leaf\n27 main;walk;walk;leaf\n");
	assert_rows("perch report --no-children -s comm -g fo,40,count,address",
		    "100.00% app\n1 leaf +16;middle +16;outer +16;main +16\n");
	assert_refused("perch report -g tree", "'tree' is none of");
}

TEST(graph_max_stack_keeps_the_innermost_frames_in_either_order)
{
	save_tree(r);
	assert_rows("perch report --no-children -s comm -g folded,40 --max-stack 2",
		    "100.00% app\n50.00% leaf;middle\n");
	assert_rows("perch report --no-children -s comm -g folded,40 --max-stack 2 -G",
		    "100.00% app\n50.00% middle;leaf\n");
}

TEST(graph_parent_and_ignored_callees)
{
	save_tree(r);
	assert_rows("perch report --no-children -g none -s parent -p '^(outer|walk)'",
		    "70.00% outer\n27.00% walk\n3.00% [other]\n");
	assert_rows("perch report --no-children -g none -s sym -p ^walk -x",
		    "27.00% [.] leaf walk\n");
	assert_rows("perch report --no-children -g none -s sym --ignore-callees 'outer|middle'",
		    "70.00% [.] outer\n27.00% [.] leaf\n3.00% [.] idle\n");
	assert_refused("perch report -p '('", "not a regular expression");
}

TEST(graph_markers_switch_address_space)
{
	const u64 through_kernel[] = { CHAIN_KERNEL, LOAD_ADDRESS, CHAIN_USER, LOAD_ADDRESS },
		  unknown[] = { (u64)-77, LOAD_ADDRESS };

	r->has_stacks = true;
	start_app(r);
	add_sample(r, (struct sample_spec){ .mode = MODE_KERNEL,
					    .ip = LOAD_ADDRESS,
					    .period = 3,
					    .chain = through_kernel,
					    .chain_length = 4 });
	add_sample(r, (struct sample_spec){ .ip = address_of(&app, "leaf"),
					    .chain = unknown,
					    .chain_length = 2 });
	save(r);
	assert_rows("perch report -s sym -g none", "75.00% 75.00% [k] 0x00007f0000001000\n75.00% "
						   "0.00% [.] main\n25.00% 25.00% [.] leaf\n");
}

/* With no threshold, the folded graph must give back exactly the stacks that went in. */
TEST(graph_of_random_stacks_loses_and_invents_nothing)
{
	AUTO_TEXT struct text expected = { 0 };
	u64 seed = 7;

	r->has_stacks = true;
	start_app(r);
	for (int i = 0; i < 3000; i++) {
		size_t start = expected.count;
		u64 period = 1 + random_below(&seed, 9);

		for (u64 depth = 1 + random_below(&seed, 12); depth; depth--)
			text_format(
				&expected, "%s%s",
				app.functions[random_below(&seed, 4) ? 0 : random_below(&seed, 6)],
				depth > 1 ? ";" : "");
		add_app_sample(r, text_string(&expected) + start, period);
		text_format(&expected, " %" PRIu64 "\n", period);
	}
	save(r);
	write_text("stacks", text_string(&expected));
	assert_rows("awk '{ sum[$1] += $2 } END { for (stack in sum) print sum[stack], stack }' "
		    "stacks | sort > expected; "
		    "perch report --no-children -s comm -g folded,0,caller,period | grep '^[0-9]' "
		    "| sort | diff expected -",
		    "");
}

/*
 * Deep stacks are sorted into bundles. A row has the whole of each stack that was sampled in it,
 * and of any other stack the part from its first call on.
 */
TEST(graph_with_children_of_deep_stacks_loses_and_invents_nothing)
{
	enum {
		DEEPEST = 40
	};
	AUTO_TEXT struct text stacks = { 0 };
	const char *frames[DEEPEST] = { 0 };
	u64 seed = 8;

	r->has_stacks = true;
	start_app(r);
	for (size_t i = 0, depth = 0; i < 2000; i++) {
		size_t start = stacks.count, changed = random_below(&seed, i % 50 ? 5 : DEEPEST);
		size_t kept = depth - MIN(changed, depth);
		u64 period = 1 + random_below(&seed, 9);

		depth = MAX(kept, 12 + random_below(&seed, DEEPEST - 12));
		for (size_t frame = 0; frame < depth; frame++) {
			if (frame >= kept)
				frames[frame] = app.functions[random_below(&seed, 2 + frame / 8)];
			text_format(&stacks, "%s%s", frame ? ";" : "", frames[frame]);
		}
		add_app_sample(r, text_string(&stacks) + start, period);
		text_format(&stacks, " %" PRIu64 "\n", period);
	}
	save(r);
	write_text("stacks", text_string(&stacks));
	write_text("parts.awk", "{ n = split($1, f, \";\"); split(\"\", seen); seen[f[n]]\n"
				"  sum[f[n] \" \" $1] += $2; rest = $1\n"
				"  for (i = 1; i < n; i++) {\n"
				"    if (!(f[i] in seen)) sum[f[i] \" \" rest] += $2\n"
				"    seen[f[i]]; sub(/^[^;]*;/, \"\", rest) } }\n"
				"END { for (part in sum) print part, sum[part] }\n");
	assert_rows(
		"awk -f parts.awk stacks | sort >expected && test $(wc -l <expected) -gt 5000 && "
		"perch report -s sym -g folded,0,caller,period | "
		"awk '/^ .*%/ { row = $NF } /^[0-9]/ { print row, $2, $1 }' | sort | "
		"diff expected -",
		"");
}
