#include "support/threads.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	RDI = 5, /* among the registers that the kernel samples on x86 */
	ABI_64 = 2
};

static const char source[] =
	"struct counters { long produced, consumed, limit; };\n"
	"struct slot { long count; };\n"
	"struct edge { int from, to; long weight; };\n"
	"struct totals { long hits, misses; } totals __attribute__((aligned(64))) = { 1 };\n"
	"long idle(long n) { return n; }\n"
	"void produce(struct counters *c) { c->produced++; }\n"
	"void consume(struct counters *c) { c->consumed++; }\n"
	"long read_produced(struct counters *c) { return c->produced; }\n"
	"long read_limit(struct counters *c) { return c->limit; }\n"
	"void count_slot(struct slot *s) { s->count++; }\n"
	"void set_weight(struct edge *e, long w) { e->weight = w; }\n"
	"void count_long(long *n) { ++*n; }\n"
	"long free(long *block) { return block[-1]; }\n"
	"void count_hits(void) { totals.hits++; }\n"
	"void count_misses(void) { totals.misses++; }\n"
	"void update(volatile struct counters *c) { c->consumed++; }\n"
	"void follow(void) { asm(\"mov 8(%rdi), %rax; mov %rax, %rdi; mov %rax, 8(%rdi)\"); }\n"
	"long cfree(long block) { return block; }\n"
	"long _int_free(long chunk) { return chunk; }\n"
	"#line 7 \"/usr/include/atomic.h\"\n"
	"static inline void increment(long *n) { ++*n; }\n"
	"#line 30 \"app.c\"\n"
	"void count_inline(long *n) { increment(n); }\n"
	"struct queue { struct slot head, tail; };\n"
	"void count_head(struct queue *q) { q->head.count++; }\n"
	"void count_tail(struct queue *q) { q->tail.count++; }\n"
	"void sweep(void) { asm(\"mov 8(%rdi), %rax; add $16, %rdi; mov %rax, -8(%rdi)\"); }\n"
	"void shift(void) { asm(\"mov 8(%rdi), %rax; add $16, %rdi; mov %rax, 8(%rdi)\"); }\n";

static const char *const functions[ACTIONS] = {
	"idle",	      "produce",    "consume",	    "read_produced", "read_limit",
	"count_slot", "set_weight", "count_long",   "free",	     "cfree@GLIBC_2.2.5",
	"_int_free",  "count_hits", "count_misses", "count_inline",  "count_head",
	"count_tail", "update",	    "follow",	    "sweep",	     "shift",
};

static struct extent extents[ACTIONS];

u64 code_of(enum action action)
{
	return extents[action].start;
}

void map_data(struct recording *r, struct data_mapping mapping)
{
	struct bytes body = new_bytes(r);

	put(&body, mapping.pid, 4);
	put(&body, mapping.pid, 4);
	put(&body, mapping.start, 8);
	put(&body, 32 << 20, 8);
	put(&body, mapping.offset, 8);
	put(&body, 0, 4); /* the device's major and minor number */
	put(&body, mapping.inode > 0, 4);
	put(&body, mapping.inode, 8);
	put(&body, 0, 8);
	put(&body, PROT_READ | PROT_WRITE, 4);
	put(&body, mapping.is_shared ? MAP_SHARED : MAP_PRIVATE, 4);
	put_padded(&body, mapping.path, 8);
	add_kernel_record(r, RECORD_MMAP2, MODE_USER, mapping.pid, &body);
}

void start_threads(struct recording *r)
{
	if (access("app", F_OK) != 0) {
		write_text("app.c", source);
		run("gcc -O1 -g -fno-builtin -fcf-protection=none -nostdlib -static -e idle -o app "
		    "app.c");
		run("objcopy --redefine-sym cfree=cfree@GLIBC_2.2.5 app");
		for (enum action action = 0; action < ACTIONS; action++)
			extents[action] = symbol_extent("app", functions[action]);
	}
	put_string(feature(r, FEATURE_ARCH), "x86_64");
	start_binary(r, "app");
	map_data(r, (struct data_mapping){ TEST_PID, HEAP, .path = "[heap]" });
	add_comm(r, TEST_PID, FIRST, "first");
	add_comm(r, TEST_PID, SECOND, "second");
	add_comm(r, TEST_PID, THIRD, "third");
}

void start_timer(struct recording *r)
{
	recording_deinit(r);
	add_event(r, (struct event_spec){ "cpu-clock", TYPE_SOFTWARE, .fields = SAMPLE_REGS_USER,
					  .registers = BIT(RDI) });
	start_threads(r);
}

/* The interrupt comes after the access, at the function's `ret` or after a load of 4 bytes of code.
 */
static void add_step(struct recording *r, const struct step *step, u64 time)
{
	struct bytes registers = new_bytes(r);

	put(&registers, ABI_64, 8);
	put(&registers, step->pointer, 8);
	add_sample(r, (struct sample_spec){ .pid = step->pid,
					    .tid = step->tid,
					    .cpu = step->cpu ?: (u32)step->tid,
					    .time = time,
					    .period = INTERVAL,
					    .ip = step->action >= LOAD_TO_UPDATE
							  ? extents[step->action].start + 4
							  : extents[step->action].end - 1,
					    .after_chain = &registers });
	text_deinit(&registers.text);
}

void run_steps(struct recording *r, unsigned intervals, const struct step *steps)
{
	for (; intervals--; r->time += INTERVAL) {
		for (const struct step *step = steps; step->tid; step++)
			add_step(r, step, r->time + (step - steps) * (INTERVAL / 4));
	}
}
