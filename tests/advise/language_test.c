/* Classes of C++, and structs of Rust. */
#include <unistd.h>

#include "advise/programs.h"

static const char *const compilers[] = { GXX, CLANGXX };

/* `prelude` has what the class `s` needs, whose members `a` and `b` are used together. */
static void check_class(const char *prelude, const char *class, const char *outcome)
{
	AUTO_FREE char *source =
		string_format("%s\n%s\nlong use(s *p) { return p->a + p->b; }\n", prelude, class);

	array_each (compiler, compilers) {
		AUTO_FREE char *lenient = string_format("%s -fno-access-control", *compiler);

		record_uses(lenient, source);
		assert_contains(outcome_for("s"), outcome);
		assert_compiles_as_stated(*compiler, prelude, "s");
	}
}

TEST(the_vtable_pointer_stays_first_and_members_keep_their_access)
{
	check_class("",
		    "class s { public: virtual void f(); int a; protected: char cold[200]; "
		    "private: int b; }; void s::f() {}",
		    "reorder: a b cold, 216");
	assert_contains(run("perch advise").rows, "int a; /* 8 50.0% */\nprivate:\nint b; /* 12 "
						  "50.0% */\nprotected:\nchar cold[200];");
	assert_contains(last_result().rows, "initialised in their order");
}

TEST(members_move_into_the_padding_of_a_base_only_where_the_compiler_would)
{
	check_class("struct base { virtual void f(); char c; }; void base::f() {} struct empty {};",
		    "struct s : base, empty { long id; char a; char cold[100]; int b; }; s one;",
		    "reorder: a b ");
	check_class("struct base { long x; char c; };",
		    "struct s : base { char a; char cold[200]; char b; };",
		    "reorder: a b cold, 224");
	check_class("struct base { base(); long x; char c; }; base::base() {}",
		    "struct s : base { long id; char a; char cold[200]; char b; };",
		    "reorder: id a b cold");
	assert_contains(run("perch advise s").rows,
			"- Kept in place: id, since another member might move");
}

TEST(hot_members_move_next_to_the_hot_ones_of_the_base)
{
	check_class("struct base { long a; };",
		    "struct s : private base { char cold[200]; long b; };", "reorder: b cold, 216");
}

TEST(the_declarators_of_cxx_are_written_out)
{
	check_class("namespace n { template <class T> struct box { T value; }; enum class mode : "
		    "char { on }; struct t; }",
		    "struct s { long a; n::box<int> box; int &ref; int n::t::*field; void "
		    "(n::t::*method)(int); char cold[200];"
		    " n::mode mode; decltype(nullptr) none; static int count; long b; };",
		    "reorder: a b ");
}

TEST(members_of_class_types_keep_their_order_unless_that_costs)
{
	check_class("struct text { ~text(); long size[20]; }; struct count { ~count(); operator "
		    "int() { return n; } int n; };",
		    "struct s { long id; int a; text name, title; count b; };",
		    "reorder: id name title ");
	assert_lacks(run("perch advise").rows, "Now constructed");
	check_class("struct text { ~text(); long size[20]; }; struct count { ~count(); operator "
		    "int() { return n; } int n; };",
		    "struct s { count a; text name; count b; };", "reorder: a b name");
	assert_contains(run("perch advise").rows, "than other members of class types: b.\n");
	assert_lacks(last_result().rows, "struct count (");
}

TEST(a_class_with_a_virtual_base_gets_no_proposal)
{
	record_uses(GXX, "struct base { long x; }; struct s : virtual base { long a; char "
			 "cold[200]; long b; } one;\n"
			 "long use(s *p) { return p->a + p->b; }\n");
	assert_contains(outcome_for("s"), "irregular:");
}

TEST(members_keep_their_order_of_initialisation_where_that_is_free)
{
	record_uses(GXX, "struct list { list(int); long size; }; struct s { long a; char "
			 "cold[200]; int n; list b{n}; };\n"
			 "long use(s *p) { return p->a + p->n + p->b.size; }\n");
	assert_outcome("s", "reorder: a n b cold, 224");
	assert_contains(run("perch advise --format json s").out,
			"the initialisers of n and b read no member that now comes later");
}

TEST(a_proposal_in_rust_compiles)
{
	if (access("/usr/bin/rustc", X_OK) != 0)
		skip_because("/usr/bin/rustc is not installed");
	write_text(
		"app.rs",
		"#[repr(C)] pub struct Node<'x, T> { r#type: u64, name: &'x str, all: Vec<T>, "
		"cold: [u8; 200],\n"
		"    check: fn(&str) -> &str, count: u64 }\n"
		"#[no_mangle] pub fn use_node(n: &Node<Vec<u8>>) -> u64 { n.r#type ^ n.count }\n");
	run("/usr/bin/rustc -O -g -Awarnings -C panic=abort --crate-type lib --emit obj app.rs && "
	    "gcc app.o -o app -nostdlib -static -Wl,-e,0 -Wl,--unresolved-symbols=ignore-all");
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_binary(r, "app");
	add_sweeps(r, "use_node", SWEEPS);
	save(r);

	json_auto_t *types = ask_advice("Node");
	assert_contains(last_result().out, "It is one instance of a generic type");

	const char *source = string_at(json_array_get(types, 0), "source");
	assert_contains(source, "#[repr(C)]\nstruct Node<'a> {\n    r#type: u64,");
	write_text("pasted.rs", source);
	run("/usr/bin/rustc -Awarnings --crate-type lib --emit metadata pasted.rs");
}
