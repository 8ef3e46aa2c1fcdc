/* What must stay where it is in a struct of C. */
#include "advise/programs.h"

#define USE_AB "long use(struct s *p) { return p->a + p->b; }\n"

TEST(a_first_member_that_may_be_cast_to_stays_first)
{
	record_uses(GCC,
		    "struct base { long refs[7]; };\n"
		    "struct s { struct base base; long a; char cold[200]; long b; };\n" USE_AB);
	assert_contains(outcome_for("s"), "reorder: base ");
	assert_contains(
		run("perch advise").rows,
		"- Kept in place: base, since code may cast the struct to its first member.\n");
	record_uses(GCC, "struct s { int node_type; long a; char cold[190]; long b; };\n" USE_AB);
	assert_contains(run("perch advise").rows,
			"- Kept in place: node_type, since code may cast");
}

TEST(a_plain_first_member_moves_only_for_a_gain)
{
	record_uses(GCC, "struct s { long id; long a; char cold[184]; long b; } "
			 "__attribute__((aligned(64)));\n" USE_AB);
	assert_outcome("s", "reorder: id a b cold, 256");
	record_uses(GCC,
		    "struct t { long id; long a[4]; long b[4]; } __attribute__((aligned(64)));\n"
		    "long use(struct t *p, long i) { return p->a[i] + p->b[i]; }\n");
	assert_outcome("t", "reorder: a b id, 128");
	assert_contains(run("perch advise").rows, "- id is no longer first.");
}

TEST(a_common_initial_sequence_stays)
{
	record_uses(CLANG,
		    "typedef struct { void *next; char mark, colour; } header;\n"
		    "struct s { void *next; char mark, colour; long a; char cold[200]; long b; };\n"
		    "header *all;\n" USE_AB);
	assert_contains(outcome_for("s"), "reorder: next mark colour ");
	assert_contains(run("perch advise").rows,
			"- Kept in place: next, mark and colour, since another struct starts");
}

TEST(the_first_member_of_a_struct_in_a_union_stays)
{
	record_uses(GCC, "struct s { short which; long a; char cold[200]; long b; };\n"
			 "union any { short what; struct s s; } *all;\n" USE_AB);
	assert_contains(run("perch advise s").rows,
			"- Kept in place: which, since the struct is in a union");
}

TEST(an_open_array_stays_last_and_draws_its_length_near)
{
	static const char *const arrays[] = { "[]", "[0]", "[1]" };

	array_each (array, arrays) {
		AUTO_FREE char *source = string_format(
			"struct s { long id, length; char cold[200]; long data%s; };\n"
			"long use(struct s *p) { return p->length + p->data[0]; }\n",
			*array);

		record_uses(GCC, source);
		assert_contains(outcome_for("s"), "reorder: id cold length data, ");
		assert_compiles_as_stated(CLANG, "", "s");
	}
}

TEST(nothing_moves_past_a_marker_or_a_member_on_a_line_of_its_own)
{
	record_uses(GCC,
		    "struct s { long a; char cold[200]; char end_of_copy[0]; long b; };\n" USE_AB);
	assert_outcome("s", "reorder: cold a end_of_copy b, 216");
	record_uses(CLANG, "struct s { long a; _Alignas(64) long b; };\n" USE_AB);
	assert_outcome("s", "good: a b, 128");
}

TEST(runs_of_bit_fields_stay_whole_and_stay_two_memory_locations)
{
	record_uses(GCC,
		    "struct s { unsigned a:3, x:2; char cold[200]; unsigned y:1, b:9; };\n" USE_AB);
	assert_contains(outcome_for("s"), "reorder: a x y b cold");
	assert_contains(run("perch advise").rows, "\na, b\n");
	assert_contains(run("perch advise").rows,
			"unsigned int x:2; /* 0:3 */\nunsigned char :0;\nunsigned int y:1; /* 1:0");
}

TEST(reserved_bits_and_unions_get_no_proposal)
{
	record_uses(GCC, "struct s { unsigned a:3, :2, x:4; char cold[200]; long b; };\n" USE_AB);
	assert_contains(outcome_for("s"), "irregular:");
	record_uses(GCC,
		    "union u { long a; char cold[200]; }; long use(union u *p) { return p->a; }\n");
	assert_contains(outcome_for("u"), "union:");
}

TEST(bit_fields_have_the_same_places_in_every_version_of_dwarf)
{
	static const char *const compilers[] = { GCC " -gdwarf-4", CLANG " -gdwarf-4",
						 CLANG " -gdwarf-5" };

	array_each (compiler, compilers) {
		record_uses(*compiler, "struct s { long id; unsigned a:30, x:5, :0, y:1; char "
				       "cold[200]; short b; };\n" USE_AB);
		assert_contains(
			run("perch advise s").rows,
			"unsigned int x:5; /* 212:0 */\nunsigned int :0;\nunsigned int y:1; "
			"/* 216:0 */\n");
	}
}

TEST(a_packed_struct_stays_packed)
{
	record_uses(GCC, "struct s { char a; long id; char cold[200]; int b; } "
			 "__attribute__((packed));\n" USE_AB);
	assert_contains(outcome_for("s"), ", 213");
	assert_contains(run("perch advise").rows, "} __attribute__((packed));\n");
	assert_contains(last_result().rows, "- It is packed.");
}

TEST(types_that_are_defined_in_place_move_with_their_members)
{
	static const char source[] =
		"typedef struct { long a; struct inner { int x; } first; char cold[200];\n"
		"	enum { RED, BLUE = -4 } one, two; union { int i; struct { short h, l; }; "
		"};\n"
		"	struct inner b; } thing;\n"
		"long use(thing *p) { return p->a + p->b.x + p->two + p->l; }\n";

	record_uses(GCC, source);
	assert_contains(outcome_for("thing"), "reorder: a two i h l b ");
	assert_contains(run("perch advise thing").rows,
			"enum thing_type_1 { RED, BLUE = -4 } two;");
	assert_compiles_as_stated(GCC, "", "thing");
	record_uses(GCC " -gdwarf-4 -fdebug-types-section", source);
	assert_contains(outcome_for("thing"), "reorder: a two i h l b ");
	assert_contains(run("perch advise thing").rows, "does not record _Atomic");
}

TEST(members_of_one_nameless_type_keep_one_type)
{
	record_uses(GCC, "struct s { long a; struct { int x; } all[50], *current; enum { X, Y, Z } "
			 "one:2, two:2; long b; };\n" USE_AB);

	json_auto_t *types = ask_advice("s");
	AUTO_FREE char *program =
		string_format("%s int main(void) { struct s s = { .one = Z, .two = Z }; s.current "
			      "= s.all; return s.one != Z || s.two != Z; }\n",
			      string_at(json_array_get(types, 0), "source"));

	write_text("pasted.c", program);
	run("gcc -Werror pasted.c -o pasted && ./pasted");
	assert_compiles_as_stated(CLANG, "", "s");
	record_uses(GXX, "struct s { long a; struct { int x; } all[50], *current; enum { X, Y } "
			 "one, two; long b; };\n" USE_AB);
	assert_compiles_as_stated(GXX, "", "s");
}

TEST(arm64_loads_two_members_at_once)
{
	write_text("app.c",
		   "struct s { long id; char cold[200]; long a, b; char more[200]; long c; };\n"
		   "long use(struct s *p) { return p->a + p->b + p->c; }\n");
	run("aarch64-linux-gnu-gcc -O2 -g -nostdlib -static -e use -o app app.c");
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "app");
	add_sweeps(r, "use", SWEEPS);
	save(r);
	assert_contains(run("aarch64-linux-gnu-objdump -d app").out, "ldp");
	assert_contains(run("perch advise --no-skid").rows, "\na, b, c\n");
}
