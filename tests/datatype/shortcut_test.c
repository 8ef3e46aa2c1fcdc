/* Each of the tracker's shortcuts gives what the long way gives. */
#include "binary/arch/arch.h"
#include "datatype/flow/access.h"
#include "datatype/model/program_index.h"
#include "support/test.h"

static void assert_steps_equal(const struct step *a, const struct step *b)
{
	assert_int_equal(a->address, b->address);
	assert_int_equal(a->size, b->size);
	assert_int_equal(a->operation, b->operation);
	assert_int_equal(a->flow, b->flow);
	assert_int_equal(a->written, b->written);
	assert_int_equal(a->immediate, b->immediate);
	assert_int_equal(a->memory.displacement, b->memory.displacement);
	assert_int_equal(a->memory.base, b->memory.base);
	assert_int_equal(a->memory.index, b->memory.index);
	assert_int_equal(a->memory.size, b->memory.size);
}

TEST(templates_decode_random_bytes_as_zydis_does)
{
	enum {
		SIZE = 400000
	};
	AUTO_FREE u8 *bytes = NEW_ARRAY(u8, SIZE);
	const struct code code = { { bytes, SIZE }, 0x400000, EM_X86_64 };
	struct step_templates templates = { 0 };
	step_vector plain = { 0 }, quick = { 0 };
	u64 seed = 1;

	for (size_t i = 0; i < SIZE; i++)
		bytes[i] = random_below(&seed, 256);
	arch_x86_64.data->decode(&plain, &code, NULL);
	arch_x86_64.data->decode(&quick, &code, &templates);
	assert_in_range(templates.all.count, 1000, plain.count / 2);
	assert_int_equal(quick.count, plain.count);
	for (size_t i = 0; i < plain.count; i++)
		assert_steps_equal(&quick.items[i], &plain.items[i]);
	vector_deinit(&plain);
	vector_deinit(&quick);
	dict_deinit(&templates.all);
}

/* It has a jump table, loops, an untyped pointer, a bit-field and a struct in its frame. */
static const char source[] =
	"struct node { struct node *next; long key; unsigned mark : 3; char name[16]; };\n"
	"struct node *first;\n"
	"__attribute__((noinline)) void keep(struct node *n) { first = n; }\n"
	"static inline long key_of(const struct node *n) { return n->key; }\n"
	"long walk(struct node *n, void **room, int *codes) {\n"
	"  struct node own = { n, 1 };\n"
	"  long sum = 0;\n"
	"  for (keep(&own); n; n = n->next) switch (*codes++) {\n"
	"    case 0: sum += key_of(n); break;\n"
	"    case 1: n->mark = 2; break;\n"
	"    case 2: sum ^= n->name[sum & 15]; break;\n"
	"    case 3: ((struct node *)*room)->key = sum; keep(*room); break;\n"
	"    case 4: sum -= own.key; break;\n"
	"    case 5: if (first->key == sum) continue; sum++;\n"
	"  }\n"
	"  return sum;\n"
	"}\n";

typedef void index_test(const struct program_index *index);

static void with_index(const char *compiler, index_test *test)
{
	write_text("walk.c", source);
	run("%s -O2 -g -nostdlib -static -e walk -o walk walk.c", compiler);
	elf_files_init();

	AUTO_FREE char *path = realpath("walk", NULL);
	struct search search = { .is_forced = true, .pool = pool_create(1) };
	struct object object = { OBJECT_FILE, path, "walk", "walk" };
	struct image_cache *cache = image_cache_create();
	struct image *image = image_cache_image(cache, &search, &object);

	assert_true(program_can_be_indexed(image));

	struct program_index *index = program_index_create(image, search.pool);
	test(index);
	program_index_destroy(index);
	image_cache_destroy(cache);
	pool_destroy(search.pool);
}

static void ask_alone(struct tracking tracking, struct question question,
		      const struct function_accesses *whole)
{
	struct function_accesses part;

	tracking.questions = &(question_vector){ &question, 1 };
	function_accesses_init(&part, &tracking);

	struct access asked = function_accesses_at(&part, question.address, question.skids);
	struct access known = function_accesses_at(whole, question.address, question.skids);
	assert_true(accesses_are_of_one_member(&asked, &known));
	assert_int_equal(asked.address, known.address);
	assert_string_equal(asked.naming.name ?: "", known.naming.name ?: "");
	function_accesses_deinit(&part);
}

static void ask_about_each_instruction(const struct program_index *index)
{
	struct tracking_cache cache = { 0 };
	struct tracking tracking = { index,
				     symbols_find_named(image_symbols(index->image), "walk")->start,
				     &(address_count_vector){ 0 } };
	struct function_accesses whole;
	size_t typed = 0;

	function_accesses_init(&whole, &tracking);
	tracking.cache = &cache;
	vector_each (instruction, &whole.all) {
		ask_alone(tracking, (struct question){ instruction->address, false }, &whole);
		ask_alone(tracking, (struct question){ instruction->address, true }, &whole);
		typed += whole.details.items[instruction->own].outcome == ACCESS_TYPED;
	}
	assert_in_range(typed, 8, whole.all.count);
	function_accesses_deinit(&whole);
	tracking_cache_deinit(&cache);
}

TEST(a_single_question_gets_the_answer_of_the_whole_analysis)
{
	with_index("gcc", ask_about_each_instruction);
	with_index("clang", ask_about_each_instruction);
}

static int compare_attribute(Dwarf_Attribute *known, void *die)
{
	Dwarf_Attribute found;

	assert_non_null(raw_die_attribute(die, known->code, &found));
	assert_int_equal(found.form, known->form);
	assert_ptr_equal(found.valp, known->valp);
	return DWARF_CB_OK;
}

/* Returns how many DIEs it has compared. With `skips`, each step to a sibling has to find its own
 * way. */
static size_t compare_dies(struct raw_die *die, Dwarf_Die *known, bool skips)
{
	struct raw_die type;
	Dwarf_Die child, known_type;
	size_t count = 1;
	bool has_child = dwarf_child(known, &child) == 0;

	assert_ptr_equal(die->bytes, known->addr);
	assert_int_equal(raw_die_tag(die), dwarf_tag(known));
	assert_ptr_equal(raw_die_name(die), dwarf_diename(known));
	assert_ptr_equal(raw_die_follow(die, DW_AT_type, &type) ? type.bytes : NULL,
			 die_follow(known, DW_AT_type, &known_type) ? known_type.addr : NULL);
	dwarf_getattrs(known, compare_attribute, die, 0);
	raw_die_each_child (raw, die) {
		struct raw_die walked = raw;

		assert_true(has_child);
		count += compare_dies(skips ? &walked : &raw, &child, skips);
		has_child = dwarf_siblingof(&child, &child) == 0;
	}
	assert_false(has_child);
	return count;
}

static void compare_unit(void *count, const struct unit *unit)
{
	Dwarf_Die root = unit_contents(unit);
	struct raw_die raw = raw_die_of(&unit->reader->raw, &root);

	*(size_t *)count += compare_dies(&raw, &root, true) + compare_dies(&raw, &root, false);
}

static void compare_units(const struct program_index *index)
{
	size_t count = 0;

	for (size_t lot = 0; lot < debug_info_lot_count(index->info); lot++)
		debug_info_each_unit(index->info, lot, 0, compare_unit, &count);
	assert_in_range(count, 50, 1000);
}

TEST(raw_dies_are_those_that_libdw_reads)
{
	static const char *const compilers[] = {
		"gcc",		 "gcc -gdwarf-2",
		"gcc -gdwarf64", "gcc -gdwarf-4 -fdebug-types-section",
		"gcc -flto",	 "gcc -gsplit-dwarf",
		"clang",
	};

	array_each (compiler, compilers)
		with_index(*compiler, compare_units);
}
