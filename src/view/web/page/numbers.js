// Numbers as text.

/** @param {number} part @param {number} whole */
const percentOf = (part, whole) => (whole ? (100 * part) / whole : 0);

/**
 * The text report compares in single precision, which keeps a row that lies just on the limit.
 * @param {number} part @param {number} whole @param {number} limit In percent.
 */
const reachesLimit = (part, whole, limit) => Math.fround(percentOf(part, whole)) >= Math.fround(limit);

/**
 * An exact tie goes to the even digit, as in the text report.
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
	const percent = percentOf(part, whole);
	return (percent % 0.5 === 0.125 ? percent - 0.001 : percent).toFixed(2) + "%";
}

/** @param {number} count */
const formatCount = count => count.toLocaleString("en-US");

/** @param {{isTime: boolean}} eventSet @param {number} period */
function formatCost({ isTime }, period) {
	const units = isTime ? [" ns", " µs", " ms", " s"] : ["", "K", "M", "G", "T"];
	let unit = 0;
	for (; period >= 999.995 && unit + 1 < units.length; unit++) period /= 1000;
	return period ? period.toFixed(unit || (!isTime && period % 1) ? 2 : 0) + units[unit] : "0";
}

/** @param {number} nanoseconds */
const formatDuration = nanoseconds => formatCost({ isTime: true }, nanoseconds);

/** @param {EventSet} eventSet @param {number} change */
const formatChange = (eventSet, change) =>
	(change > 0 ? "+" : change < 0 ? "−" : "") + formatCost(eventSet, Math.abs(change));

/** @param {number} before @param {number} after */
function formatGrowth(before, after) {
	const percent = (after > before ? "+" : "−") + formatShare(Math.abs(after - before), before);
	return before === after ? "same" : !before ? "new" : !after ? "gone" : percent;
}

/** @param {EventSet} eventSet @param {Interval} interval @param {number} base If not 0, the ends are in percent of it. */
const formatInterval = (eventSet, { low, high }, base = 0) =>
	[low, high].map(end => (base ? (end < 0 ? "−" : "+") + formatShare(Math.abs(end), base) : formatChange(eventSet, end))).join(" to ");

/** @param {EventSet} eventSet @param {number} before @param {number} after @param {Interval} [interval] */
function formatComparison(eventSet, before, after, isNoise = false, interval = undefined) {
	const margin = interval && (before || after) ? ", CI " + formatInterval(eventSet, interval, after && before) : "";
	const verdict = formatGrowth(before, after) + margin + (isNoise && before !== after ? ", noise" : "");
	return `${formatCost(eventSet, before)} → ${formatCost(eventSet, after)} (${verdict})`;
}

/** @param {Models} models @param {number} frame @param {"periods" | "selves"} costs */
function formatFrameChange(models, frame, costs) {
	const flame = models.flame();
	return formatComparison(models.eventSet, flame.before?.[costs][frame] ?? 0, flame[costs][frame],
		!flame.changes?.[costs][frame], flame.intervals?.[costs](frame));
}
