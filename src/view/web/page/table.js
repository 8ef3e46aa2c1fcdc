// The report's table, which can be sorted, searched and, in a hierarchy, folded.

/** @param {Section} section @param {number} change @param {boolean} isNoise */
function changeCell(section, change, isNoise) {
	const text = formatChange(section, change);
	if (!change) return text;
	return isNoise ? make("span", "faint", "noise " + text) : make("span", change > 0 ? "worse" : "better", text);
}

/**
 * @param {Section} section
 * @param {TableColumn} column
 * @param {boolean} isLast
 * @returns {Column}
 */
function tableColumn(section, column, isLast) {
	const { heading, cells, texts = [] } = column;
	const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
	const number = (/** @type {(value: number) => string | Node} */ format, width = 10) =>
		textColumn(heading, width, row => format(cells[row]), "number");
	switch (column.style) {
	case "share": return shareColumn(heading, column.whole, row => cells[row]);
	case "count": return number(formatCount, formatCount(cells.reduce((a, b) => Math.max(a, b), 0)).length);
	case "average": return number(value => value.toFixed(1));
	case "cost": return number(value => formatCost(section, value));
	case "change": return textColumn(heading, 17, row => changeCell(section, cells[row], !!column.isNoise?.[row]), "number");
	case "text": return textColumn(heading, Math.min(longest + 1, isLast ? 30 : 60), row => texts[cells[row]]);
	}
}

/**
 * The rows below each row; the last list has the top ones.
 * @param {Table} table
 * @returns {(number[] | undefined)[]}
 */
function nestRows(table) {
	const count = table.functions.length;
	/** @type {number[][]} */
	const below = new Array(count + 1);
	const trail = [count];
	for (let row = 0; row < count; row++) {
		const level = table.levels[row] ?? 0;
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
	indexes(texts.length).sort((a, b) => (texts[a] < texts[b] ? -1 : 1)).forEach((text, rank) => (ranks[text] = rank));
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
		if (keys) below[parent]?.sort((a, b) => sign * (keys[a] - keys[b]));
		for (const row of below[parent] ?? []) {
			const matches = isWanted || hits.some((hit, i) => hit?.[table.columns[i].cells[row]]);
			const count = rows.push(row);
			if (!folded.has(row)) add(row, matches);
			if (!matches && rows.length === count) rows.pop();
		}
	};
	add(table.functions.length, !place.q);
	return rows;
}

/** @param {Section} section @param {number} row */
function openTableRow(section, row) {
	const { columns, functions } = section.table;
	const label = columns.filter(one => one.key?.startsWith("type")).map(one => one.texts?.[one.cells[row]]);
	const type = section.types?.all.findIndex(one => label.some(text => text === one.name || text?.startsWith(one.name + " +"))) ?? -1;
	if (functions[row] >= 0) go({ view: section.calls ? "calls" : "flame" });
	else if (type >= 0) go({ view: "types", type: String(type) });
	else showStatus("This row is no single function; -s sym makes rows that are.");
}

/** @param {Section} section @returns {View} */
function tableView(section) {
	const { table } = section;
	/** @type {Set<number>} */
	const folded = new Set();
	const sortBy = (/** @type {number} */ column) => {
		remember({ sort: String(column), reverse: place.sort === String(column) && !place.reverse ? "1" : "" });
		update(-1);
	};
	const columns = table.columns.map((column, i, all) => ({
		...tableColumn(section, column, i + 1 === all.length), banner: column.series, sort: () => sortBy(i),
	}));
	const grid = new Grid("table", columns, {
		select(row) {
			const texts = table.columns.map(column => column.texts?.[column.cells[row]]).filter(Boolean);
			remember({ ...placeOfFunction(section, table.functions[row], table.listings[row]), row: String(row) });
			showStatus(`${formatCount(grid.position + 1)} of ${formatCount(grid.rows.length)} · ${texts.join(" · ")}`);
		},
		open: row => openTableRow(section, row),
		classes: row => (folded.has(row) ? "heading" : ""),
	});
	const update = (/** @type {number} */ row) => {
		table.columns.forEach(({ texts }, i) => {
			const order = !texts === !place.reverse ? "descending" : "ascending";
			grid.head.children[i].ariaSort = place.sort === String(i) ? order : null;
		});
		showStatus("No row matches.");
		grid.setRows(arrangeRows(table, folded));
		grid.selectRow(row);
	};
	const fold = () => table.levels[grid.row + 1] > table.levels[grid.row] && folded.add(grid.row) && update(grid.row);
	grid.element.addEventListener("keydown", event => dispatchKey(event, {
		s: () => sortBy((Number(place.sort ?? -1) + 1) % columns.length),
		r: () => sortBy(Number(place.sort ?? 0)),
		...(table.levels.length && { ArrowLeft: fold, ArrowRight: () => folded.delete(grid.row) && update(grid.row) }),
	}));
	const start = () => {
		const chosen = findFunction(section, place.fn);
		update(place.row ? Number(place.row) : chosen < 0 ? -1 : table.functions.indexOf(chosen));
		grid.element.focus();
	};
	return { element: grid.element, start, search: () => update(-1) };
}
