// The report's table, which can be sorted, searched and, in a hierarchy, folded.

/** @param {string} text @param {number} change @param {boolean | undefined} isNoise */
const changeCell = (text, change, isNoise) => make("span", isNoise ? "faint" : change > 0 ? "worse" : "better", text);

/** @param {number} growth A fraction of the cost before, which is infinite for a new cost. */
const formatFraction = growth => (growth === Infinity ? formatGrowth(0, 1) : formatGrowth(1, 1 + growth));

/**
 * @param {EventSet} eventSet
 * @param {TableColumn} column
 * @param {boolean} isLast
 * @returns {Column}
 */
function tableColumn(eventSet, column, isLast) {
	const { heading, cells, texts = [], shortTexts = {}, isNoise = [], intervals = [] } = column;
	const number = (/** @type {(value: number, row: number) => string | Node} */ format, width = 10) =>
		textColumn(heading, width, row => format(cells[row], row), "number");
	switch (column.style) {
	case "share":
		return shareColumn(heading, column.whole ?? 0, row => cells[row]);
	case "count":
		return number(formatCount, formatCount([...cells].reduce((a, b) => Math.max(a, b), 0)).length);
	case "average":
		return number(value => value.toFixed(1));
	case "cost":
		return number(value => formatCost(eventSet, value));
	case "change":
		return number((change, row) =>
			change ? changeCell((isNoise[row] ? "noise " : "") + formatChange(eventSet, change), change, isNoise[row]) : "0", 17);
	case "interval":
		return number((low, row) => (low || intervals[row].high ? formatInterval(eventSet, intervals[row]) : ""), 24);
	case "growth":
		return number((growth, row) => (growth ? changeCell(formatFraction(growth), growth, isNoise[row]) : ""), 9);
	case "text": {
		const shown = texts.map((text, i) => shortTexts[i] ?? text);
		return textColumn(heading, Math.min(longest(shown) + 1, isLast ? 30 : 60), row => shown[cells[row]]);
	}
	}
}

/**
 * The rows below each row; the last list has the top ones.
 * @param {Table} table
 * @returns {(number[] | undefined)[]}
 */
function nestRows(table) {
	const count = table.levels.length;
	/** @type {number[][]} */
	const below = new Array(count + 1);
	const trail = [count];
	for (let row = 0; row < count; row++) {
		const level = table.levels[row];
		(below[trail[level]] ??= []).push(row);
		trail[level + 1] = row;
	}
	return below;
}

/**
 * What to order rows by: texts from A to Z, and numbers from the largest.
 * @param {TableColumn} column
 */
function sortKeys({ cells, texts, style }) {
	if (!texts) return cells.map(value => (style === "change" ? -Math.abs(value) : -value));
	const ranks = new Uint32Array(texts.length);
	indexes(texts.length).sort((a, b) => compareTexts(texts[a], texts[b])).forEach((text, rank) => (ranks[text] = rank));
	return cells.map(text => ranks[text]);
}

/**
 * The rows to show. A match keeps the rows above and below it.
 * @param {Table} table
 * @param {Set<number>} folded
 */
function arrangeRows(table, folded) {
	const below = nestRows(table), test = searchTest();
	const sorted = table.columns[Number(place.sort)];
	const keys = sorted && sortKeys(sorted), sign = place.reverse ? -1 : 1;
	const hits = table.columns.map(column => (place.q ? column.texts?.map(test) : undefined));
	/** @type {number[]} */
	const rows = [];
	/** @param {number} parent @param {boolean} isWanted */
	const add = (parent, isWanted) => {
		if (keys) below[parent]?.sort((a, b) => sign * (keys[a] - keys[b] || 0));
		for (const row of below[parent] ?? []) {
			const matches = isWanted || hits.some((hit, i) => hit?.[table.columns[i].cells[row]]);
			const count = rows.push(row);
			if (!folded.has(row)) add(row, matches);
			if (!matches && rows.length === count) rows.pop();
		}
	};
	add(table.levels.length, !place.q);
	return rows;
}

/**
 * The view that says most about a row.
 * @param {EventSet} eventSet
 * @param {RowMeaning} meaning
 * @returns {Place | undefined}
 */
function placeOfRow({ types }, { fn, line, touch, isMember }) {
	if (touch && (isMember || fn < 0)) {
		const [member] = isMember ? types?.all[touch.type].accesses[touch.access].at ?? [] : [];
		return { view: "types", type: String(touch.type), member: member?.toString() };
	}
	if (line && line.listing >= 0) return { view: "code", code: String(line.listing), at: String(line.offset) };
	return isCode(fn) ? { view: isComparison ? "flame" : "calls" } : undefined;
}

/** @param {RowMeaning} meaning @returns {Subject | undefined} */
const subjectOfRow = ({ fn, binary }) => (isCode(fn) ? { fn } : binary ? { binary } : undefined);

/** @param {Models} models @returns {View} */
function tableView(models) {
	const { eventSet } = models, table = models.table();
	const name = table.columns.find(one => one.namesFunctions) ?? table.columns.findLast(one => one.texts);
	/** @type {Set<number>} */
	const folded = new Set();
	/** @param {number} column */
	const sortBy = (column, isReverse = place.sort === String(column) && !place.reverse) => {
		remember({ sort: String(column), reverse: isReverse ? "1" : "" });
		update(-1);
	};
	const columns = table.columns.map((column, i, all) => ({
		...tableColumn(eventSet, column, i + 1 === all.length),
		banner: column.banner, isName: column === name, sort: () => sortBy(i),
	}));
	const grid = new Grid("table", columns, {
		select(row) {
			const texts = table.columns.map(column => column.texts?.[column.cells[row]]).filter(Boolean);
			remember({ fn: referenceTo(table.meaningOf(row).fn), row: String(row) });
			showStatus(`${formatCount(grid.position + 1)} of ${formatCount(grid.rows.length)} · ${texts.join(" · ")}`);
		},
		open(row) {
			const target = placeOfRow(eventSet, table.meaningOf(row));
			if (target) go(target);
			else showStatus("This row is no single function; -s sym makes rows that are.");
		},
		classes: row => (folded.has(row) ? "heading" : ""),
	});
	const update = (/** @type {number} */ row) => {
		table.columns.forEach(({ texts }, i) => {
			const order = !texts === !place.reverse ? "descending" : "ascending";
			grid.head.children[i].ariaSort = place.sort === String(i) ? order : null;
		});
		showStatus(place.q ? "No row matches." : "No samples are left.");
		grid.setRows(arrangeRows(table, folded));
		grid.selectRow(row);
	};
	const fold = () => table.levels[grid.row + 1] > table.levels[grid.row] && folded.add(grid.row) && update(grid.row);
	grid.element.addEventListener("keydown", event => dispatchKey(event, {
		s: () => sortBy((Number(place.sort ?? -1) + 1) % columns.length),
		r: () => sortBy(Number(place.sort ?? 0), !place.reverse),
		...((eventSet.query?.levelCount ?? 1) > 1 && { ArrowLeft: fold, ArrowRight: () => folded.delete(grid.row) && update(grid.row) }),
	}));
	const rowOf = (/** @type {number} */ fn) => (fn < 0 ? -1 : indexes(table.levels.length).findIndex(row => table.meaningOf(row).fn === fn));
	const start = () => {
		update(place.row ? Number(place.row) : rowOf(findFunction(place.fn)));
		grid.element.focus();
	};
	const subject = () => (grid.row < 0 ? undefined : subjectOfRow(table.meaningOf(grid.row)));
	return { element: grid.element, start, search: () => update(-1), subject };
}
