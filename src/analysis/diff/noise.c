#include "analysis/diff/noise.h"

#include <math.h>

#include "analysis/diff/quantiles.h"

/* Chance exceeds this many standard deviations about three times in a thousand. */
static const double deviations = 3;

struct estimate estimate_of(const struct expense *expense, size_t runs, double usual_grain)
{
	double count = (double)MAX(runs, 1), mean = (double)expense->period / count;
	double scatter = MAX(expense->run_squares - count * mean * mean, 0);

	return (struct estimate){ count, mean, runs > 1 ? scatter / (count - 1) : 0,
				  expense_grain(expense, usual_grain) / count };
}

/*
 * The plain variance uses each cost's own grain. On its own it would trust a coarse recording that
 * happened to miss a small function. So the variance that is expected if nothing changed, which
 * pairs each cost with the other side's grain, is a lower bound. The two are equal if both sides
 * have the same sampling rate and as many runs.
 */
static double sampling_error(struct estimate before, struct estimate after)
{
	double plain = before.mean * before.grain + after.mean * after.grain;
	double crossed = before.mean * after.grain + after.mean * before.grain;

	return sqrt(MAX(plain, crossed));
}

struct difference difference_of_samples(struct estimate before, struct estimate after)
{
	double growth = after.mean - before.mean,
	       noise = deviations * sampling_error(before, after);

	return (struct difference){ growth, noise, growth - noise, growth + noise };
}

/* A cost is a whole number of samples, so runs that agree exactly may differ by a fraction. */
static struct estimate allow_for_rounding(struct estimate side)
{
	double period = side.grain * side.runs;

	if (side.runs > 1 && side.mean > 0)
		side.variance = MAX(side.variance, period * period / 12);
	return side;
}

static double variance_of_mean(struct estimate side)
{
	return side.variance / side.runs;
}

/*
 * Welch's standard error lets the variances differ. But a few runs can agree by luck, so the pooled
 * error, which credits them with the variance of both sides, is a lower bound.
 */
static double standard_error(struct estimate before, struct estimate after)
{
	double pooled = (before.variance * (before.runs - 1) + after.variance * (after.runs - 1)) /
			(before.runs + after.runs - 2);

	return sqrt(MAX(variance_of_mean(before) + variance_of_mean(after),
			pooled / before.runs + pooled / after.runs));
}

/*
 * These are Welch and Satterthwaite's. They come out far too high when the side with fewer runs
 * happens to look steady, so they are limited to what two sides of that size would have.
 */
static double degrees_of_freedom(struct estimate before, struct estimate after)
{
	double a = variance_of_mean(before), b = variance_of_mean(after);
	double welch = (a + b) * (a + b) /
		       (a * a / MAX(before.runs - 1, 1) + b * b / MAX(after.runs - 1, 1));
	double fewest_runs = MAX(MIN(before.runs, after.runs), 2);

	return MIN(welch, 2 * (fewest_runs - 1));
}

static double margin_of_spread(struct estimate before, struct estimate after, double risk)
{
	double error = standard_error(before, after);

	return error > 0 ? student_quantile(risk / 2, degrees_of_freedom(before, after)) * error
			 : 0;
}

/* To first order, the logarithm of a cost varies as the cost does relative to its mean. */
static struct estimate logarithm_of(struct estimate side)
{
	return (struct estimate){ side.runs, log(side.mean),
				  side.variance / (side.mean * side.mean) };
}

/*
 * A busy machine multiplies costs, so a cost that has grown a hundredfold varies a hundred times as
 * much, and margin_of_spread() alone could take any growth for noise. This returns the margin that
 * is left if the ratio of the means is as near to 1 as its own interval allows, or infinity if that
 * interval includes 1.
 */
static double margin_of_ratio(struct estimate before, struct estimate after, double risk)
{
	if (before.mean == 0 || after.mean == 0)
		return INFINITY;

	struct estimate a = logarithm_of(before), b = logarithm_of(after);
	double margin = margin_of_spread(a, b, risk);

	return margin < fabs(b.mean - a.mean) ? MAX(before.mean, after.mean) * (1 - exp(-margin))
					      : INFINITY;
}

/*
 * The spread of the runs includes the noise of sampling, so the two are not added. Sampling still
 * sets a lower bound, because the spread of a few small counts says little.
 */
struct difference difference_of_runs(struct estimate before, struct estimate after, double risk)
{
	before = allow_for_rounding(before);
	after = allow_for_rounding(after);

	double growth = after.mean - before.mean;
	double of_sampling = normal_quantile(risk / 2) * sampling_error(before, after);
	double of_spread = margin_of_spread(before, after, risk);
	double outward = MAX(of_sampling, of_spread), inward = outward;

	if (fabs(growth) > of_sampling)
		inward = MAX(of_sampling, MIN(of_spread, margin_of_ratio(before, after, risk)));
	return growth > 0
		       ? (struct difference){ growth, inward, growth - inward, growth + outward }
		       : (struct difference){ growth, inward, growth - outward, growth + inward };
}

/*
 * The kernel turns a clock event's frequency into a fixed period. Other software events and
 * tracepoints set the period of each sample themselves.
 */
static bool varies_in_period(const struct event *event)
{
	const struct attr *attr = &event->attr;

	if (attr->sample_type & SAMPLE_READ)
		return true;
	return !attr_is_clock(attr) && (attr->flags & ATTR_FREQ || attr->type == TYPE_SOFTWARE ||
					attr->type == TYPE_TRACEPOINT);
}

bool events_vary_in_period(const struct events *events)
{
	vector_each (event, &events->all) {
		if (!event_is_dummy(event) && varies_in_period(event))
			return true;
	}
	return false;
}

static struct key_value identify_period_size(const struct subject *subject)
{
	return key_number(subject->context->period_size);
}

static void format_period_size(const struct subject *subject, struct text *text)
{
	text_unsigned(text, subject->context->period_size, 0);
}

const struct key period_size_key = { "period_size",	   "",	      format_period_size,
				     identify_period_size, ASCENDING, .facets = FACET_PERIOD_SIZE };
