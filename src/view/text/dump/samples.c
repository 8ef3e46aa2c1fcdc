/* The fields of a dumped sample. */
#include "analysis/query/keys/key.h"
#include "analysis/select/hybrid.h"
#include "perfdata/branch.h"
#include "view/format/record_text.h"
#include "view/text/dump/decoders.h"

static const char *marker_name(u64 address)
{
	static const struct {
		u64 address;
		const char *name;
	} markers[] = {
		{ CHAIN_HYPERVISOR, "HV" },   { CHAIN_KERNEL, "KERNEL" },
		{ CHAIN_USER, "USER" },	      { CHAIN_USER_DEFERRED, "USER_DEFERRED" },
		{ (u64)-2048, "GUEST" },      { (u64)-2176, "GUEST_KERNEL" },
		{ (u64)-2560, "GUEST_USER" },
	};

	array_each (marker, markers) {
		if (marker->address == address)
			return marker->name;
	}
	return NULL;
}

/* Begins a line of a numbered list of addresses. */
static void print_address(size_t index, u64 address, struct text *text)
{
	text_add(text, "..... ");
	text_unsigned(text, index, 2);
	text_add(text, ": ");
	text_hex_zeroes(text, address, 16);
}

void dump_chain(struct cursor chain, struct text *text)
{
	size_t count = chain.left / sizeof(u64);

	text_format(text, "... FP chain: nr:%zu\n", count);
	for (size_t i = 0; i < count; i++) {
		u64 address = cursor_u64(&chain);

		print_address(i, address, text);
		if (marker_name(address))
			text_format(text, " (PERF_CONTEXT_%s)", marker_name(address));
		text_char(text, '\n');
	}
}

static void print_branches(const struct sample *sample, struct text *text)
{
	text_format(text, "... branch stack: nr:%zu\n", sample_branch_count(sample));
	for (size_t i = 0; i < sample_branch_count(sample); i++) {
		struct branch_entry branch = sample_branch(sample, i);

		print_address(i, branch.from, text);
		text_format(text, " -> %016" PRIx64 " %u cycles %c%c%c%c 0 %s %s\n", branch.to,
			    branch.cycles, branch.is_mispredicted ? 'M' : ' ',
			    branch.is_predicted ? 'P' : ' ', branch.is_abort ? 'A' : ' ',
			    branch.is_in_transaction ? 'T' : ' ', branch_type_name(&branch),
			    branch.speculation ? branch_speculation_name(&branch) : "");
	}
}

/* The stack is the target of the latest call, and then the source of each call. */
static void print_calls(const struct sample *sample, struct text *text)
{
	size_t count = sample_branch_count(sample);

	text_format(text, "... branch callstack: nr:%zu\n", count + (count > 0));
	for (size_t i = 0; count && i <= count; i++) {
		print_address(i,
			      i ? sample_branch(sample, i - 1).from : sample_branch(sample, 0).to,
			      text);
		text_char(text, '\n');
	}
}

/* Returns a capability of the event's PMU, or of the first that has it if the PMU is unknown. */
static const char *capability_of(const struct header *header, u32 event, const char *name)
{
	const char *own = hybrid_core_pmu(header, event);

	vector_each (pmu, &header->capabilities) {
		vector_each (capability, &pmu->capabilities) {
			if ((!own || string_equals(own, pmu->pmu)) &&
			    string_equals(capability->name, name))
				return capability->value;
		}
	}
	return "0";
}

static void print_branch_counters(const struct header *header, const struct sample *sample,
				  struct text *text)
{
	text_format(text,
		    "... branch stack counters: nr:%zu (counter width: %s max counter nr:%s)\n",
		    sample_branch_count(sample),
		    capability_of(header, sample->event, "branch_counter_width"),
		    capability_of(header, sample->event, "branch_counter_nr"));
	for (size_t i = 0; i < sample_branch_count(sample); i++) {
		print_address(i, sample_branch(sample, i).counters, text);
		text_char(text, '\n');
	}
}

static void print_registers(const struct header *header, const char *kind,
			    const struct registers *registers, u64 mask, struct text *text)
{
	struct cursor values = cursor_over(registers->values, header->big_endian);

	if (!registers->abi)
		return;
	text_format(text, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", kind, mask,
		    registers->abi == 1	  ? "32-bit"
		    : registers->abi == 2 ? "64-bit"
					  : "unknown");
	for (; mask; mask &= mask - 1) {
		text_add(text, ".... ");

		size_t start = text->count;
		register_format_name(header->arch ?: "", __builtin_ctzll(mask), text);
		text_pad(text, start, 5);
		text_format(text, " 0x%016" PRIx64 "\n", cursor_u64(&values));
	}
}

static void print_counter(struct cursor *cursor, u64 value, u64 read_format, struct text *text)
{
	u64 id = read_format & READ_ID ? cursor_u64(cursor) : 0;

	text_format(text, "..... id %016" PRIx64 ", value %016" PRIx64, id, value);
	if (read_format & READ_LOST)
		text_format(text, ", lost %" PRIu64, cursor_u64(cursor));
	text_char(text, '\n');
}

void dump_counters(struct cursor *cursor, u64 read_format, struct text *text)
{
	u64 first = cursor_u64(cursor); /* the size of a group, or else the only value */

	if (read_format & READ_TIME_ENABLED)
		text_format(text, "...... time enabled %016" PRIx64 "\n", cursor_u64(cursor));
	if (read_format & READ_TIME_RUNNING)
		text_format(text, "...... time running %016" PRIx64 "\n", cursor_u64(cursor));
	if (!(read_format & READ_GROUP)) {
		print_counter(cursor, first, read_format, text);
		return;
	}
	text_format(text, ".... group nr %" PRIu64 "\n", first);
	for (u64 i = 0; i < first && !cursor->overrun; i++)
		print_counter(cursor, cursor_u64(cursor), read_format, text);
}

static void print_page_size(const char *kind, u64 size, struct text *text)
{
	text_format(text, " .. %s page size: ", kind);
	format_page_size(size, text);
	text_char(text, '\n');
}

static void print_access(const struct sample_extras *extras, u64 fields, struct text *text)
{
	if (fields & SAMPLE_WEIGHT_STRUCT)
		text_format(text, "... weight: %" PRIu64 ",0x%x,0x%x\n", extras->weight,
			    extras->instruction_latency, extras->retire_latency);
	else if (fields & SAMPLE_WEIGHT)
		text_format(text, "... weight: %" PRIu64 "\n", extras->weight);
	if (fields & SAMPLE_DATA_SRC)
		text_format(text, " . data_src: 0x%" PRIx64 "\n", extras->data_source);
	if (fields & SAMPLE_PHYS_ADDR)
		text_format(text, " .. phys_addr: 0x%" PRIx64 "\n", extras->physical_address);
	if (fields & SAMPLE_DATA_PAGE_SIZE)
		print_page_size("data", extras->data_page_size, text);
	if (fields & SAMPLE_CODE_PAGE_SIZE)
		print_page_size("code", extras->code_page_size, text);
	if (fields & SAMPLE_TRANSACTION)
		text_format(text, "... transaction: %" PRIx64 "\n", extras->transaction);
}

static void print_fields(const struct header *header, const struct record *record,
			 const struct sample *sample, struct text *text)
{
	const struct event *event = &header->events.all.items[sample->event];
	const struct sample_extras *extras = &sample->extras;
	const struct attr *attr = &event->attr;

	if (event_sample_type(event) & SAMPLE_CALLCHAIN)
		dump_chain(cursor_over(sample->chain, header->big_endian), text);
	if (attr->sample_type & SAMPLE_BRANCH_STACK)
		(extras->branches_are_calls ? print_calls : print_branches)(sample, text);
	if (extras->branch_counters.size)
		print_branch_counters(header, sample, text);
	print_registers(header, "user", &extras->user_registers, attr->user_registers, text);
	print_registers(header, "intr", &extras->interrupt_registers, attr->interrupt_registers,
			text);
	/* perf gives the offset of the word before the copy, within the whole record. */
	if (extras->has_user_stack)
		text_format(text, "... ustack: size %zu, offset 0x%tx\n", extras->user_stack.size,
			    extras->user_stack.bytes - record->body.at);
	print_access(extras, attr->sample_type, text);
	if (attr->sample_type & SAMPLE_READ) {
		struct cursor counters = record->body;

		cursor_take(&counters, event->start_size);
		text_add(text, "... sample_read:\n");
		dump_counters(&counters, attr->read_format, text);
	}
}

bool dump_sample(const struct header *header, const struct record *record, struct text *text)
{
	u32 event = events_owner(&header->events, record);
	struct sample sample;

	if (event == NO_ID || !sample_read(&sample, &header->events, event, record))
		return false;
	text_format(text,
		    "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64 "\n",
		    record->misc, sample.origin.pid, sample.origin.tid, sample.ip, sample.period,
		    sample.address);
	print_fields(header, record, &sample, text);
	return true;
}
