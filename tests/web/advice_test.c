/* The proposal for a struct, beside its layout. */
#include "web/browser.h"

TEST(web_shows_the_proposal_beside_the_present_layout)
{
	write_text("sum.c", "struct node { long key; char name[120]; long weight; };\n"
			    "struct pair { long x, y; };\n"
			    "long sum(struct node *n) { return n->key + n->weight; }\n"
			    "long get(struct pair *p) { return p->y; }\n");
	run(COMPILE "-e sum -o sum sum.c");
	start_precisely(r, "sum");

	u64 of_node = instruction_with("sum", "0x80(%rdi)"),
	    of_pair = instruction_with("sum", "0x8(%rdi)");
	for (int i = 0; i < 40; i++)
		add_sample(r, (struct sample_spec){ .ip = i % 4 ? of_node : of_pair });
	save(r);
	run("perch report --html p.html && " BROWSE "'p.html#view=types' print '.advice .lines' "
	    "print '.arrangement > *' print '.advice pre'");
	assert_contains(
		last_result().rows,
		"2 → 1 cache lines, 75.0%: sum sum.c:3\n"
		"Present: 136 bytes\ncache line 0\n0 key\n8 name\ncache line 2\n128 weight 100.0%\n"
		"Proposed: 136 bytes\ncache line 0\n0 key\n8 weight 100.0%\n16 name\n");
	assert_contains(last_result().rows, "long int weight;");
	assert_rows(BROWSE "'p.html#view=types&type=1' print .verdict",
		    "Nothing to gain: no order that keeps its constraints is clearly better.\n");
}
