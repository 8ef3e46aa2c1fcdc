#include "perfdata/attr.h"

const struct generic_event generic_events[] = {
	{ TYPE_HARDWARE, 0, "cycles", "cpu-cycles", "HW_CPU_CYCLES" },
	{ TYPE_HARDWARE, 1, "instructions", NULL, "HW_INSTRUCTIONS" },
	{ TYPE_HARDWARE, 2, "cache-references", NULL, "HW_CACHE_REFERENCES" },
	{ TYPE_HARDWARE, 3, "cache-misses", NULL, "HW_CACHE_MISSES" },
	{ TYPE_HARDWARE, 4, "branches", "branch-instructions", "HW_BRANCH_INSTRUCTIONS" },
	{ TYPE_HARDWARE, 5, "branch-misses", NULL, "HW_BRANCH_MISSES" },
	{ TYPE_HARDWARE, 6, "bus-cycles", NULL, "HW_BUS_CYCLES" },
	{ TYPE_HARDWARE, 7, "stalled-cycles-frontend", "idle-cycles-frontend",
	  "HW_STALLED_CYCLES_FRONTEND" },
	{ TYPE_HARDWARE, 8, "stalled-cycles-backend", "idle-cycles-backend",
	  "HW_STALLED_CYCLES_BACKEND" },
	{ TYPE_HARDWARE, 9, "ref-cycles", NULL, "HW_REF_CPU_CYCLES" },
	{ TYPE_SOFTWARE, 0, "cpu-clock", NULL, "SW_CPU_CLOCK" },
	{ TYPE_SOFTWARE, 1, "task-clock", NULL, "SW_TASK_CLOCK" },
	{ TYPE_SOFTWARE, 2, "page-faults", "faults", "SW_PAGE_FAULTS" },
	{ TYPE_SOFTWARE, 3, "context-switches", "cs", "SW_CONTEXT_SWITCHES" },
	{ TYPE_SOFTWARE, 4, "cpu-migrations", "migrations", "SW_CPU_MIGRATIONS" },
	{ TYPE_SOFTWARE, 5, "minor-faults", NULL, "SW_PAGE_FAULTS_MIN" },
	{ TYPE_SOFTWARE, 6, "major-faults", NULL, "SW_PAGE_FAULTS_MAJ" },
	{ TYPE_SOFTWARE, 7, "alignment-faults", NULL, "SW_ALIGNMENT_FAULTS" },
	{ TYPE_SOFTWARE, 8, "emulation-faults", NULL, "SW_EMULATION_FAULTS" },
	{ TYPE_SOFTWARE, 9, "dummy", NULL, "SW_DUMMY" },
	{ TYPE_SOFTWARE, 10, "bpf-output", NULL, "SW_BPF_OUTPUT" },
	{ TYPE_SOFTWARE, 11, "cgroup-switches", NULL, "SW_CGROUP_SWITCHES" },
	{ 0 },
};

const struct generic_event *attr_generic_event(const struct attr *attr)
{
	/* The upper half of a hardware event's config names the PMU. */
	u64 config = attr->type == TYPE_HARDWARE ? (u32)attr->config : attr->config;

	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (event->type == attr->type && event->config == config)
			return event;
	}
	return NULL;
}

/* A big-endian compiler allocates bit-fields from the most significant bit down. */
static u64 reverse_bits(u64 value)
{
	u64 reversed = 0;

	for (int bit = 0; bit < 64; bit++)
		reversed = reversed << 1 | (value >> bit & 1);
	return reversed;
}

struct attr attr_read(struct span bytes, bool big_endian)
{
	struct cursor cursor = cursor_over(bytes, big_endian);
	struct attr attr = { 0 };

	attr.type = cursor_u32(&cursor);
	attr.size = cursor_u32(&cursor);
	attr.config = cursor_u64(&cursor);
	attr.period = cursor_u64(&cursor);
	attr.sample_type = cursor_u64(&cursor);
	attr.read_format = cursor_u64(&cursor);
	attr.flags = big_endian ? reverse_bits(cursor_u64(&cursor)) : cursor_u64(&cursor);
	attr.wakeup = cursor_u32(&cursor);
	attr.breakpoint_type = cursor_u32(&cursor);
	attr.config1 = cursor_u64(&cursor);
	attr.config2 = cursor_u64(&cursor);
	attr.branch_sample_type = cursor_u64(&cursor);
	attr.user_registers = cursor_u64(&cursor);
	attr.user_stack_size = cursor_u32(&cursor);
	attr.clock = (s32)cursor_u32(&cursor);
	attr.interrupt_registers = cursor_u64(&cursor);
	attr.aux_watermark = cursor_u32(&cursor);
	attr.max_stack = cursor_u16(&cursor);
	return attr;
}

static bool format_cache_event(u64 config, struct text *text)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const operations[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	u8 cache = config, operation = config >> 8, missed = config >> 16;

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(operations) || missed > 1)
		return false;
	text_format(text, "%s-%s", caches[cache], operations[operation][missed]);
	return true;
}

static void format_modifiers(const struct attr *attr, struct text *text)
{
	size_t start = text->count;
	u64 flags = attr->flags;

	text_char(text, ':');
	if (flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER | ATTR_EXCLUDE_HV)) {
		text_add(text, flags & ATTR_EXCLUDE_KERNEL ? "" : "k");
		text_add(text, flags & ATTR_EXCLUDE_USER ? "" : "u");
		text_add(text, flags & ATTR_EXCLUDE_HV ? "" : "h");
	}
	text_repeat(text, 'p', attr_precision(attr));
	if (flags & (ATTR_EXCLUDE_HOST | ATTR_EXCLUDE_GUEST)) {
		text_add(text, flags & ATTR_EXCLUDE_HOST ? "" : "H");
		text_add(text, flags & ATTR_EXCLUDE_GUEST ? "" : "G");
	}
	if (text->count == start + 1)
		text->count = start;
}

void attr_format_name(const struct attr *attr, struct text *text)
{
	const struct generic_event *generic = attr_generic_event(attr);

	if (generic)
		text_add(text, generic->name);
	else if (attr->type == TYPE_RAW)
		text_format(text, "raw 0x%" PRIx64, attr->config);
	else if (attr->type == TYPE_TRACEPOINT)
		text_format(text, "tracepoint %" PRIu64, attr->config);
	else if (attr->type == TYPE_BREAKPOINT)
		text_format(text, "mem:0x%" PRIx64, attr->config1);
	else if (attr->type != TYPE_HW_CACHE || !format_cache_event(attr->config, text))
		text_format(text, "event 0x%" PRIx64 " of PMU %u", attr->config, attr->type);
	format_modifiers(attr, text);
}
