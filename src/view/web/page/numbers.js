// Numbers as text.

/** @param {number} part @param {number} whole */
const percentOf = (part, whole) => (whole ? (100 * part) / whole : 0);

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

/** @param {Section} section @param {number} period */
function formatCost(section, period) {
	const units = section.isTime ? [" ns", " µs", " ms", " s"] : ["", "K", "M", "G", "T"];
	let unit = 0;
	for (; period >= 1000 && unit + 1 < units.length; unit++) period /= 1000;
	return period ? period.toFixed(unit ? 2 : 0) + units[unit] : "0";
}

/** @param {Section} section @param {number} change */
const formatChange = (section, change) =>
	(change > 0 ? "+" : change < 0 ? "−" : "") + formatCost(section, Math.abs(change));

/** @param {Section} section @param {number} before @param {number} after */
function formatComparison(section, before, after, isNoise = false) {
	const percent = (after > before ? "+" : "−") + formatShare(Math.abs(after - before), before);
	const verdict = before === after ? "same" : !before ? "new" : !after ? "gone" : percent;
	return `${formatCost(section, before)} → ${formatCost(section, after)} (${verdict}${isNoise && before !== after ? ", noise" : ""})`;
}

/** @param {Section} section @param {number} frame @param {"periods" | "selves"} costs */
function formatFrameChange(section, frame, costs) {
	const { flame } = section;
	return formatComparison(section, flame.before?.[costs][frame] ?? 0, flame[costs][frame], !flame.changes?.[costs][frame]);
}
