// Compares the runs of two builds frame by frame and function by function.

/** What the runs of one side spent, by frame or by function. */
class Expenses {
	runs = 0;
	/** The mean period of all the samples, each weighted by its period. */
	usualGrain = 0;

	/** @param {number} count */
	constructor(count) {
		const none = () => ({ periods: zeroes(count), selves: zeroes(count) });
		this.sums = none();
		this.squares = none();
		this.runSquares = none();
	}

	/** @param {Costs} costs @param {Costs} squares Of the samples' periods. */
	addRun(costs, squares) {
		this.runs++;
		for (const part of /** @type {const} */ (["periods", "selves"]))
			costs[part].forEach((cost, i) => {
				this.sums[part][i] += cost;
				this.squares[part][i] += squares[part][i];
				this.runSquares[part][i] += cost * cost;
			});
	}

	/** @returns {Costs} */
	means() {
		return { periods: this.sums.periods.map(sum => sum / this.runs), selves: this.sums.selves.map(sum => sum / this.runs) };
	}

	/** @param {keyof Costs} part @param {number} i @returns {Estimate} */
	estimate(part, i) {
		const { runs } = this, sum = this.sums[part][i], mean = sum / runs;
		const scatter = Math.max(this.runSquares[part][i] - runs * mean * mean, 0);
		return { runs, mean, variance: runs > 1 ? scatter / (runs - 1) : 0, grain: (sum ? this.squares[part][i] / sum : this.usualGrain) / runs };
	}
}

/** @param {FrameTree} tree @param {Leaf[][]} runs @param {boolean} isByFunction */
function expensesOf(tree, runs, isByFunction) {
	const expenses = new Expenses(isByFunction ? functions.length : tree.parents.length);
	let allPeriods = 0, allSquares = 0;
	for (const leaves of runs) {
		const costs = tree.addUp(leaves);
		const squares = tree.addUp(leaves, ({ period, samples, group }) => period * (group.periodSize || period / (samples || 1)));
		allPeriods += costs.periods[0];
		allSquares += squares.periods[0];
		if (isByFunction) expenses.addRun(tree.byFunction(costs), tree.byFunction(squares));
		else expenses.addRun(costs, squares);
	}
	expenses.usualGrain = allSquares / (allPeriods || 1);
	return expenses;
}

/**
 * Gives the interval of any cost's growth. The risk is shared out as in analysis/diff/comparison.c.
 * @param {Expenses[]} sides
 * @param {keyof Costs} part
 * @param {number} root The index of the sum of all costs.
 * @param {number} tableCount
 * @returns {(i: number) => Interval}
 */
function intervalsOf([before, after], part, root, tableCount) {
	const third = (1 - CONFIDENCE_PERCENT / 100) / tableCount / 3;
	const costs = before.sums[part].map((sum, i) => (i === root ? 0 : sum / before.runs + after.sums[part][i] / after.runs));
	const tested = costs.filter(Boolean).length, allCosts = costs.reduce((a, b) => a + b, 0);
	return i => intervalBetween(before.estimate(part, i), after.estimate(part, i), costs[i] ? third * (1 / tested + costs[i] / allCosts) : third);
}

class Comparison {
	/** @param {EventSet} eventSet @param {SampleSelection[]} selections One for each run. */
	constructor(eventSet, selections) {
		const bySide = /** @template T @param {T[]} runs */ runs => [runs.slice(0, eventSet.runsBefore), runs.slice(eventSet.runsBefore)];
		this.eventSet = eventSet;
		this.tree = new FrameTree();
		this.leaves = bySide(selections.map(selection => this.tree.grow(selection, eventSet.lead, false)));
		this.selections = bySide(selections);
		this.hasIntervals = selections.length > 2;
	}

	/** @returns {Flame} */
	flame() {
		const { tree, eventSet: { tableCount = 1 } } = this;
		const sides = this.leaves.map(runs => expensesOf(tree, runs, false)), [before, after] = sides.map(side => side.means());
		const intervals = { periods: intervalsOf(sides, "periods", 0, tableCount), selves: intervalsOf(sides, "selves", 0, tableCount) };
		// Sampling alone explains most changes, and is quick to work out.
		/** @param {keyof Costs} part */
		const beyondNoise = part => after[part].map((now, i) => {
			const change = now - before[part][i];
			return Math.abs(change) > 2 * samplingError(sides[0].estimate(part, i), sides[1].estimate(part, i)) && !includesZero(intervals[part](i)) ? change : 0;
		});
		const changes = { periods: beyondNoise("periods"), selves: beyondNoise("selves") };
		return { tree, parts: [], ...after, before, changes, intervals: this.hasIntervals ? intervals : undefined };
	}

	/** @returns {Table} */
	table() {
		const { tree, eventSet: { lead, percentLimit, tableCount = 1 } } = this;
		const sides = this.leaves.map(runs => expensesOf(tree, runs, true)), means = sides.map(side => side.means());
		const wholes = this.selections.map(runs => runs.reduce((sum, run) => sum + run.wholes()[lead], 0));
		const isShown = (/** @type {number} */ fn) => sides.some(({ sums: { periods } }, side) =>
			periods[fn] && reachesLimit(periods[fn], wholes[side], percentLimit));
		const ownChange = (/** @type {number} */ fn) => Math.abs(means[1].selves[fn] - means[0].selves[fn]);
		const texts = functions.map(one => one.name), shortTexts = functions.map(shortNameOf);
		const rows = indexes(functions.length).filter(fn => isCode(fn) && isShown(fn))
			.sort((a, b) => ownChange(b) - ownChange(a) || compareTexts(texts[a], texts[b]));
		/** @param {keyof Costs} part @param {string} banner */
		const columnsOf = (part, banner) => changeColumns(means.map(side => rows.map(fn => side[part][fn])),
			rows.map(intervalsOf(sides, part, ROOT_FUNCTION, tableCount)), banner, this.hasIntervals);
		return {
			columns: [
				...columnsOf("selves", "self"),
				...columnsOf("periods", "total"),
				{ heading: "Function", style: "text", texts, shortTexts, cells: rows, namesFunctions: true },
			],
			levels: zeroes(rows.length),
			meaningOf: row => ({ fn: rows[row] }),
		};
	}
}

/** @param {number[][]} costs @param {Interval[]} intervals @param {string} banner @param {boolean} hasIntervals @returns {TableColumn[]} */
function changeColumns([before, after], intervals, banner, hasIntervals) {
	const changes = after.map((now, row) => now - before[row]), isNoise = intervals.map(includesZero);
	/** @type {TableColumn} */
	const interval = { heading: `${CONFIDENCE_PERCENT}% CI`, banner, style: "interval", cells: intervals.map(({ low }) => low), intervals };
	return [
		{ heading: "Before", banner, style: "cost", cells: before },
		{ heading: "After", banner, style: "cost", cells: after },
		{ heading: "Change", banner, style: "change", cells: changes, isNoise },
		...(hasIntervals ? [interval] : []),
		{ heading: "Percent", banner, style: "growth", cells: changes.map((change, row) => change && change / before[row]), isNoise },
	];
}
