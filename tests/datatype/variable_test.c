/* The names of data, and the types that are found beyond what DWARF says at an instruction. */
#include <unistd.h>

#include "support/compiled.h"
#include "support/screen.h"

#define KEPT "__attribute__((noinline)) "

/* Builds the source, and puts a precise sample on each instruction. */
static void save_swept(struct recording *r, const char *compiler, const char *source)
{
	write_text("source", source);
	run("%s -g -fcf-protection=none source -o program -nostdlib -static "
	    "-Wl,-e,0,--unresolved-symbols=ignore-all",
	    compiler);
	recording_deinit(r);
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_binary(r, "program");
	add_sweep(r, "program", "");
	save(r);
}

/* Returns the sorted values of a key within one function, without the rows in brackets. */
static const char *values_in(const char *function, const char *key)
{
	return run("perch report -q -F sample,%s --focus '^%s$' | cut -c 15- | sed 's/^ *//' | "
		   "grep -v '^(\\|^$' | LC_ALL=C sort",
		   key, function)
		.rows;
}

static const char table_source[] =
	"struct entry { long key, hits; };\n"
	"struct table { long mask; int *buckets; struct entry *entries, spare; long *count; };\n"
	"long g_total, g_sums[64]; struct table g_table;\n" KEPT
	"int find(struct table *t, long at) { return t->buckets[at]; }\n" KEPT
	"long key_at(struct table *t, long at) { return t->entries[at].key; }\n" KEPT
	"void count(struct table *t, long *out) { *out = *t->count + t->spare.hits; }\n" KEPT
	"void add(long at) { g_total = g_sums[at] + g_table.mask; }\n";

TEST(variables_name_what_types_cannot)
{
	save_swept(r, "gcc -x c -O2", table_source);
	assert_string_equal(values_in("find", "var"), "table.buckets\ntable.buckets[]\n");
	assert_string_equal(values_in("key_at", "var"), "table.entries\ntable.entries[].key\n");
	assert_string_equal(values_in("count", "var"),
			    "*out\n*table.count\ntable.count\ntable.spare.hits\n");
	assert_string_equal(values_in("add", "var"), "g_sums[]\ng_table.mask\ng_total\n");
	assert_contains(run("perch annotate --code-with-type find").out,
			"# data-type: int +0 in table.buckets[]\n");
}

TEST(variables_are_found_in_a_parallel_region_of_openmp)
{
	save_swept(r, "gcc -x c -O2 -fopenmp",
		   "long g_sums[64]; int thread_number(void);\n"
		   "void sum(void) {\n#pragma omp parallel\n g_sums[thread_number()]++; }\n");
	assert_string_equal(values_in("sum._omp_fn.0", "var"), "g_sums[]\n");
}

TEST(variables_lose_their_name_by_the_distance_to_another_array)
{
	save_swept(r, "gcc -x c -O2",
		   "struct stream { char *in, *out; };\n"
		   "void copy(struct stream *s) { char *at = s->in; long gap = s->out - at;\n"
		   "  while (*at) { at[gap] = *at; at++; } }\n");
	assert_string_equal(values_in("copy", "var"),
			    "*stream.in\nstream.in\nstream.in[]\nstream.out\n");
	assert_contains(run("perch report -F sample,var").rows, "1 stream.in[]\n");
}

TEST(variables_stand_for_members_in_the_layout_of_a_scalar)
{
	save_swept(r, "gcc -x c -O2", table_source);
	assert_rows("perch annotate --data-type='long int' | sed '1,/offset/d; s|/\\*.*||'",
		    "100.00 0 8 long int {\n25.00 0 8 long int *out;\n25.00 0 8 long int "
		    "*table.count;\n"
		    "25.00 0 8 long int g_sums[];\n25.00 0 8 long int g_total;\n};\n");
}

TEST(layouts_are_found_within_the_types_that_embed_them)
{
	save_swept(r, "gcc -x c -O2", table_source);
	assert_rows("perch annotate --data-type=entry | sed '1,/offset/d; s|/\\*.*||'",
		    "100.00 0 16 struct entry {\n50.00 0 8 long int key;\n50.00 8 8 long int "
		    "hits;\n};\n");
	assert_contains(screen_after("annotate --data-type=entry --focus count", ""),
			"struct table");
}

TEST(layouts_of_rust_follow_its_order_of_members)
{
	if (access("/usr/bin/rustc", X_OK) != 0)
		skip_because("/usr/bin/rustc is not installed");
	write_text("p.rs",
		   "pub struct P { a: u8, b: u16, c: u64 }\n"
		   "#[no_mangle] pub fn sum(p: &P) -> u64 { p.a as u64 + p.b as u64 + p.c }\n");
	run("/usr/bin/rustc -O -g -C panic=abort --crate-type lib --emit obj -o p.o p.rs");
	save_swept(r, "gcc p.o -x c", "");
	assert_rows("perch annotate --data-type=P | grep -o '[0-9]* *[0-9]* *(hole)'",
		    "11 5 (hole)\n");
}

TEST(tracking_keeps_a_union_whose_member_is_passed_on)
{
	save_swept(r, "gcc -x c -O2",
		   "union lock { struct { int word, count; } data; char bytes[40]; };\n"
		   "static inline void take(int *word) { __sync_fetch_and_add(word, 1); }\n" KEPT
		   "void acquire(union lock *lock) { take(&lock->data.word); }\n");
	assert_string_equal(values_in("acquire", "typeoff"), "union lock +0 (data.word)\n");
}

TEST(tracking_names_both_members_of_a_choice_without_a_branch)
{
	const char *const compilers[] = { "clang -x c -O2", "clang -x c -Os" };

	array_each (compiler, compilers) {
		save_swept(r, *compiler,
			   "struct node { struct node *parent, *left, *right; long key; };\n"
			   "struct node *next(struct node *n, long k) { return k < n->key ? "
			   "n->left : n->right; }\n");
		assert_string_equal(values_in("next", "typeoff"),
				    "struct node +24 (key)\nstruct node +8 (left or right)\n");
	}
	assert_rows("perch annotate --data-type=node | sed '1,/offset/d; s|/\\*.*||'",
		    "100.00 0 32 struct node {\n0.00 0 8 struct node* parent;\n50.00 8 8 struct "
		    "node* left;\n"
		    "50.00 16 8 struct node* right;\n50.00 24 8 long key;\n};\n");
}

TEST(tracking_types_a_pointer_by_what_becomes_of_it)
{
	save_swept(r, "gcc -x c -O2",
		   "struct job { long id, cost; }; struct task { long start, end; };\n"
		   "struct queue { struct job *head; };\n"
		   "void *get(void); void run(int, struct job *); void plan(struct task *);\n"
		   "#define SET(p) (((volatile long *)(p))[1] = 1)\n" KEPT
		   "void stored(struct queue *q) { void *p = get(); SET(p); q->head = p; }\n" KEPT
		   "int passed(void *p) { SET(p); run(1, p); return 1; }\n" KEPT
		   "struct job *returned(void) { void *p = get(); SET(p); return p; }\n" KEPT
		   "int disputed(void *p, int c) { SET(p); if (c) run(1, p); else plan(p); return "
		   "1; }\n");
	assert_string_equal(values_in("stored", "var"), "job.cost\nqueue.head\n");
	assert_string_equal(values_in("passed", "var"), "job.cost\n");
	assert_string_equal(values_in("returned", "var"), "job.cost\n");
	assert_string_equal(values_in("disputed", "var"), "");
}

TEST(tracking_infers_no_type_for_one_branch_from_another)
{
	save_swept(r, "gcc -x c -O2",
		   "struct job { long id, cost; }; struct task { long start, end; };\n"
		   "struct message { int is_job; void *body; }; void run(struct job *);\n"
		   "long one(struct message *m) { void *p = m->body;\n"
		   "  if (m->is_job) { ((volatile long *)p)[0] = 1; run(p); return 0; }\n"
		   "  return ((struct task *)p)->end; }\n"
		   "long all(struct message *volatile m, long n) { long sum = 0;\n"
		   "  while (n--) { void *p = m[n].body; asm volatile(\"\" : \"+r\"(p));\n"
		   "    if (m[n].is_job) run(p); else sum += ((struct task *)p)->end; }\n"
		   "  return sum; }\n");
	assert_string_equal(values_in("one", "var"), "job.id\nmessage.body\nmessage.is_job\n");
	assert_lacks(values_in("all", "var"), "job.cost");
}

TEST(tracking_distrusts_a_prototype_that_the_compiler_may_have_changed)
{
	save_swept(r, "clang -x c -O2",
		   "struct job { long id, cost; }; struct task { long start, end; };\n"
		   "void *get(void); void plan(struct task *);\n" KEPT
		   "static void pass(struct job *unused, void *p) { plan(p); }\n"
		   "int make(void) { void *p = get(); ((struct task *)p)->end = 1; pass(0, p); "
		   "return 1; }\n");
	assert_lacks(values_in("make", "var"), "job.cost");
}

TEST(tracking_gives_a_temporary_no_type_of_another_in_its_place)
{
	save_swept(r, "g++ -x c++ -O2",
		   "struct job { long a, b, c; void run(); void set(long v) { a = v; run(); } };\n"
		   "struct task { long p, q, r; }; void plan(const task &);\n"
		   "void unnamed(long v) { job().set(v); plan(task{ v, v * 5, v * 7 }); }\n"
		   "void named(long v) { { job j; j.a = v; j.run(); } plan(task{ v, v * 5, v * 7 "
		   "}); }\n");
	assert_lacks(values_in("unnamed", "var"), "job.c\njob.c");
	assert_string_equal(values_in("named", "var"), "j.a\n");
	save_swept(r, "g++ -x c++ -O2",
		   "void keep(void *); struct job { long a, b, c; };\n"
		   "struct task { long p, q, r; void set(long v) { q = v; keep(this); } };\n"
		   "void inlined(long v) { { job j; j.a = v; keep(&j); } task().set(v); }\n");
	assert_lacks(values_in("inlined", "var"), "j.b");
}

TEST(tracking_follows_casts_that_have_no_variable)
{
	save_swept(r, "gcc -x c -O2",
		   "struct header { int kind, refs; };\n"
		   "struct list { struct header h; long length; } a_list;\n"
		   "struct text { struct header h; int size; char flag; } a_text;\n"
		   "struct word { struct header h; int hash; } a_word;\n"
		   "struct slot { long tag, value; }; struct frame { long pc; struct slot result; "
		   "} a_frame;\n"
		   "struct vm { struct slot *base, *top; char *end; };\n"
		   "static inline struct slot *push(struct vm *vm)\n"
		   "{ vm->end += sizeof(struct slot); return (struct slot *)vm->end - 1; }\n" KEPT
		   "long down(struct header *h) { return ((struct list *)h)->length; }\n" KEPT
		   "int unclear(struct header *h) { return ((struct text *)h)->size; }\n" KEPT
		   "long below(struct vm *vm) { return vm->top[-1].value; }\n" KEPT
		   "long bytes(struct vm *vm) { return push(vm)->value; }\n");
	assert_string_equal(values_in("down", "var"), "list.length\n");
	assert_string_equal(values_in("unclear", "var"), "");
	assert_string_equal(values_in("below", "var"), "vm.top\nvm.top[].value\n");
	assert_string_equal(values_in("bytes", "var"), "vm.end\nvm.end[].value\n");
}

TEST(tracking_takes_no_stride_for_an_index_into_a_smaller_array)
{
	save_swept(
		r, "gcc -x c -O2",
		"struct text { char *at; long size; union { char local[16]; long capacity; }; };\n"
		"long room(struct text *all, long i) { return all[i].capacity; }\n");
	assert_string_equal(values_in("room", "typeoff"), "struct text +16 (capacity)\n");
}

TEST(types_are_compared_across_the_spellings_of_compilers)
{
	const char *source = "template <class T, unsigned long N> struct box { T held[N]; };\n"
			     "long get(box<unsigned long, 4> *b) { return b->held[1]; }\n";

	save_swept(r, "g++ -x c++ -O2", source);
	run("mv program earlier");
	recording_deinit(r);
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_binary(r, "earlier");
	add_sweep(r, "earlier", "");
	write_recording(r, "old");
	save_swept(r, "clang++ -x c++ -O2", source);
	assert_rows("perch diff old perf.data -c absolute -s type | grep box",
		    "1 1 0 noise struct box<long unsigned int, 4>\n");
	assert_rows("perch diff old perf.data -s typeoff | grep -c box", "1\n");
}

TEST(tracking_names_the_vtable_pointer_of_a_class_that_is_only_declared)
{
	save_swept(r, "g++ -x c++ -O2",
		   "struct shape { virtual ~shape(); virtual int area(); int *sides; };\n"
		   "int measure(shape *s) { return s->area() + 1; }\n");
	assert_string_equal(values_in("measure", "typeoff"), "struct shape +0 (_vptr)\n");
}

/* Adds a sample at a label of the string functions, under the first call that `caller` makes. */
static void add_string_sample(struct recording *r, const char *label, const char *caller)
{
	run("objdump -d --no-show-raw-insn --disassemble=%s program | grep -A1 -m1 'call ' | "
	    "tail -1 | cut -d: -f1",
	    caller);

	u64 return_address = strtoull(last_result().out, NULL, 16);
	const u64 chain[] = { CHAIN_USER, symbol_extent("program", label).start, return_address };
	add_sample(r, (struct sample_spec){ .ip = chain[1], .chain = chain, .chain_length = 3 });
}

TEST(string_functions_work_on_the_data_of_their_callers)
{
	write_text(
		"strings.s",
		".globl memcpy, strlen, memcmp\n"
		".type memcpy, @function; memcpy: mov (%rsi), %al\n"
		"storing: mov %al, (%rdi); ret; .size memcpy, . - memcpy\n"
		".type strlen, @function; strlen: mov (%rdi), %al; ret; .size strlen, . - strlen\n"
		".type memcmp, @function; memcmp: mov (%rdi), %al; ret; .size memcmp, . - "
		"memcmp\n");
	write_text("user.c", "#include <string.h>\n"
			     "struct user { long id; char name[40]; }; struct packet { int size; "
			     "char body[]; };\n"
			     "long take(struct user *u, struct packet *p) { memcpy(u->name, "
			     "p->body, p->size); return 1; }\n"
			     "long clone(struct user *a, struct user *b) { memcpy(a, b, "
			     "sizeof(*a)); return 1; }\n"
			     "long length(struct user *u) { return strlen(u->name) + 1; }\n"
			     "long same(struct user *a, struct user *b, int n) { return "
			     "!memcmp(a->name, b->name, n); }\n"
			     "long mixed(struct user *u, struct packet *p) { return "
			     "!memcmp(u->name, p->body, 9); }\n"
			     "long outer(struct user *u) { return length(u + 1) + 1; }\n");
	run("gcc -O1 -g -fno-builtin -fno-inline -fcf-protection=none -nostdlib -static -e take "
	    "user.c -c && "
	    "gcc -nostdlib -static -e take user.o strings.s -o program");
	r->has_stacks = true;
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_binary(r, "program");
	add_string_sample(r, "memcpy", "take");
	add_string_sample(r, "storing", "take");
	add_string_sample(r, "storing", "clone");
	add_string_sample(r, "strlen", "length");
	add_string_sample(r, "memcmp", "same");
	add_string_sample(r, "memcmp", "mixed");
	add_string_sample(r, "strlen", "outer");
	save(r);
	run("strip -N storing program");
	assert_rows("perch report -g none -F sample,typeoff",
		    "3 struct user +8 (name)\n2 (no debug info)\n1 struct packet +4 (body)\n1 "
		    "struct user +0\n");
	assert_rows(
		"perch annotate --data-type=user | grep -o '[0-9.]*% [rw][a-z]* *[a-z]*+' | sort",
		"25.0% read length+\n25.0% read same+\n25.0% write clone+\n25.0% write take+\n");
}

TEST(string_functions_find_their_callers_in_unwound_stacks)
{
	write_text("fill.c", "#include <string.h>\n"
			     "struct user { long id; char name[1 << 20]; } one;\n"
			     "int main(void) { for (int i = 0; i < 2000; i++) memset(one.name, i, "
			     "sizeof(one.name)); }\n");
	run("gcc -O1 -g -fno-builtin fill.c -o fill");
	run("perch record -e cpu-clock:u -c 200000 --call-graph dwarf,1024 ./fill");
	assert_contains(run("perch report -g none --no-children -s var").out, "one.name[]");
	assert_contains(run("perch annotate --data-type=user").out, "write main+");
}

/* The second call starts where the first returns to, and is of no string function. */
TEST(string_functions_find_their_callers_in_recorded_calls)
{
	write_text("calls.c",
		   "struct user { long id; char name[40]; };\n"
		   "void memset(void) { asm(\"nop\"); } void other(void) { asm(\"nop\"); }\n"
		   "void clear(struct user *u) { asm volatile(\"first: call memset; "
		   "second: call other\" : \"+D\"(u)); }\n");
	run("gcc -O1 -g -fno-builtin -fcf-protection=none -nostdlib -static -e clear calls.c -o "
	    "program");

	u64 first = symbol_extent("program", "first").start,
	    second = symbol_extent("program", "second").start;
	u64 in_memset = symbol_extent("program", "memset").start,
	    in_other = symbol_extent("program", "other").start;
	run("strip -N first -N second program");
	r->has_stacks = true;
	add_event(r, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT,
					  .fields = SAMPLE_BRANCH_STACK,
					  .branch_type = BRANCH_CALL_STACK });
	start_binary(r, "program");
	add_branch_sample(r,
			  (struct sample_spec){ .ip = in_memset,
						.chain = (u64[]){ CHAIN_USER, in_memset },
						.chain_length = 2 },
			  BRANCHES({ first, in_memset }), false);
	add_branch_sample(r,
			  (struct sample_spec){ .ip = in_other,
						.chain = (u64[]){ CHAIN_USER, in_other },
						.chain_length = 2 },
			  BRANCHES({ second, in_other }), false);
	save(r);
	assert_rows("perch report -g none --no-children -F sample,sym,typeoff -s sym,typeoff | "
		    "grep '\\[.\\]' | sort",
		    "1 [.] memset struct user +0\n1 [.] other (no memory access)\n");
}

TEST(tracking_knows_a_thunk_and_a_merged_function_by_their_prototypes)
{
	save_swept(r, "g++ -x c++ -O2",
		   "struct first { virtual long a(); long one; }; struct second { virtual long "
		   "b(); };\n"
		   "struct both : first, second { long b() override; long own; };\n"
		   "long both::b() { return own * 3; }\n"
		   "struct cell { long a, b, c; };\n"
		   "long sum(cell *c) { return c->a * c->b + c->c; }\n"
		   "long same(cell *c) { return c->a * c->b + c->c; }\n");
	assert_string_equal(values_in("non-virtual thunk to both::b", "var"), "both.own\n");
	assert_string_equal(values_in("same", "var"), "cell.a\ncell.b\ncell.c\n");
}
