// The proposal for a struct, beside its present layout.

/**
 * One advice, as `perch advise --format json` gives it. Only a proposal has its two layouts.
 * @typedef {object} Advice
 * @property {string} name
 * @property {string} verdict
 * @property {string} summary
 * @property {number} line_size
 * @property {{name: string, line: string | null, overhead: number, members: string[], lines_before: number, lines_after: number}[]} functions
 * @property {{kind: string, text: string}[]} remarks
 * @property {string | null} source
 * @property {Arrangement} [before]
 * @property {Arrangement} [after]
 * @typedef {{size: number, members: {name: string, declaration: string, offset: number, size: number, percent: number}[]}} Arrangement
 */

/** @param {string} title @param {Arrangement} arrangement @param {number} lineSize */
function arrangementList(title, { size, members }, lineSize) {
	const list = make("div", "arrangement", make("b", "", `${title}: ${formatCount(size)} bytes`));
	let line = -1;
	for (const member of members) {
		if (Math.floor(member.offset / lineSize) > line) {
			line = Math.floor(member.offset / lineSize);
			list.append(make("div", "faint border", `cache line ${line}`));
		}
		const share = member.percent ? ` ${member.percent.toFixed(1)}%` : "";
		const row = make("div", "share", make("span", "faint", String(member.offset).padStart(5) + " "), member.name + share);
		row.style.setProperty("--share", member.percent + "%");
		row.title = member.declaration;
		list.append(row);
	}
	return list;
}

/** @param {Advice} advice */
function adviceParts({ name, verdict, summary, line_size, functions, remarks, source, before, after }) {
	const notes = remarks.map(remark => make("p", "faint", remark.text));
	if (!before || !after) return [make("p", "verdict", summary), ...(verdict === "false_sharing" ? notes : [])];
	return [
		make("p", "verdict", make("b", "", name + ": "), summary),
		make("div", "sides", arrangementList("Present", before, line_size), arrangementList("Proposed", after, line_size)),
		...functions.map(one => Object.assign(
			make("p", "lines", `${one.lines_before} → ${one.lines_after} cache lines, ${one.overhead.toFixed(1)}%: ${one.name} ${one.line ?? ""}`),
			{ title: `${one.name}\n${one.members.join(", ")}` })),
		make("pre", "", source ?? ""),
		...notes,
		make("p", "faint", "The advice is for the samples as the page was written, whatever is selected here. To measure the gain, "
			+ "record the same work after the change, and compare with perch diff -c absolute."),
	];
}

/**
 * Puts a proposal beside the type's members, or the reason why there is none above them.
 * @param {EventSet} eventSet
 * @param {DataType} type
 * @param {HTMLElement} members
 */
function withAdvice({ types }, type, members) {
	const all = (type.advice ?? []).flatMap(index => types?.advice[index] ?? []);
	const proposals = all.filter(advice => advice.source);
	if (!proposals.length) {
		members.prepend(...all.flatMap(adviceParts));
		return members;
	}
	const pane = make("div", "advice", ...proposals.flatMap(adviceParts));
	pane.tabIndex = 0;
	return make("div", "across tall", members, pane);
}
