/* The blocks of `report --total-cycles` as data. */
#include "view/export/csv.h"
#include "view/export/document.h"

static const char *const block_columns[] = { "dso",	 "symbol",   "start",  "end", "start_line",
					     "end_line", "overhead", "cycles", "runs" };

struct ranking {
	const struct blocks *blocks;
	const ranked_block_vector *ranked;
	const struct key_style *style;
};

static json_t *line_of(const struct ranking *ranking, const struct site *site)
{
	AUTO_TEXT struct text line = { 0 };

	return site_format_line(ranking->blocks->profile->session, site,
				ranking->style->full_source_path, &line)
		       ? json_of_bytes(line.items, line.count)
		       : json_null();
}

/* Events of one name add up. Without sums, it puts only their names. */
static void put_counters(json_t *object, const struct branch_counters *counters,
			 const struct counter_sum *sums)
{
	for (size_t i = 0; i < counters->columns.count; i++) {
		AUTO_FREE char *bytes =
			string_format("counter.%s", counters->columns.items[i].event);
		json_auto_t *valid = json_of_string(bytes);
		const char *name = json_string_value(valid);
		u64 earlier = json_integer_value(json_object_get(object, name));

		json_put(object, name, sums ? json_of_count(earlier + sums[i].count) : json_null());
	}
}

static void write_block(const struct document *document, const void *data, size_t index,
			struct text *text)
{
	const struct ranking *ranking = data;
	const struct ranked_block *ranked = &ranking->ranked->items[index];
	const struct block *block = ranked->block;
	struct site start = block_start(block);
	json_auto_t *row = json_object();

	json_put(row, "dso", json_of_string(block->end->object->name));
	json_put(row, "symbol", json_of_string(symbol_name(block->end->symbol)));
	json_put(row, "start", json_of_count(start.symbol_offset));
	json_put(row, "end", json_of_count(block->end->symbol_offset));
	json_put(row, "start_line", line_of(ranking, &start));
	json_put(row, "end_line", line_of(ranking, block->end));
	json_put(row, "overhead", json_of_real(ranked->share));
	json_put(row, "cycles", json_of_count(block->counts.cycles));
	json_put(row, "runs", json_of_count(block->counts.count));
	put_counters(row, &ranking->blocks->counters, block->counters);
	if (document->format == FORMAT_JSON)
		json_write(json_incref(row), text);
	else
		csv_write_line(document->columns, (json_t *[]){ row, NULL }, text);
}

void document_begin_blocks(struct document *document, const struct blocks *blocks,
			   const ranked_block_vector *ranked, const struct key_style *style)
{
	json_t *columns = json_object();

	array_each (name, block_columns)
		json_put(columns, *name, json_null());
	put_counters(columns, &blocks->counters, NULL);
	document_begin(document, "blocks", document_recordings(blocks->profile->session), columns);
	document_add_rows(document,
			  json_pack("{s:o}", "cycles", json_of_count(blocks->total_cycles)),
			  ranked->count, write_block, &(struct ranking){ blocks, ranked, style });
}
