/* The command, its two forms of output, and the advice in the terminal UI. */
#include "advise/programs.h"
#include "support/screen.h"

static const char orders[] =
	"struct order { long price; char notes[200]; int quantity; char text[180]; char is_live; "
	"};\n"
	"struct point { long x, y; char label[100]; };\n"
	"long use_order(struct order *o) { return o->price * o->quantity + o->is_live; }\n"
	"long use_point(struct point *p) { return p->x + p->y; }\n";

static void save_orders(struct recording *r)
{
	start_source(r, GCC, orders);
	add_samples_at(r, "use_order", "0xd0(%rdi)", 0, 60);
	add_samples_at(r, "use_order", "0x188(%rdi)", 0, 20);
	add_samples_at(r, "use_point", "0x8(%rdi)", 0, 20);
	save(r);
}

TEST(advise_prints_figures_source_and_the_way_to_measure)
{
	save_orders(r);
	assert_rows(
		"perch advise",
		"struct order (app.src:1) in app: 80 samples, 80.0%\n"
		"In another order, its hot code touches fewer cache lines. At stake are 80.0% of "
		"the samples.\n"
		"Bytes 400 -> 400\n"
		"Samples Cache lines If unaligned Code, and the members that it uses\n"
		"80.0% 3 -> 1 3.0 -> 1.0 use_order, at app.src:3\n"
		"price, quantity, is_live\n"
		"struct order {\n"
		"long int price; /* 0 */\n"
		"int quantity; /* 8 75.0% */\n"
		"char is_live; /* 12 25.0% */\n"
		"char notes[200]; /* 13 */\n"
		"/* cache line 3 */\n"
		"char text[180]; /* 213 */\n"
		"};\n"
		"- Where its objects start in a cache line is unknown, as the type is aligned to "
		"only 8 bytes.\n"
		"- Cold bulk: hardly any sampled code touches notes and text, 380 of the 400 "
		"bytes. If there are many\n"
		"objects, that is a candidate to move behind a pointer.\n"
		"- Initialisers that name no members depend on the order, and so does data that is "
		"saved or shared\n"
		"with other binaries.\n"
		"struct point (app.src:2) in app: 20 samples, 20.0%\n"
		"Nothing to gain: no order that keeps its constraints is clearly better.\n"
		"Samples cannot tell how much faster that is. To measure it, change the struct,\n"
		"record the same work with `-o reordered.data`, and run:\n"
		"perch diff -c absolute perf.data reordered.data\n");
	assert_lacks(run("perch advise struct point").out, "perch diff");
	assert_contains(last_result().rows, "20.0% 1 1.0 use_point, at app.src:4\nx, y\n");
	assert_contains(run("cp perf.data \"it's.data\"; perch advise -i \"it's.data\"").out,
			"perch diff -c absolute 'it'\\''s.data' reordered.data\n");
}

TEST(advise_gives_the_figures_as_json)
{
	save_orders(r);

	json_auto_t *types = ask_advice("");
	const json_t *order = json_array_get(types, 0);
	const json_t *function = json_array_get(json_object_get(order, "functions"), 0);

	assert_contains(last_result().out, "{\"version\":1,\"kind\":\"advice\",");
	assert_int_equal(json_array_size(types), 2);
	assert_string_equal(string_at(order, "name"), "struct order");
	assert_int_equal(count_at(order, "at_stake"), 80);
	assert_int_equal(json_array_size(json_object_get(order, "cold")), 2);
	assert_string_equal(string_at(function, "name"), "use_order");
	assert_int_equal(count_at(function, "lines_before"), 3);
	assert_int_equal(count_at(function, "lines_after"), 1);
	assert_true(json_is_null(json_object_get(json_array_get(types, 1), "source")));
	assert_outcome("order", "reorder: price quantity is_live notes text, 400");
	assert_outcome("point", "good: x y label, 120");
}

TEST(advise_chooses_structs_and_samples_by_its_options)
{
	save_orders(r);
	assert_lacks(run("perch advise --percent-limit 50").out, "struct point");
	assert_lacks(run("perch advise -S use_point").out, "struct order");
	assert_contains(run("perch advise -e cycles").out, "struct order");
	assert_rows("perch advise --percent-limit 90",
		    "Nothing to advise on: no struct has 90% of the samples.\n");
	assert_refused("perch advise ordr",
		       "no struct called 'ordr' has samples; did you mean 'order'?");
	assert_refused("perch advise order point", "advise takes the name of one struct");
	assert_refused("perch advise -e branches", "there is no event 'branches'");
	assert_refused("perch advise --format csv", "json");
}

TEST(advise_needs_types_and_enough_samples)
{
	start_source(r, GCC, orders);
	add_samples_at(r, "use_order", "0xd0(%rdi)", 0, 9);
	save(r);
	assert_outcome("order", "few_samples: price notes quantity text is_live, 400");
	assert_contains(run("strip -g app; perch advise -f").out, "Nothing to advise on");
	assert_notice("build it with -g");
}

TEST(advise_says_when_the_size_class_changes)
{
	record_uses(GCC, "struct item { char a; long b; char c; long d; char e; };\n"
			 "long use(struct item *p) { return p->b; }\n");
	assert_contains(outcome_for("item"), ", 24");
	assert_contains(run("perch advise").rows,
			"- It moves to a smaller size class: glibc's malloc() takes 32 bytes for "
			"one, instead of 48.\n");
}

TEST(advise_leaves_a_system_struct_alone_unless_it_is_named)
{
	record_uses(GCC, "#include <sys/stat.h>\n"
			 "long use(struct stat *s) { return s->st_ino + s->st_blocks + "
			 "s->st_ctim.tv_nsec; }\n");
	assert_contains(run("perch advise").rows, "No advice: it comes from a system header");
	assert_lacks(last_result().out, "struct stat {");
	assert_contains(run("perch advise stat").rows, "- It comes from a system header");
}

TEST(advise_leaves_the_private_structs_of_the_c_library_alone)
{
	write_text("malloc.c", orders);
	run("gcc -O1 -g -nostdlib -static -Wl,-e,0 -o libc.so.6 malloc.c");
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "libc.so.6");
	for (int i = 0; i < SWEEPS; i++)
		add_sweep(r, "libc.so.6", "use_order");
	save(r);
	assert_contains(run("perch advise").rows,
			"No advice: it comes from a system header or the standard library.");
}

TEST(advise_finds_a_struct_within_others_and_under_all_its_names)
{
	record_uses(
		GCC,
		"typedef struct cell { long a; char cold[120]; long b; } cell_t;\n"
		"struct world { long count; struct cell cells[100]; };\n"
		"long use_all(struct world *w, long i) { return w->cells[i].a + w->cells[i].b; }\n"
		"long use_one(cell_t *c) { return c->a + c->b; }\n");
	assert_outcome("cell", "reorder: a b cold, 136");
	assert_outcome("cell_t", "reorder: a b cold, 136");

	json_auto_t *types = ask_advice("");
	assert_int_equal(json_array_size(types), 2);
	assert_int_equal(count_at(json_array_get(types, 0), "samples"), 4 * SWEEPS);
}

TEST(advise_names_the_binary_with_the_most_samples_and_counts_the_others)
{
	start_source(r, GCC, orders);
	add_sweeps(r, "use_order", SWEEPS);
	save(r);
	assert_lacks(run("perch advise").out, "Its samples are in");
	run(GCC " -O1 -g -nostdlib -static -Wl,-e,0,-Ttext-segment=0x800000 -o other app.src");
	start_binary(r, "other");
	for (int i = 0; i < 2 * SWEEPS; i++)
		add_sweep(r, "other", "use_order");
	save(r);
	assert_contains(run("perch advise").rows, "struct order (app.src:1) in other: ");
	assert_contains(last_result().rows, "- Its samples are in 2 binaries.");
}

TEST(advise_in_the_ui_shows_the_proposal_beside_the_present_layout)
{
	save_orders(r);
	assert_shows("annotate --data-type=order", "A",
		     "Present: 400 bytes | Proposed: 400 bytes\n"
		     "0 price | 0 price\n"
		     "8 notes | 75.0% 8 quantity\n"
		     "--- cache line 3 --- | 25.0% 12 is_live\n"
		     "75.0% 208 quantity | 13 notes\n");
	assert_shows("annotate --data-type=point", "A", "Nothing to gain");
}
