#include "view/export/document_sharing.h"

#include "view/format/sharing_names.h"

static const char *const counter_names[SNOOP_COUNTERS] = {
	[SNOOP_RECORDS] = "records",
	[SNOOP_LOCKED] = "locked",
	[SNOOP_BLOCKED_BY_DATA] = "blocked_by_data",
	[SNOOP_BLOCKED_BY_ADDRESS] = "blocked_by_address",
	[SNOOP_UNPARSED] = "unparsed",
	[SNOOP_UNMAPPED] = "unmapped",
	[SNOOP_LOADS] = "loads",
	[SNOOP_LOADS_WITHOUT_ADDRESS] = "loads_without_address",
	[SNOOP_UNCACHED_LOADS] = "uncached_loads",
	[SNOOP_IO_LOADS] = "io_loads",
	[SNOOP_MISSES] = "misses",
	[SNOOP_FILL_BUFFER_HITS] = "fill_buffer_hits",
	[SNOOP_L1_HITS] = "l1_hits",
	[SNOOP_L2_HITS] = "l2_hits",
	[SNOOP_LLC_HITS] = "llc_hits",
	[SNOOP_REMOTE_HITS] = "remote_hits",
	[SNOOP_LOCAL_HITMS] = "local_hitms",
	[SNOOP_REMOTE_HITMS] = "remote_hitms",
	[SNOOP_LOCAL_PEERS] = "local_peers",
	[SNOOP_REMOTE_PEERS] = "remote_peers",
	[SNOOP_LOCAL_DRAM] = "local_dram",
	[SNOOP_REMOTE_DRAM] = "remote_dram",
	[SNOOP_EXCLUSIVE] = "exclusive",
	[SNOOP_SHARED] = "shared",
	[SNOOP_STORES] = "stores",
	[SNOOP_STORES_WITHOUT_ADDRESS] = "stores_without_address",
	[SNOOP_UNCACHED_STORES] = "uncached_stores",
	[SNOOP_STORE_L1_HITS] = "store_l1_hits",
	[SNOOP_STORE_L1_MISSES] = "store_l1_misses",
	[SNOOP_STORES_WITHOUT_LEVEL] = "stores_without_level",
};

static json_t *of_counts(const struct snoop_counts *counts)
{
	json_t *object = json_object();

	for (size_t i = 0; i < SNOOP_COUNTERS; i++)
		json_put(object, counter_names[i], json_of_count(counts->of[i]));
	return object;
}

/* An address may have more bits than a JSON number holds. */
static json_t *of_address(u64 address)
{
	return json_sprintf("0x%" PRIx64, address);
}

static json_t *of_name(const char *name)
{
	return name && *name ? json_of_string(name) : json_null();
}

static json_t *of_kinds(unsigned kinds)
{
	json_t *names = json_array();

	for (unsigned kind = FALSE_SHARING; kind <= TRUE_SHARING; kind++) {
		if (kinds & kind)
			json_array_append_new(names, json_string(sharing_name(kind)));
	}
	return names;
}

static void put_code(json_t *object, const struct session *session, const struct site *code)
{
	AUTO_TEXT struct text line = { 0 };

	format_own_line(session, code, &line);
	json_put(object, "dso", of_name(code->object ? code->object->name : NULL));
	json_put(object, "symbol", of_name(code->symbol ? symbol_name(code->symbol) : NULL));
	json_put(object, "symbol_offset",
		 code->symbol ? json_of_count(code->symbol_offset) : json_null());
	json_put(object, "srcline", of_name(text_string(&line)));
}

static json_t *of_use(const struct sharing *sharing, const struct shared_line *line,
		      const struct line_use *use)
{
	const struct data_type *type = use->data->type;
	AUTO_TEXT struct text member = { 0 };
	AUTO_TEXT struct text variable = { 0 };

	if (type)
		access_format_member(use->data, &member);
	line_use_format_variable(sharing, line, use, &variable);

	json_t *object = json_pack(
		"{si si so si so so so so so so so sb so}", "pid", use->pid, "tid", use->tid,
		"comm", of_name(use->thread_name), "offset", use->offset, "size",
		use->size ? json_integer(use->size) : json_null(), "type",
		of_name(type ? type->name : NULL), "member", of_name(text_string(&member)),
		"variable", of_name(text_string(&variable)), "samples", json_of_count(use->samples),
		"reads", json_of_count(use->reads), "writes", json_of_count(use->writes), "atomic",
		use->is_locked, "sharing", of_kinds(use->kinds));
	put_code(object, sharing->profile->session, &use->code);
	return object;
}

/* `shared` may be NULL. */
static json_t *of_line(const struct sharing *sharing, const struct cache_line *line,
		       const struct shared_line *shared, u64 samples)
{
	struct site data = site_of(sharing->profile->session, line->data, DETAIL_OBJECT);
	json_t *uses = json_array();

	for (size_t i = shared ? shared->uses.start : 0; shared && i < shared->uses.end; i++)
		json_array_append_new(uses, of_use(sharing, shared, &sharing->uses.items[i]));
	return json_pack("{so so sb so so so so}", "address", of_address(line->address), "mapping",
			 of_name(data.object ? data.object->long_name : NULL), "is_shared_memory",
			 line->key.shared > 0, "samples", json_of_count(samples), "overhead",
			 json_of_real(percent_of(samples, sharing->samples)), "sharing",
			 of_kinds(shared ? shared->kinds : 0), "uses", uses);
}

static json_t *begin(struct document *document, const struct sharing *sharing)
{
	document_begin(document, "c2c", document_recordings(sharing->profile->session), NULL);
	return json_pack("{ss si so so}", "source",
			 sharing->tally->source == LINES_FROM_HARDWARE ? "hardware" : "timer",
			 "line_size", (int)sharing->tally->line_size, "samples",
			 json_of_count(sharing->samples), "samples_with_address",
			 json_of_count(sharing->samples_with_address));
}

static void write_shared_line(const struct document *document, const void *data, size_t index,
			      struct text *text)
{
	const struct sharing *sharing = data;
	const struct shared_line *line = &sharing->lines.items[index];

	json_write(of_line(sharing, line->line, line, line->samples), text);
}

void document_begin_sharing(struct document *document, const struct sharing *sharing, size_t count)
{
	document_add_rows(document, begin(document, sharing), count, write_shared_line, sharing);
}

static json_t *of_row(const struct hitm_table *table, const struct hitm_row *row)
{
	static const char *const classes[LATENCY_CLASSES] = { "remote_hitm", "local_hitm",
							      "remote_peer", "local_peer", "load" };
	const struct line_access_key *key = &row->first->key;
	unsigned grouping = table->options.grouping;
	json_t *cycles = json_object();
	json_t *object = json_pack("{si so so so}", "offset", key->offset, "counters",
				   of_counts(&row->counts), "cycles", cycles, "cpus",
				   json_of_count(row->cpu_count));

	for (enum latency_class class = 0; class < LATENCY_CLASSES; class ++)
		json_put(cycles, classes[class],
			 row->latencies[class].samples
				 ? json_of_real(hitm_row_mean_latency(row, class))
				 : json_null());
	if (grouping & GROUP_BY_PID)
		json_put(object, "pid", json_integer(key->thread.pid));
	if (grouping & GROUP_BY_TID)
		json_put(object, "tid", json_integer(key->thread.tid));
	if (grouping & GROUP_BY_INSTRUCTION)
		put_code(object, table->sharing->profile->session, &row->code);
	else if (grouping & GROUP_BY_OBJECT)
		json_put(object, "dso", of_name(row->code.object ? row->code.object->name : NULL));
	return object;
}

static void write_hitm_line(const struct document *document, const void *data, size_t index,
			    struct text *text)
{
	const struct hitm_table *table = data;
	const struct hitm_line *line = &table->lines.items[index];
	json_t *object =
		of_line(table->sharing, line->line, line->shared, line->counts.of[SNOOP_RECORDS]);
	json_t *rows = json_array();

	vector_each (row, &line->rows)
		json_array_append_new(rows, of_row(table, row));
	json_put(object, "counters", of_counts(&line->counts));
	json_put(object, "offsets", rows);
	json_write(object, text);
}

void document_begin_hitm_table(struct document *document, const struct hitm_table *table)
{
	json_t *members = begin(document, table->sharing);

	json_put(members, "counters", of_counts(&table->all));
	document_add_rows(document, members, table->lines.count, write_hitm_line, table);
}
