/* Random structs: the compilers judge each proposal, and perch then judges it again. */
#include <stdio.h>

#include "advise/programs.h"

enum {
	STRUCTS = 40,
	MOST_MEMBERS = 14
};

static const char prelude[] =
	"#include <assert.h>\n"
	"struct pair { int x; char y; }; struct wire { char c; int i; } __attribute__((packed));\n"
	"typedef int wide __attribute__((aligned(16))); typedef float vector "
	"__attribute__((vector_size(16)));\n"
	"enum colour { RED }; struct opaque;\n";

/* The name goes between the two halves. */
static const struct shape {
	const char *before, *after;
	enum {
		PLAIN,
		BITS,
		ALIGNED
	} kind;
} shapes[] = {
	{ "char ", "" },
	{ "short ", "" },
	{ "unsigned ", "" },
	{ "volatile long ", "" },
	{ "double ", "" },
	{ "long double ", "" },
	{ "_Complex float ", "" },
	{ "_Atomic int ", "" },
	{ "_Bool ", "" },
	{ "enum colour ", "" },
	{ "const char *const ", "" },
	{ "struct opaque *restrict ", "" },
	{ "int (*", ")(const void *, long (*)[3], ...)" },
	{ "void (*", "[2])(void)" },
	{ "char ", "[3]" },
	{ "char ", "[61]" },
	{ "const char ", "[100]" },
	{ "int ", "[5][9]" },
	{ "long ", "[17]" },
	{ "struct pair ", "" },
	{ "struct pair ", "[9]" },
	{ "struct wire ", "" },
	{ "vector ", "" },
	{ "wide ", "", ALIGNED },
	{ "int ", " __attribute__((aligned(32)))", ALIGNED },
	{ "unsigned ", ":3", BITS },
	{ "unsigned char ", ":7", BITS },
	{ "long ", ":41", BITS },
	{ "union { int ", "; }" },
};

struct random_struct {
	char names[MOST_MEMBERS][16];
	const struct shape *shapes[MOST_MEMBERS];
	size_t count;
	bool is_open;
	struct text body, code;
	const char *before, *after;
};

static void add_member(struct random_struct *one, size_t number, bool is_packed, u64 *state)
{
	const struct shape *shape;
	char *name = one->names[one->count];

	do
		shape = &shapes[random_below(state, ARRAY_SIZE(shapes))];
	while (is_packed && shape->kind == ALIGNED);
	snprintf(name, sizeof(one->names[0]), "m%zu_%zu", number, one->count);
	text_format(&one->body, " %s%s%s;", shape->before, name, shape->after);
	one->shapes[one->count++] = shape;
}

static void add_function(struct random_struct *one, size_t number, int function, u64 *state)
{
	text_format(&one->code, "long use%zu_%d(struct s%zu *p) { return 0", number, function,
		    number);
	for (int touches = 0; touches < 3; touches++) {
		size_t member = random_below(state, one->count);

		text_format(&one->code, " + %sp->%s",
			    one->shapes[member]->kind == BITS ? "" : "*(volatile char *)&",
			    one->names[member]);
	}
	text_add(&one->code, "; }\n");
}

static void make_struct(struct random_struct *one, size_t number, u64 *state)
{
	u64 form = random_below(state, 8);

	one->before = form == 0 ? "#pragma pack(push, 2)\n" : "";
	one->after = form == 0	 ? ";\n#pragma pack(pop)\n"
		     : form == 1 ? " __attribute__((packed));\n"
		     : form == 2 ? " __attribute__((aligned(64)));\n"
				 : ";\n";
	for (u64 count = 4 + random_below(state, MOST_MEMBERS - 4); count--;)
		add_member(one, number, form <= 1, state);
	one->is_open = !random_below(state, 5);
	text_add(&one->body, one->is_open ? " short rest[];" : "");
	for (int function = random_below(state, 2); function >= 0; function--)
		add_function(one, number, function, state);
}

static void add_definition(const struct random_struct *one, const char *prefix, size_t number,
			   struct text *source)
{
	text_format(source, "%sstruct %s%zu {%.*s }%s", one->before, prefix, number,
		    (int)one->body.count, one->body.items, one->after);
}

static const json_t *advice_on(const json_t *types, size_t number)
{
	AUTO_FREE char *name = string_format("struct s%zu", number);

	for (size_t i = 0; i < json_array_size(types); i++) {
		if (string_equals(string_at(json_array_get(types, i), "name"), name))
			return json_array_get(types, i);
	}
	fail_msg("%s is missing", name);
	return NULL;
}

static size_t place_in(const json_t *order, const char *name)
{
	for (size_t i = 0; i < json_array_size(order); i++) {
		if (string_equals(json_string_value(json_array_get(order, i)), name))
			return i;
	}
	fail_msg("%s is missing", name);
	return 0;
}

static void check_order(const struct random_struct *one, const json_t *advice)
{
	const json_t *order = json_object_get(advice, "order");

	assert_int_equal(json_array_size(order), one->count + one->is_open);
	for (size_t i = 0; i < one->count; i++) {
		size_t place = place_in(order, one->names[i]);

		if (i && one->shapes[i]->kind == BITS && one->shapes[i - 1]->kind == BITS)
			assert_int_equal(place, place_in(order, one->names[i - 1]) + 1);
	}
	if (one->is_open)
		assert_int_equal(place_in(order, "rest"), one->count);
	if (string_starts(one->shapes[0]->before, "struct pair") && !*one->shapes[0]->after)
		assert_int_equal(place_in(order, one->names[0]), 0);
}

/* Each member keeps its type, and a bit-field is found at run time by setting its lowest bit. */
static void add_member_checks(const struct random_struct *one, size_t number, const json_t *advice,
			      struct text *body)
{
	const json_t *members = json_object_get(json_object_get(advice, "after"), "members");

	for (size_t i = 0; i < one->count; i++) {
		if (one->shapes[i]->kind != BITS)
			text_format(body,
				    "static_assert(__builtin_types_compatible_p(__typeof__(&(("
				    "struct s%zu *)0)->%s), "
				    "__typeof__(&((struct old%zu *)0)->%s)), \"\");\n",
				    number, one->names[i], number, one->names[i]);
	}
	for (size_t i = 0; i < json_array_size(members); i++) {
		const json_t *member = json_array_get(members, i);

		if (json_object_get(member, "bits"))
			text_format(body,
				    "{ static struct s%zu s = { .%s = 1 }; assert(((unsigned char "
				    "*)&s)[%" PRIu64 "] == 1 << %" PRIu64 "); }\n",
				    number, string_at(member, "name"), count_at(member, "offset"),
				    count_at(member, "first_bit"));
	}
}

/* Returns the number of proposals, and writes the program that has them in place of its structs. */
static size_t check_proposals(const struct random_struct *all, const json_t *types,
			      struct text *applied)
{
	AUTO_TEXT struct text checks = { 0 };
	AUTO_TEXT struct text body = { 0 };
	size_t proposals = 0;

	text_add(&checks, prelude);
	text_add(applied, prelude);
	for (size_t i = 0; i < STRUCTS; i++) {
		const json_t *advice = advice_on(types, i);

		check_order(&all[i], advice);
		if (!*string_at(advice, "source")) {
			assert_string_equal(string_at(advice, "verdict"), "good");
			continue;
		}
		proposals++;
		text_format(applied, "%s%.*s", string_at(advice, "source"), (int)all[i].code.count,
			    all[i].code.items);
		text_add(&checks, string_at(advice, "source"));
		add_definition(&all[i], "old", i, &checks);
		add_assertions(advice, string_at(advice, "name"), &checks);
		add_member_checks(&all[i], i, advice, &body);
	}
	text_format(&checks, "int main(void) {\n%s}\n", text_string(&body));
	write_text("checks.c", text_string(&checks));
	run("gcc -w checks.c && ./a.out && clang -w checks.c && "
	    "./a.out");
	return proposals;
}

static void check_seed(const char *compiler, u64 seed)
{
	struct random_struct all[STRUCTS] = { 0 };
	AUTO_TEXT struct text source = { 0 };
	AUTO_TEXT struct text applied = { 0 };

	text_add(&source, prelude);
	for (size_t i = 0; i < STRUCTS; i++) {
		make_struct(&all[i], i, &seed);
		add_definition(&all[i], "s", i, &source);
		text_add(&source, text_string(&all[i].code));
	}
	record_uses(compiler, text_string(&source));

	json_auto_t *types = ask_advice("--percent-limit 0");
	assert_in_range(check_proposals(all, types, &applied), STRUCTS / 3, STRUCTS - 1);
	record_uses(compiler, text_string(&applied));
	assert_lacks(run("perch advise --percent-limit 0").out, "In another order");
	array_each (one, all) {
		text_deinit(&one->body);
		text_deinit(&one->code);
	}
}

TEST(random_proposals_compile_as_stated_and_need_no_further_advice)
{
	check_seed(GCC, 1);
	check_seed(CLANG, 2);
	check_seed(GCC, 3);
}

TEST(random_advice_is_the_same_for_any_number_of_workers)
{
	struct random_struct all[STRUCTS] = { 0 };
	AUTO_TEXT struct text source = { 0 };
	u64 seed = 4;

	text_add(&source, prelude);
	array_each (one, all) {
		make_struct(one, one - all, &seed);
		add_definition(one, "s", one - all, &source);
		text_add(&source, text_string(&one->code));
		text_deinit(&one->body);
		text_deinit(&one->code);
	}
	record_uses(GCC, text_string(&source));
	run("perch advise --percent-limit 0 --jobs 1 >one && perch advise --percent-limit 0 --jobs "
	    "5 | cmp one -");
}
