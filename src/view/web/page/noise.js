// How far two costs may differ by chance. This repeats noise.c and quantiles.c in analysis/diff/, which give the reasons.

/**
 * @typedef {object} Estimate What the runs of one side say about a cost.
 * @property {number} runs
 * @property {number} mean
 * @property {number} variance Between the runs; 0 if there is only one.
 * @property {number} grain How much one sample adds to the mean.
 */

/** @typedef {{low: number, high: number}} Interval Of the growth of a cost. */

/** Chance goes beyond this many standard deviations three times in a thousand. */
const NOISE_DEVIATIONS = 3;

/** That all the intervals of a comparison of several runs hold at once. */
const CONFIDENCE_PERCENT = 99;

/** @param {number} tail */
function normalQuantile(tail) {
	const t = Math.sqrt(-2 * Math.log(tail));
	return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/**
 * Γ(a + ½) / Γ(a), by the asymptotic series where that is exact enough.
 * @param {number} a
 * @returns {number}
 */
const gammaRatio = a => (a < 20 ? (gammaRatio(a + 1) * a) / (a + 0.5) : Math.sqrt(a) * (1 - 1 / (8 * a) + 1 / (128 * a * a)));

/** @param {number} tail @param {number} freedom */
function studentQuantile(tail, freedom) {
	const logScale = Math.log(gammaRatio(freedom / 2) / Math.sqrt(Math.PI * freedom));
	let t = normalQuantile(tail), step;
	do {
		const x = freedom / (freedom + t * t);
		let run = 0;
		for (let n = 0, term = 1; term > 1e-9; n++) {
			run += term / freedom;
			term *= (x * (freedom + 1 + 2 * n)) / (freedom + 2 + 2 * n);
		}
		step = (logScale + ((freedom + 1) / 2) * Math.log(x) + Math.log((t * run) / tail)) * run;
		t *= Math.exp(step);
	} while (Math.abs(step) > 1e-4);
	return t;
}

/** @param {Estimate} before @param {Estimate} after */
const samplingError = (before, after) => Math.sqrt(Math.max(
	before.mean * before.grain + after.mean * after.grain, before.mean * after.grain + after.mean * before.grain));

/** @param {Estimate} side @returns {Estimate} */
const allowForRounding = side =>
	(side.runs > 1 && side.mean ? { ...side, variance: Math.max(side.variance, (side.grain * side.runs) ** 2 / 12) } : side);

/** @param {Estimate} before @param {Estimate} after @param {number} risk */
function marginOfSpread(before, after, risk) {
	const a = before.variance / before.runs, b = after.variance / after.runs;
	if (!(a + b)) return 0;

	const pooled = (before.variance * (before.runs - 1) + after.variance * (after.runs - 1)) / (before.runs + after.runs - 2);
	const error = Math.sqrt(Math.max(a + b, pooled / before.runs + pooled / after.runs));
	const welch = (a + b) ** 2 / (a ** 2 / Math.max(before.runs - 1, 1) + b ** 2 / Math.max(after.runs - 1, 1));
	const fewestRuns = Math.max(Math.min(before.runs, after.runs), 2);
	return studentQuantile(risk / 2, Math.min(welch, 2 * (fewestRuns - 1))) * error;
}

/** @param {Estimate} before @param {Estimate} after @param {number} risk */
function marginOfRatio(before, after, risk) {
	if (!before.mean || !after.mean) return Infinity;

	const [a, b] = [before, after].map(side => ({ ...side, mean: Math.log(side.mean), variance: side.variance / side.mean ** 2 }));
	const margin = marginOfSpread(a, b, risk);
	return margin < Math.abs(b.mean - a.mean) ? Math.max(before.mean, after.mean) * (1 - Math.exp(-margin)) : Infinity;
}

/**
 * @param {Estimate} before
 * @param {Estimate} after
 * @param {number} risk That the interval is wrong. It counts only if a side has several runs.
 * @returns {Interval}
 */
function intervalBetween(before, after, risk) {
	const growth = after.mean - before.mean, error = samplingError(before, after);
	if (before.runs + after.runs === 2) return { low: growth - NOISE_DEVIATIONS * error, high: growth + NOISE_DEVIATIONS * error };

	const [old, now] = [before, after].map(allowForRounding), ofSampling = normalQuantile(risk / 2) * error;
	const outward = Math.max(ofSampling, marginOfSpread(old, now, risk));
	const inward = Math.abs(growth) > ofSampling ? Math.min(Math.max(marginOfRatio(old, now, risk), ofSampling), outward) : outward;
	return growth > 0 ? { low: growth - inward, high: growth + outward } : { low: growth - outward, high: growth + inward };
}

/** @param {Interval} interval */
const includesZero = ({ low, high }) => low <= 0 && high >= 0;
