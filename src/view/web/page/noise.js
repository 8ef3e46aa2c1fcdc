// How far two costs may differ by chance. This repeats noise.c and quantiles.c in analysis/diff/, which give the reasons.

/**
 * @typedef {object} Estimate What the runs of one side say about a cost.
 * @property {number} runs
 * @property {number} mean
 * @property {number} variance Between the runs; 0 if there is only one.
 * @property {number} grain How much one sample adds to the mean.
 */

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

/** @param {Estimate} side */
const varianceWithRounding = ({ runs, mean, variance, grain }) => (runs > 1 && mean ? Math.max(variance, (grain * runs) ** 2 / 12) : variance);

/**
 * The largest difference of the means that chance explains.
 * @param {Estimate} before
 * @param {Estimate} after
 * @param {number} risk Of a larger one. It counts only if a side has several runs.
 */
function noiseBetween(before, after, risk) {
	const freedoms = before.runs + after.runs - 2;
	if (!freedoms) return NOISE_DEVIATIONS * samplingError(before, after);

	const ofSampling = normalQuantile(risk / 2) * samplingError(before, after);
	const old = varianceWithRounding(before), now = varianceWithRounding(after), a = old / before.runs, b = now / after.runs;
	if (!(a + b)) return ofSampling;

	const pooled = (old * (before.runs - 1) + now * (after.runs - 1)) / freedoms;
	const error = Math.sqrt(Math.max(a + b, pooled / before.runs + pooled / after.runs));
	const welch = (a + b) ** 2 / (a ** 2 / Math.max(before.runs - 1, 1) + b ** 2 / Math.max(after.runs - 1, 1));
	const fewestRuns = Math.max(Math.min(before.runs, after.runs), 2);
	return Math.max(ofSampling, studentQuantile(risk / 2, Math.min(welch, 2 * (fewestRuns - 1))) * error);
}
