/* The keys that say what data an instruction touched, and how long that took. */
#include "analysis/query/keys/key.h"
#include "perfdata/data_source.h"

enum {
	ADDRESS_WIDTH = 22
};

/*
 * Each latency gives two keys: the "local" one shows its value, and the other shows the value
 * multiplied by the row's number of samples.
 */
#define LATENCY_KEY(member)                                                                        \
	static struct key_value identify_##member(const struct subject *subject)                   \
	{                                                                                          \
		return key_number(subject->context->member);                                       \
	}                                                                                          \
	static void format_##member(const struct subject *subject, struct text *text)              \
	{                                                                                          \
		text_unsigned(text, subject->context->member, 0);                                  \
	}                                                                                          \
	static void format_total_##member(const struct subject *subject, struct text *text)        \
	{                                                                                          \
		text_unsigned(text, subject->context->member * subject->samples, 0);               \
	}

LATENCY_KEY(weight)
LATENCY_KEY(instruction_latency)
LATENCY_KEY(retire_latency)

void format_page_size(u64 size, struct text *text)
{
	const char *unit = "BKMG";

	if (!size) {
		text_add(text, "N/A");
		return;
	}
	/* As in perf, a single unit is spelled in the next smaller one: 1 GiB is "1024M". */
	for (; size / 1024 > 1 && unit[1]; unit++)
		size /= 1024;
	text_format(text, "%" PRIu64 "%c", size, *unit);
}

static void format_code_page_size(const struct subject *subject, struct text *text)
{
	format_page_size(subject->context->code_page_size, text);
}

static void format_data_page_size(const struct subject *subject, struct text *text)
{
	format_page_size(subject->context->data_page_size, text);
}

static struct site data_site(const struct subject *subject, enum detail detail)
{
	return site_of(subject->profile->session, subject->context->data_location, detail);
}

static char data_mode(const struct subject *subject)
{
	return mode_letter(subject->context->data_location.mode);
}

/* Adds a placeholder, and returns true, for a timer sample whose address cannot be known. */
static bool format_missing_address(const struct subject *subject, struct text *text)
{
	const struct context *context = subject->context;
	bool is_missing = !context->data_address && context->data_location.mode == MODE_UNKNOWN;

	text_add(text, is_missing ? "(no address)" : "");
	return is_missing;
}

/* `address` is shown if the site has no symbol. */
static void format_site(const struct site *site, char mode, u64 address, struct text *text)
{
	if (!site->symbol) {
		key_format_address(mode, address, text);
		return;
	}
	text_format(text, "[%c] %s", mode, symbol_name(site->symbol));
	if (site->symbol->is_data)
		text_format(text, "+0x%" PRIx64, site->symbol_offset);
}

static struct key_value identify_data_address(const struct subject *subject)
{
	const struct location *data = &subject->context->data_location;

	return (struct key_value){ subject->context->data_address,
				   ((u64)data->object << 32 | data->mode) + 1 };
}

static void format_data_symbol(const struct subject *subject, struct text *text)
{
	struct site site = data_site(subject, DETAIL_SYMBOL);

	if (!format_missing_address(subject, text))
		format_site(&site, data_mode(subject), subject->context->data_address, text);
}

static void format_data_object(const struct subject *subject, struct text *text)
{
	struct site site = data_site(subject, DETAIL_OBJECT);

	if (!format_missing_address(subject, text))
		key_format_object(SUBJECT_AT(subject, site), text);
}

static u64 cache_line_of(const struct subject *subject)
{
	u64 offset = subject->context->data_location.offset;

	return offset - offset % header_cache_line_size(session_header(subject->profile->session));
}

/* The same address in two processes is not the same memory. */
static struct key_value identify_cache_line(const struct subject *subject)
{
	const struct location *data = &subject->context->data_location;
	u32 owner = data->mode == MODE_USER ? subject->context->thread.pid : 0;

	return (struct key_value){ cache_line_of(subject), (u64)data->object << 32 | owner };
}

static void format_cache_line(const struct subject *subject, struct text *text)
{
	struct location line = subject->context->data_location;

	line.offset = cache_line_of(subject);

	struct site site = site_of(subject->profile->session, line, DETAIL_SYMBOL);
	if (!format_missing_address(subject, text))
		format_site(&site, site.object ? data_mode(subject) : (char)'X', line.offset, text);
}

static void format_physical_address(const struct subject *subject, struct text *text)
{
	key_format_address(data_mode(subject), subject->context->physical_address, text);
}

static struct key_value identify_instruction(const struct subject *subject)
{
	return (struct key_value){ subject->site->location.offset,
				   (u64)subject->site->location.object << 32 |
					   subject->site->location.mode };
}

static void format_instruction(const struct subject *subject, struct text *text)
{
	const struct site *site = subject->site;

	format_site(site, mode_letter(site->location.mode), site->location.offset, text);
}

#define DATA_SOURCE_KEY(part)                                                                      \
	static void format_##part(const struct subject *subject, struct text *text)                \
	{                                                                                          \
		data_source_format_##part(subject->context->data_source, text);                    \
	}

DATA_SOURCE_KEY(operation)
DATA_SOURCE_KEY(level)
DATA_SOURCE_KEY(snoop)
DATA_SOURCE_KEY(lock)
DATA_SOURCE_KEY(tlb)
DATA_SOURCE_KEY(block)

#define LOCAL(member, facet) format_##member, identify_##member, DESCENDING, .facets = (facet)
#define TOTAL(member, facet) LOCAL(member, facet), .format_row = format_total_##member
#define OF_DATA(facet) .needs = NEEDS_MEMORY_MODE, .facets = (facet)

const struct key memory_keys[] = {
	{ "local_weight", "Local Weight", LOCAL(weight, FACET_WEIGHT) },
	{ "weight", "Weight", TOTAL(weight, FACET_WEIGHT), .least_width = 12 },
	{ "local_ins_lat", "Local INSTR Latency", LOCAL(instruction_latency, FACET_LATENCIES) },
	{ "ins_lat", "INSTR Latency", TOTAL(instruction_latency, FACET_LATENCIES) },
	{ "local_p_stage_cyc", "Local Pipeline Stage Cycle",
	  LOCAL(retire_latency, FACET_LATENCIES) },
	{ "p_stage_cyc", "Pipeline Stage Cycle", TOTAL(retire_latency, FACET_LATENCIES) },
	{ "local_retire_lat", "Local Retire Latency", LOCAL(retire_latency, FACET_LATENCIES) },
	{ "retire_lat", "Retire Latency", TOTAL(retire_latency, FACET_LATENCIES) },
	{ "code_page_size", "Code Page Size", format_code_page_size, .facets = FACET_PAGE_SIZES },
	{ "symbol_daddr", "Data Symbol", format_data_symbol, identify_data_address,
	  OF_DATA(FACET_DATA_ADDRESS), .least_width = ADDRESS_WIDTH },
	{ "dso_daddr", "Data Object", format_data_object, OF_DATA(FACET_DATA_ADDRESS),
	  .least_width = 16 },
	{ "locked", "Locked", format_lock, OF_DATA(FACET_DATA_SOURCE) },
	{ "tlb", "TLB access", format_tlb, OF_DATA(FACET_DATA_SOURCE), .least_width = 22 },
	{ "mem", "Memory access", format_level, OF_DATA(FACET_DATA_SOURCE), .least_width = 39 },
	{ "snoop", "Snoop", format_snoop, OF_DATA(FACET_DATA_SOURCE), .least_width = 12 },
	{ "dcacheline", "Data Cacheline", format_cache_line, identify_cache_line,
	  OF_DATA(FACET_DATA_ADDRESS), .least_width = ADDRESS_WIDTH },
	{ "symbol_iaddr", "Code Symbol", format_instruction, identify_instruction,
	  .needs = NEEDS_MEMORY_MODE, .of_code = true, .detail = DETAIL_SYMBOL },
	{ "phys_daddr", "Data Physical Address", format_physical_address,
	  OF_DATA(FACET_DATA_ADDRESS | FACET_PHYSICAL_ADDRESS), .least_width = ADDRESS_WIDTH },
	{ "data_page_size", "Data Page Size", format_data_page_size, OF_DATA(FACET_PAGE_SIZES),
	  .least_width = ADDRESS_WIDTH },
	{ "blocked", "Blocked", format_block, OF_DATA(FACET_DATA_SOURCE), .least_width = 10 },
	{ "access", "Access", format_operation, OF_DATA(FACET_DATA_SOURCE) },
	{ 0 },
};
