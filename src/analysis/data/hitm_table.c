#include "analysis/data/hitm_table.h"

u64 hitm_metric_counters(enum hitm_metric metric)
{
	static const u64 counters[] = { SNOOP_HITMS, BIT(SNOOP_LOCAL_HITMS),
					BIT(SNOOP_REMOTE_HITMS), SNOOP_PEERS };

	return counters[metric];
}

static const struct topology *topology_of(const struct hitm_table *table)
{
	return &session_header(table->sharing->profile->session)->topology;
}

static u64 counters_of(const struct line_access *access)
{
	u64 counters = snoop_counters_of(access->key.source, access->key.line != NO_ID);
	bool is_unmapped = !access->key.is_mapped && access->key.line != NO_ID &&
			   !(counters & BIT(SNOOP_UNPARSED));

	return counters | (is_unmapped ? BIT(SNOOP_UNMAPPED) : 0);
}

/* Keeps the ranges in order, and joins those that touch. Returns whether the number is new. */
static bool add_number(struct number_set *set, u32 number)
{
	size_t at = vector_partition_point(&set->ranges, range, range->last < number);

	if (at < set->ranges.count && set->ranges.items[at].first <= number)
		return false;
	vector_extend(&set->ranges, 1);

	struct number_range *ranges = set->ranges.items;
	memmove(ranges + at + 1, ranges + at, (set->ranges.count - at - 1) * sizeof(*ranges));
	ranges[at] = (struct number_range){ number, number };
	if (at + 1 < set->ranges.count && ranges[at + 1].first == number + 1) {
		ranges[at].last = ranges[at + 1].last;
		vector_remove(&set->ranges, at + 1);
	}
	if (at && ranges[at - 1].last + 1 == number) {
		ranges[at - 1].last = ranges[at].last;
		vector_remove(&set->ranges, at);
	}
	return true;
}

static u32 node_of_cpu(const struct hitm_table *table, s32 cpu)
{
	for (size_t i = 0; i < topology_of(table)->nodes.count; i++) {
		if (number_set_has(&table->node_cpus[i], cpu))
			return topology_of(table)->nodes.items[i].number;
	}
	return NO_ID;
}

static void add_memory_node(const struct topology *topology, u64 physical, struct number_set *nodes)
{
	u64 block =
		topology->memory_block_size ? physical / topology->memory_block_size : UINT64_MAX;

	vector_each (node, &topology->memory_nodes) {
		if (block < node->block_count && node->blocks[block / 64] & BIT(block % 64))
			add_number(nodes, node->number);
	}
}

static void add_cpu(const struct hitm_table *table, struct hitm_row *row,
		    const struct line_access *access, u64 counters)
{
	u32 node = node_of_cpu(table, access->key.cpu);
	struct node_share *share = NULL;

	vector_each (known, &row->nodes)
		share = known->node == node ? known : share;
	if (!share) {
		share = vector_extend(&row->nodes, 1);
		share->node = node;
	}
	if (access->key.cpu >= 0 && add_number(&share->cpus, access->key.cpu)) {
		share->cpu_count++;
		row->cpu_count++;
	}
	share->metric +=
		counters & hitm_metric_counters(table->options.metric) ? access->samples : 0;
	share->stores += counters & BIT(SNOOP_STORES) ? access->samples : 0;
}

static void add_latency(struct hitm_row *row, const struct line_access *access, u64 counters)
{
	static const enum snoop_counter classes[LATENCY_CLASSES] = {
		SNOOP_REMOTE_HITMS, SNOOP_LOCAL_HITMS, SNOOP_REMOTE_PEERS, SNOOP_LOCAL_PEERS,
		SNOOP_LOADS
	};

	for (size_t class = 0; class < LATENCY_CLASSES; class ++) {
		if (counters & BIT(classes[class])) {
			row->latencies[class].samples += access->samples;
			row->latencies[class].cycles += access->weight;
			return;
		}
	}
}

struct row_key {
	u32 line, offset;
	s32 pid, tid;
	struct location code;
};

struct known_row {
	struct row_key key;
	u32 index; /* in its line */
};

struct known_physical {
	struct {
		u64 row, address;
	} key;
};

struct row_builder {
	struct hitm_table *table;
	DICT(struct known_row) rows;
	DICT(struct known_physical) physical;
};

static struct row_key key_of(const struct line_access_key *access, unsigned grouping)
{
	struct row_key key = { access->line, access->offset,
			       grouping & GROUP_BY_PID ? access->thread.pid : 0,
			       grouping & GROUP_BY_TID ? access->thread.tid : 0 };

	if (grouping & GROUP_BY_INSTRUCTION)
		key.code = access->sampled;
	else if (grouping & GROUP_BY_OBJECT)
		key.code.object = access->sampled.object;
	return key;
}

static void add_to_line(struct row_builder *builder, struct hitm_line *line,
			const struct line_access *access)
{
	const struct hitm_table *table = builder->table;
	size_t known_rows = builder->rows.count, known_addresses = builder->physical.count;
	u32 id = dict_intern(&builder->rows, key_of(&access->key, table->options.grouping));
	u64 counters = counters_of(access), physical = access->key.physical;

	if (id == known_rows) {
		builder->rows.items[id].index = line->rows.count;
		vector_push(&line->rows, { access, site_of(table->sharing->profile->session,
							   access->key.sampled, DETAIL_SYMBOL) });
	}

	struct hitm_row *row = &line->rows.items[builder->rows.items[id].index];
	snoop_counts_add(&line->counts, counters, access->samples);
	snoop_counts_add(&row->counts, counters, access->samples);
	add_latency(row, access, counters);
	add_cpu(table, row, access, counters);
	if (physical && dict_intern(&builder->physical, { id, physical }) == known_addresses) {
		row->physical_count++;
		add_memory_node(topology_of(table), physical, &row->memory_nodes);
		add_memory_node(topology_of(table), physical, &line->memory_nodes);
	}
}

/* What is known of every line before the shown ones are chosen. */
struct line_summary {
	u64 metric;
	u32 shown; /* 1 more than its index in the table, or 0 */
	bool has_samples, is_shared;
};

static bool is_shown_on_line(const struct sharing *sharing, size_t access)
{
	return sharing->is_shown[access] &&
	       sharing->tally->accesses.items[access].key.line != NO_ID;
}

static void add_up(struct hitm_table *table, struct line_summary *summaries)
{
	const struct sharing *sharing = table->sharing;
	const struct line_access *all = sharing->tally->accesses.items;

	for (size_t id = 0; id < sharing->tally->accesses.count; id++) {
		u64 counters = counters_of(&all[id]);

		snoop_counts_add(&table->all, sharing->is_shown[id] ? counters : 0,
				 all[id].samples);
		if (!is_shown_on_line(sharing, id))
			continue;

		struct line_summary *summary = &summaries[all[id].key.line];
		summary->has_samples |= !(counters & BIT(SNOOP_UNPARSED));
		summary->is_shared |= (counters & (SNOOP_HITMS | SNOOP_PEERS)) != 0;
		if (counters & hitm_metric_counters(table->options.metric))
			summary->metric += all[id].samples;
	}
	for (size_t id = 0; id < sharing->tally->accesses.count; id++) {
		if (is_shown_on_line(sharing, id) && summaries[all[id].key.line].is_shared)
			snoop_counts_add(&table->shared, counters_of(&all[id]), all[id].samples);
	}
}

static void choose_lines(struct hitm_table *table, struct line_summary *summaries)
{
	const struct line_tally *tally = table->sharing->tally;
	u64 sum = hitm_table_metric(table, &table->shared);

	for (size_t id = 0; id < tally->lines.count; id++) {
		struct line_summary *summary = &summaries[id];

		table->shared_count += summary->is_shared;
		if (table->options.shows_all ? summary->has_samples
					     : line_is_worth_showing(summary->metric, sum)) {
			vector_push(&table->lines, { &tally->lines.items[id] });
			summary->shown = table->lines.count;
		}
	}
	vector_each (shared, &table->sharing->lines) {
		if (summaries[shared->id].shown)
			table->lines.items[summaries[shared->id].shown - 1].shared = shared;
	}
}

/* Among equals, the one with more HITMs of any kind comes first. */
static int compare_metrics(const struct hitm_table *table, const struct snoop_counts *a,
			   const struct snoop_counts *b)
{
	return COMPARE(hitm_table_metric(table, b), hitm_table_metric(table, a))
		       ?: COMPARE(snoop_counts_sum(b, SNOOP_HITMS),
				  snoop_counts_sum(a, SNOOP_HITMS));
}

static int compare_origins(const struct hitm_table *table, const struct line_access *left,
			   const struct line_access *right)
{
	struct row_key a = key_of(&left->key, table->options.grouping);
	struct row_key b = key_of(&right->key, table->options.grouping);

	return COMPARE(a.pid, b.pid) ?: COMPARE(a.tid, b.tid) ?: location_compare(&a.code, &b.code);
}

static int compare_rows(const void *left, const void *right, void *table)
{
	const struct hitm_row *a = left, *b = right;

	return COMPARE(a->first->key.offset, b->first->key.offset) ?:
	       compare_metrics(table, &a->counts, &b->counts) ?: compare_origins(table, a->first, b->first);
}

static int compare_lines(const void *left, const void *right, void *table)
{
	const struct hitm_line *a = left, *b = right;

	return compare_metrics(table, &a->counts, &b->counts) ?:
	       COMPARE(a->line->address, b->line->address) ?: COMPARE(a->line, b->line);
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct node_share *a = left, *b = right;

	return COMPARE(a->node, b->node);
}

static void sort(struct hitm_table *table)
{
	vector_sort(&table->lines, compare_lines, table);
	vector_each (line, &table->lines) {
		vector_sort(&line->rows, compare_rows, table);
		vector_each (row, &line->rows)
			vector_sort(&row->nodes, compare_nodes, NULL);
	}
}

/* A node that has only memory has no list of CPUs. */
static void read_node_cpus(struct hitm_table *table)
{
	const struct topology *topology = topology_of(table);

	table->node_cpus = NEW_ARRAY(struct number_set, topology->nodes.count);
	for (size_t i = 0; i < topology->nodes.count; i++) {
		struct error *error =
			number_set_parse(&table->node_cpus[i], topology->nodes.items[i].cpus);

		if (error)
			table->node_cpus[i].ranges.count = 0;
		error_destroy(error);
	}
}

void hitm_table_init(struct hitm_table *table, const struct sharing *sharing,
		     const struct hitm_options *options)
{
	const struct line_tally *tally = sharing->tally;
	AUTO_FREE struct line_summary *summaries =
		NEW_ARRAY(struct line_summary, tally->lines.count);
	struct row_builder builder = { table };

	*table = (struct hitm_table){ sharing, *options };
	read_node_cpus(table);
	add_up(table, summaries);
	choose_lines(table, summaries);
	for (size_t id = 0; id < tally->accesses.count; id++) {
		const struct line_access *access = &tally->accesses.items[id];

		if (is_shown_on_line(sharing, id) && summaries[access->key.line].shown)
			add_to_line(&builder,
				    &table->lines.items[summaries[access->key.line].shown - 1],
				    access);
	}
	sort(table);
	dict_deinit(&builder.rows);
	dict_deinit(&builder.physical);
}

void hitm_table_deinit(struct hitm_table *table)
{
	vector_each (line, &table->lines) {
		vector_each (row, &line->rows) {
			vector_each (share, &row->nodes)
				number_set_deinit(&share->cpus);
			vector_deinit(&row->nodes);
			number_set_deinit(&row->memory_nodes);
		}
		vector_deinit(&line->rows);
		number_set_deinit(&line->memory_nodes);
	}
	for (size_t i = 0; i < topology_of(table)->nodes.count; i++)
		number_set_deinit(&table->node_cpus[i]);
	free(table->node_cpus);
	vector_deinit(&table->lines);
}
