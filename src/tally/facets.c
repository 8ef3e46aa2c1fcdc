#include "tally/facets.h"

/*
 * Rounds a period up, keeping its three highest bits, so that a recording has few distinct sizes.
 */
static u64 size_of_period(u64 period)
{
	return period | (UINT64_MAX >> __builtin_clzll(period | 1) >> 3);
}

static void fill_facets(struct context *context, const struct tally_options *options,
			const struct sample *sample, const struct circumstances *circumstances)
{
	const struct sample_extras *extras = &sample->extras;
	unsigned facets = options->facets;

	context->cpu = facets & FACET_CPU ? sample->origin.cpu : 0;
	context->time = facets & FACET_TIME
				? sample->origin.time - sample->origin.time % options->time_quantum
				: 0;
	context->ip = facets & FACET_IP ? sample->ip : 0;
	if (!(facets & ~(FACET_CPU | FACET_TIME | FACET_IP | FACET_PAYLOAD)))
		return; /* the common case, where all the rest is zero */
	context->parallelism = circumstances->parallelism;
	context->wait.state = facets & FACET_STATE ? circumstances->wait.state : 0;
	if (facets & FACET_WAKER) {
		context->wait.waker = circumstances->wait.waker;
		context->wait.is_partial = circumstances->wait.is_partial;
	}
	context->weight = facets & FACET_WEIGHT ? extras->weight : 0;
	context->physical_address = facets & FACET_PHYSICAL_ADDRESS ? extras->physical_address : 0;
	context->transaction = facets & FACET_TRANSACTION ? extras->transaction : 0;
	context->cgroup = facets & FACET_CGROUP ? extras->cgroup : 0;
	context->period_size = facets & FACET_PERIOD_SIZE ? size_of_period(sample->period) : 0;
	if (facets & FACET_LATENCIES) {
		context->instruction_latency = extras->instruction_latency;
		context->retire_latency = extras->retire_latency;
	}
	if (facets & FACET_PAGE_SIZES) {
		context->code_page_size = extras->code_page_size;
		context->data_page_size = extras->data_page_size;
	}
}

static void fill_data(struct context *context, unsigned facets, const struct sample *sample,
		      const struct sample_finders *finders)
{
	struct sample_data data = data_of_sample(finders->accesses, sample, finders->locator);

	context->data_source = facets & FACET_DATA_SOURCE ? data.source : 0;
	if (!(facets & FACET_DATA_ADDRESS))
		return;
	context->data_address = data.address;
	if (!data.is_derived)
		context->data_location =
			locator_locate(finders->locator, sample_mode(sample), data.address);
	else if (data.address)
		context->data_location =
			locate_data(finders->session, finders->locator, MODE_USER, data.address);
	else
		context->data_location = (struct location){ .object = NO_ID };
}

void facets_lay_out(struct text *bytes, const struct tally_options *options,
		    const struct sample *sample, const struct circumstances *circumstances,
		    struct context_thread thread, const struct sample_finders *finders)
{
	struct span payload =
		options->facets & FACET_PAYLOAD ? sample->extras.raw : (struct span){ 0 };
	struct context context = { .thread = thread, .payload_size = payload.size };

	fill_facets(&context, options, sample, circumstances);
	if (options->facets & FACETS_OF_DATA)
		fill_data(&context, options->facets, sample, finders);
	bytes->count = 0;
	text_bytes(bytes, &context, sizeof(context));
	text_bytes(bytes, payload.bytes, payload.size);
}
