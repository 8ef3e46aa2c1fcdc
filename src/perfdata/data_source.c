#include "perfdata/data_source.h"

/* The low bits of the level and TLB fields. */
enum {
	NOT_AVAILABLE = 1,
	HIT = 2,
	MISS = 4
};
enum {
	LOAD = 2,
	STORE = 4,
	PREFETCH = 8,
	EXECUTE = 16
};
enum {
	LOCKED = 2
};
enum {
	SNOOP_HIT = 4,
	SNOOP_MISS = 8,
	SNOOP_HIT_MODIFIED = 16
};
enum {
	TLB_L1 = 8,
	TLB_L2 = 16
};

/* union perf_mem_data_src, taken apart. */
struct access {
	unsigned operation, level_bits, snoop, lock, tlb, level, remote, more_snoop, block, hops;
};

static struct access decode(u64 source)
{
	return (struct access){
		.operation = source & 0x1f,
		.level_bits = source >> 5 & 0x3fff,
		.snoop = source >> 19 & 0x1f,
		.lock = source >> 24 & 3,
		.tlb = source >> 26 & 0x7f,
		.level = source >> 33 & 0xf,
		.remote = source >> 37 & 1,
		.more_snoop = source >> 38 & 3,
		.block = source >> 40 & 7,
		.hops = source >> 43 & 7,
	};
}

struct data_operation data_source_operation(u64 source)
{
	struct access access = decode(source);

	return (struct data_operation){ access.operation & LOAD, access.operation & STORE,
					access.lock & LOCKED };
}

u64 data_source_of_operation(struct data_operation operation)
{
	const u64 no_level = 0xf, unknown = NOT_AVAILABLE;
	u64 source = unknown << 5 | unknown << 19 | unknown << 26 | no_level << 33 | unknown << 40;

	if (!operation.is_load && !operation.is_store)
		return source | unknown | unknown << 24;
	return source | (operation.is_load ? LOAD : 0) | (operation.is_store ? STORE : 0) |
	       (operation.is_locked ? LOCKED : 0) << 24;
}

/* Adds the names of the bits that are set, and tells whether there were any. NULL ends `names`. */
static bool add_bit_names(struct text *text, unsigned bits, const char *const *names)
{
	size_t start = text->count;

	for (; *names; names++, bits >>= 1) {
		if (bits & 1)
			text_format(text, "%s%s", text->count > start ? " or " : "", *names);
	}
	return text->count > start;
}

static const char *outcome(unsigned bits)
{
	return bits & HIT ? "hit" : bits & MISS ? "miss" : "";
}

void data_source_format_operation(u64 source, struct text *text)
{
	unsigned operation = decode(source).operation;

	if (operation & (LOAD | STORE))
		text_add(text, !(operation & STORE) ? "load"
			       : operation & LOAD   ? "load+store"
						    : "store");
	else
		text_add(text, operation & PREFETCH  ? "prefetch"
			       : operation & EXECUTE ? "execute"
						     : "N/A");
}

void data_source_format_level(u64 source, struct text *text)
{
	static const char *const levels[16] = {
		[1] = "L1",	     "L2",	"L3",	    "L4",   "L2 MHB",
		"Memory-side Cache", "L0",	"Uncached", "CXL",  "I/O",
		"Any cache",	     "LFB/MAB", "RAM",	    "PMEM",
	};
	static const char *const hops[8] = {
		[1] = "core, same node", "node, same socket", "socket, same board", "board"
	};
	static const char *const older_levels[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	struct access access = decode(source);

	if (levels[access.level]) {
		text_add(text, access.remote ? "Remote " : "");
		if (hops[access.hops])
			text_format(text, "%s ", hops[access.hops]);
		text_add(text, levels[access.level]);
	} else if (!add_bit_names(text, access.level_bits >> 3, older_levels)) {
		text_add(text, "N/A");
		return;
	}
	text_format(text, " %s", outcome(access.level_bits));
}

void data_source_format_snoop(u64 source, struct text *text)
{
	static const char *const names[] = { "N/A",  "None", "Hit",  "Miss",
					     "HitM", "Fwd",  "Peer", NULL };
	struct access access = decode(source);

	if (!add_bit_names(text, access.snoop | access.more_snoop << 5, names))
		text_add(text, "N/A");
}

void data_source_format_lock(u64 source, struct text *text)
{
	unsigned lock = decode(source).lock;

	text_add(text, lock & NOT_AVAILABLE ? "N/A" : lock ? "Yes" : "No");
}

void data_source_format_tlb(u64 source, struct text *text)
{
	static const char *const names[] = { "N/A", "L1", "L2", "Walker", "Fault", NULL };
	unsigned tlb = decode(source).tlb;

	if (!add_bit_names(text, (tlb & NOT_AVAILABLE) | tlb >> 3 << 1, names))
		text_add(text, "N/A");
	text_add(text, tlb & HIT ? " hit" : "");
	text_add(text, tlb & MISS ? " miss" : "");
}

void data_source_format_block(u64 source, struct text *text)
{
	unsigned block = decode(source).block;

	if (!block || block & NOT_AVAILABLE)
		text_add(text, " N/A");
	else
		text_format(text, "%s%s", block & 2 ? " Data" : "", block & 4 ? " Addr" : "");
}

static const char *operation_name(unsigned operation)
{
	if (operation & NOT_AVAILABLE)
		return "N/A";
	if (operation & (LOAD | STORE))
		return operation & LOAD ? "LOAD" : "STORE";
	return operation & PREFETCH ? "PFETCH" : operation & EXECUTE ? "EXEC" : "No";
}

void data_source_format(u64 source, struct text *text)
{
	text_format(text, "|OP %s|LVL ", operation_name(decode(source).operation));
	data_source_format_level(source, text);
	text_add(text, "|SNP ");
	data_source_format_snoop(source, text);
	text_add(text, "|TLB ");
	data_source_format_tlb(source, text);
	text_add(text, "|LCK ");
	data_source_format_lock(source, text);
	text_add(text, "|BLK ");
	data_source_format_block(source, text);
}

static const char *operation_bin(u64 source)
{
	unsigned operation = decode(source).operation;

	if (operation == LOAD || operation == STORE || operation == (LOAD | STORE))
		return operation == LOAD ? "Load" : operation == STORE ? "Store" : "Ld+St";
	return operation & PREFETCH ? "Pfetch" : operation & EXECUTE ? "Exec" : NULL;
}

static const char *cache_bin(u64 source)
{
	static const char *const bins[16] = { [1] = "L1", "L2",	    "L3",
					      "L4",	  "L2-buf", [12] = "L1-buf" };

	return bins[decode(source).level];
}

static const char *memory_bin(u64 source)
{
	static const char *const bins[16] = { [6] = "MSC", [8] = "Uncach", "CXL",
					      "IO",	   [13] = "RAM",   "PMEM" };

	return bins[decode(source).level];
}

static const char *snoop_bin(u64 source)
{
	unsigned snoop = decode(source).snoop;

	return snoop == SNOOP_HIT	     ? "Hit"
	       : snoop == SNOOP_HIT_MODIFIED ? "HitM"
	       : snoop == SNOOP_MISS	     ? "Miss"
					     : NULL;
}

static const char *tlb_bin(u64 source)
{
	unsigned tlb = decode(source).tlb;

	if (tlb == (TLB_L1 | HIT) || tlb == (TLB_L2 | HIT))
		return tlb & TLB_L1 ? "L1-Hit" : "L2-Hit";
	return tlb == (TLB_L1 | TLB_L2 | HIT) ? "L?-Hit" : tlb & MISS ? "Miss" : NULL;
}

const struct breakdown breakdown_by_operation = {
	{ "Load", "Store", "Ld+St", "Pfetch", "Exec", "Other" }, operation_bin
};
const struct breakdown breakdown_by_cache = {
	{ "L1", "L2", "L3", "L4", "L1-buf", "L2-buf", "Other" }, cache_bin
};
const struct breakdown breakdown_by_memory = {
	{ "RAM", "MSC", "Uncach", "CXL", "IO", "PMEM", "Other" }, memory_bin
};
const struct breakdown breakdown_by_snoop = { { "Hit", "HitM", "Miss", "Other" }, snoop_bin };
const struct breakdown breakdown_by_tlb = { { "L1-Hit", "L2-Hit", "L?-Hit", "Miss", "Other" },
					    tlb_bin };

unsigned breakdown_bin(const struct breakdown *breakdown, u64 source)
{
	const char *name = breakdown->bin_of(source);
	unsigned bin = 0;

	while (!string_equals(breakdown->bins[bin], name ? name : "Other"))
		bin++;
	return bin;
}
