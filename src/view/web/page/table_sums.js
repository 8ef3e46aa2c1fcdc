// The report's table. Under transforms, or within a scope, the page adds it up again, as analysis/table/ would.

/**
 * @typedef {object} Table Its arrays are by row, and the rows of a hierarchy come depth first.
 * @property {TableColumn[]} columns
 * @property {ArrayLike<number>} levels
 * @property {(row: number) => RowMeaning} meaningOf
 *
 * @typedef {object} TableColumn
 * @property {string} heading
 * @property {string} [banner]
 * @property {"share" | "count" | "average" | "cost" | "change" | "interval" | "growth" | "text"} style
 * @property {number[] | Float64Array} cells Numbers, or indexes of `texts`.
 * @property {number} [whole] Of a share.
 * @property {string[]} [texts]
 * @property {Record<number, string | undefined>} [shortTexts] What is shown of the long names among the texts.
 * @property {boolean} [namesFunctions]
 * @property {Interval[]} [intervals] Of an interval, whose cells are the low ends.
 * @property {boolean[]} [isNoise] Of a change or a growth: whether chance explains it.
 *
 * @typedef {object} RowMeaning What all the samples of a row have in common, as far as its keys tell.
 * @property {number} fn
 * @property {string} [binary]
 * @property {Frame} [line] A frame on the row's line or instruction.
 * @property {TypeTouch} [touch] An access to the row's type.
 * @property {boolean} [isMember] The row is only a part of that type.
 *
 * @typedef {object} Row
 * @property {number} level
 * @property {Frame} frame
 * @property {number[]} values By key.
 * @property {number[]} sums Those of each series in turn.
 * @property {number} depth Of its deepest call graph.
 * @property {Samples} [lastAdded]
 * @property {Map<number, Row>} [below]
 */

const FUNCTION_KEYS = ["symbol", "symbol_to"], LINE_KEYS = ["srcline", "symoff"], MEMBER_KEYS = ["typeoff", "typecln"];

/** @param {EventSet} eventSet @param {Frame} frame @param {number} level @returns {RowMeaning} */
function meaningOfRow({ query, types }, frame, level) {
	const has = (/** @type {string[]} */ ...names) => !!query?.keys.some(key => key.level <= level && names.includes(key.name));
	return {
		fn: has(...FUNCTION_KEYS, ...LINE_KEYS) ? frame.fn : -1,
		binary: has("dso") ? functions[frame.fn].object : undefined,
		line: has(...LINE_KEYS) ? frame : undefined,
		touch: types && has("type", ...MEMBER_KEYS) ? touchesOf(types.all)[frame.touch] : undefined,
		isMember: has(...MEMBER_KEYS),
	};
}

/** @param {EventSet} eventSet @param {PackedTable} table @param {Query} query @param {Frame[]} frames @returns {Table} */
function unpackTable(eventSet, table, { keys }, frames) {
	const levels = unpack(table.levels), frameIds = unpack(table.frames);
	const columns = table.columns.map(column => ({
		...column,
		cells: column.style === "average"
			? unpackRecords(column.cells, 2, (numbers, at) => numbers[at] / (numbers[at + 1] || 1))
			: unpack(column.cells),
		texts: keys[column.key]?.texts,
		shortTexts: keys[column.key]?.shortTexts,
		namesFunctions: FUNCTION_KEYS.includes(keys[column.key]?.name),
	}));
	return { columns, levels, meaningOf: row => meaningOfRow(eventSet, frames[frameIds[row]], levels[row]) };
}

/**
 * Gives the same number to lists that have the same values for some of the keys.
 * @param {Key[]} keys
 * @param {(key: Key) => boolean} isWanted
 * @returns {(values: ArrayLike<number>) => number}
 */
function valueNumberer(keys, isWanted) {
	const wanted = indexes(keys.length).filter(i => isWanted(keys[i]));
	/** @type {Map<string, number>} */
	const known = new Map();
	return values => findOrAdd(known, wanted.map(i => values[i]).join(), () => known.size);
}

class TableAdder {
	/** @param {EventSet} eventSet @param {Query} query @param {SampleSelection} selection */
	constructor(eventSet, query, selection) {
		const { frames, packed } = selection.set;
		this.eventSet = eventSet;
		this.query = query;
		this.selection = selection;
		this.sumCount = packed.sumCount;
		this.frameCount = frames.length;
		this.textsAndRanks = query.keys.map(key => unpack(key.values));
		this.levels = indexes(query.levelCount).map(level => {
			const numberCode = valueNumberer(query.keys, key => key.level === level && key.source === "code");
			return {
				codeOf: frames.map(frame => numberCode(frame.values)),
				numberContext: valueNumberer(query.keys, key => key.level === level && key.source !== "code"),
			};
		});
		/** Its sums are those of all the samples that have a row. */
		this.root = this.makeRow(-1, frames[0], []);
		selection.forEach(samples => this.addSamples(samples));
	}

	/** @param {number} level @param {Frame} frame @param {number[]} context @returns {Row} */
	makeRow(level, frame, context) {
		const values = this.query.keys.map((key, i) => (key.source === "code" ? frame.values[i] : context[i]));
		const sums = zeroes(this.eventSet.series.length * this.sumCount);
		return { level, frame, values, sums, depth: 0, lastAdded: undefined, below: undefined };
	}

	/** @param {Samples} samples */
	addSamples(samples) {
		const { keys, hasChildren, startsAtCallers } = this.query;
		const stack = startsAtCallers ? samples.stack : [...samples.stack].reverse();
		const parent = stack.find(frame => frame.marks & MARK_PARENT);
		const context = keys.map((key, i) => (key.source === "parent" ? parent?.values[i] ?? 0 : samples.group.values[i]));
		const contextIds = this.levels.map(level => level.numberContext(context));
		/** @param {Frame} frame @param {boolean} isOwn @param {number} depth */
		const addFrame = (frame, isOwn, depth) => {
			if (frame.marks & MARK_NO_ROW) return;
			let row = this.root;
			this.charge(row, samples, true, depth);
			for (let level = 0; level < contextIds.length; level++) {
				const id = contextIds[level] * this.frameCount + this.levels[level].codeOf[frame.id];
				row = findOrAdd((row.below ??= new Map()), id, () => this.makeRow(level, frame, context));
				this.charge(row, samples, isOwn, depth);
			}
		};
		addFrame(samples.frame, true, stack.length);
		if (hasChildren) stack.forEach((frame, i) => addFrame(frame, false, stack.length - i));
	}

	/**
	 * A row counts samples once however often it is on their stack, so recursion never passes 100%.
	 * @param {Row} row @param {Samples} samples @param {boolean} isOwn @param {number} depth
	 */
	charge(row, samples, isOwn, depth) {
		if (row.lastAdded === samples) return;
		const { sums, group } = samples, { latencySum } = this.query;
		row.lastAdded = samples;
		row.depth = Math.max(row.depth, depth);
		for (const series of group.series) {
			const start = series * this.sumCount;
			row.sums[start + SUM_CHILDREN] += sums[SUM_PERIOD];
			if (latencySum) row.sums[start + latencySum + 1] += sums[latencySum];
			for (let i = 0; isOwn && i < sums.length; i++) row.sums[start + i] += sums[i];
		}
	}

	/** @param {Row} row @param {number} series @param {number} sum */
	value(row, series, sum, isAverage = false) {
		const start = series * this.sumCount;
		return row.sums[start + sum] / ((isAverage && row.sums[start + SUM_SAMPLES]) || 1);
	}

	/** @param {number} series */
	whole(series, sum = SUM_PERIOD) {
		const { base } = this.eventSet.series[series];
		return this.selection.set.packed.isRelative ? this.value(this.root, base, sum) : this.selection.wholes()[base];
	}

	/** @param {PackedColumn} column */
	wholeLatency({ series, whole }) {
		const { selection } = this, { packed } = selection.set, { latencySum } = this.query;
		if (packed.isRelative) return this.whole(series, latencySum);
		return selection.scope ? selection.totalOf(packed.series[this.eventSet.series[series].base].events, latencySum) : whole;
	}

	/** @param {Row} a @param {Row} b */
	compare(a, b) {
		const { keys, order, startsAtCallers } = this.query, { lead, series } = this.eventSet;
		for (const { key, sum = 0, isAverage } of order) {
			let difference = 0;
			if (key === undefined) {
				const byValue = (/** @type {number} */ i) => this.value(b, i, sum, isAverage) - this.value(a, i, sum, isAverage);
				difference = byValue(lead);
				for (let i = 0; !difference && i < series.length; i++) difference = byValue(i);
				// Of two functions that are always on the stack together, the one that a graph starts from.
				if (sum === SUM_CHILDREN) difference ||= startsAtCallers ? b.depth - a.depth : a.depth - b.depth;
			} else if (keys[key].level <= a.level) {
				difference = this.textsAndRanks[key][2 * a.values[key] + 1] - this.textsAndRanks[key][2 * b.values[key] + 1];
			}
			if (difference) return difference;
		}
		return 0;
	}

	/**
	 * The rows below a row that reach --percent-limit, in order and depth first.
	 * @param {Row} parent
	 * @returns {Row[]}
	 */
	shownBelow(parent) {
		const { lead, percentLimit } = this.eventSet;
		return [...(parent.below?.values() ?? [])]
			.filter(row => reachesLimit(this.value(row, lead, SUM_CHILDREN), this.whole(lead), percentLimit))
			.sort((a, b) => this.compare(a, b))
			.flatMap(row => (row.below ? [row, ...this.shownBelow(row)] : row));
	}

	/** @param {PackedColumn} column @param {Row[]} rows @returns {TableColumn} */
	keyColumn(column, rows) {
		const key = this.query.keys[column.key];
		const textIds = rows.map(row => (row.level === key.level ? this.textsAndRanks[column.key][2 * row.values[column.key]] : -1));
		const texts = textIds.map((id, i) => {
			if (id < 0) return "";
			return key.isTotal ? String(Number(key.texts[id]) * this.value(rows[i], 0, SUM_SAMPLES)) : key.texts[id];
		});
		const shortTexts = textIds.map(id => key.shortTexts[id]);
		return { ...column, texts, shortTexts, cells: indexes(rows.length), namesFunctions: FUNCTION_KEYS.includes(key.name) };
	}

	/** @param {PackedColumn} column @param {Row[]} rows @returns {TableColumn} */
	metricColumn(column, rows) {
		const { sum, series, style } = column, { latencySum } = this.query;
		const isLatency = latencySum > 0 && (sum === latencySum || sum === latencySum + 1);
		const cells = rows.map(row => this.value(row, series, sum, style === "average"));
		return { ...column, cells, whole: isLatency ? this.wholeLatency(column) : this.whole(series) };
	}

	/** @param {PackedColumn[]} columns @returns {Table} */
	table(columns) {
		const rows = this.shownBelow(this.root);
		return {
			columns: columns.map(one => (one.style === "text" ? this.keyColumn(one, rows) : this.metricColumn(one, rows))),
			levels: rows.map(row => row.level),
			meaningOf: row => meaningOfRow(this.eventSet, rows[row].frame, rows[row].level),
		};
	}
}
