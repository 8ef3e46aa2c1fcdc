// Adds up the costs of instructions, source lines and members. Each cost is an array by series.

/**
 * @typedef {{at: number, text: string, line?: number, jump?: number, callee?: number, block?: Block, access?: Access}} Instruction
 * @typedef {Omit<PackedListing, "instructions"> & {instructions: Instruction[]}} Listing
 *
 * @typedef {(number[] | undefined)[]} RowCosts A row without samples has no entry.
 * @typedef {{costs: number[], instructions: RowCosts, lines: RowCosts}} ListingCosts
 *
 * @typedef {{type: number, access: number, function: number, listing?: number, at: number, line: string, reads: boolean, writes: boolean}} TypeTouch
 * @typedef {{touch: TypeTouch, period: number, reads: boolean, writes: boolean}} Toucher
 * @typedef {{costs: number[], members: RowCosts, read: number[], written: number[], touchers: Toucher[][]}} TypeCosts
 */

const indexOrNone = (/** @type {number} */ number) => (number ? number - 1 : undefined);

/** @param {PackedListing} listing @returns {Listing} */
function unpackListing(listing) {
	const instructions = unpackRecords(listing.instructions, 7, (numbers, at) => ({
		at: numbers[at],
		text: listing.texts[numbers[at + 1]],
		line: indexOrNone(numbers[at + 2]),
		jump: indexOrNone(numbers[at + 3]),
		callee: indexOrNone(numbers[at + 4]),
		block: listing.blocks[numbers[at + 5] - 1],
		access: listing.accesses[numbers[at + 6] - 1],
	}));
	return { ...listing, instructions };
}

/** @param {DataType} type @param {number} index @returns {TypeTouch[]} */
function unpackTouches({ touches, lines }, index) {
	return unpackRecords(touches, 7, (numbers, at) => ({
		type: index,
		access: numbers[at],
		function: numbers[at + 1],
		listing: indexOrNone(numbers[at + 2]),
		at: numbers[at + 3],
		line: lines[numbers[at + 4]],
		reads: !!numbers[at + 5],
		writes: !!numbers[at + 6],
	}));
}

/** @type {Map<DataType[], TypeTouch[]>} */
const unpackedTouches = new Map();

/** The touches of an event set's types, as its frames number them. */
const touchesOf = (/** @type {DataType[]} */ types) => findOrAdd(unpackedTouches, types, () => types.flatMap(unpackTouches));

/**
 * The costs of the frames where samples count.
 * @param {EventSet} eventSet
 * @param {SampleSelection} selection
 */
function sumFrames({ series }, selection) {
	/** @type {Map<Frame, number[]>} */
	const costs = new Map();
	selection.forEach(samples => addPeriod(findOrAdd(costs, samples.frame, () => zeroes(series.length)), samples));
	return costs;
}

/**
 * Of an inlined function's frames in listed code, the one that the most cost passes through.
 * @param {EventSet} eventSet
 * @param {SampleSelection} selection
 * @param {number} fn
 * @returns {Frame | undefined}
 */
function hottestFrame({ lead }, selection, fn) {
	/** @type {Map<Frame, number>} */
	const periods = new Map();
	selection.forEach(({ stack, group, sums }) => {
		const frame = stack.findLast(one => one.fn === fn && one.listing >= 0);
		if (frame && group.series.includes(lead)) periods.set(frame, (periods.get(frame) ?? 0) + sums[SUM_PERIOD]);
	});
	return [...periods.keys()][heaviest([...periods.values()], period => period)];
}

/** @param {number[] | undefined} sum @param {number[]} more */
const addCosts = (sum, more) => more.map((period, series) => period + (sum?.[series] ?? 0));

/**
 * The row of the instruction that covers an offset, or -1.
 * @param {Listing} listing
 * @param {number} offset
 */
function instructionAt({ instructions }, offset) {
	let low = 0, high = instructions.length;
	while (low < high) {
		const middle = (low + high) >> 1;
		if (instructions[middle].at <= offset) low = middle + 1;
		else high = middle;
	}
	return low - 1;
}

/**
 * Inlined code counts in the listing that has its instructions, even if that function is hidden.
 * @param {EventSet} eventSet
 * @param {Listing[]} listings
 * @param {Map<Frame, number[]>} frameCosts
 * @returns {ListingCosts[]}
 */
function sumListings({ series }, listings, frameCosts) {
	/** @type {ListingCosts[]} */
	const all = listings.map(() => ({ costs: zeroes(series.length), instructions: [], lines: [] }));
	for (const [frame, costs] of frameCosts) {
		if (frame.listing < 0) continue;
		const listing = listings[frame.listing], sums = all[frame.listing];
		const row = instructionAt(listing, frame.offset), line = listing.callLines[frame.callLine] ?? listing.instructions[row]?.line;
		sums.costs = addCosts(sums.costs, costs);
		if (row >= 0) sums.instructions[row] = addCosts(sums.instructions[row], costs);
		if (line !== undefined) sums.lines[line] = addCosts(sums.lines[line], costs);
	}
	return all;
}

/**
 * Makes one toucher of those on the same line of a function. Its costliest instruction stands for it.
 * @param {Toucher[]} touchers
 */
function mergeByLine(touchers) {
	const costliestFirst = (/** @type {Toucher} */ a, /** @type {Toucher} */ b) => b.period - a.period || a.touch.at - b.touch.at;
	/** @type {Map<string, Toucher>} */
	const lines = new Map();
	for (const { touch, period, reads, writes } of [...touchers].sort(costliestFirst)) {
		const merged = findOrAdd(lines, `${touch.function} ${touch.line || touch.at}`, () => ({ touch, period: 0, reads, writes }));
		merged.period += period;
		merged.reads ||= reads;
		merged.writes ||= writes;
	}
	return [...lines.values()].sort(costliestFirst);
}

/** @param {EventSet} eventSet @param {Map<Frame, number[]>} frameCosts @returns {TypeCosts[]} */
function sumTypes({ types, series, lead }, frameCosts) {
	if (!types) return [];
	/** @type {TypeCosts[]} */
	const all = types.all.map(({ members }) => ({
		costs: zeroes(series.length), members: [],
		read: zeroes(members.length), written: zeroes(members.length), touchers: members.map(() => []),
	}));
	for (const [frame, costs] of frameCosts) {
		if (frame.touch < 0) continue;
		const touch = touchesOf(types.all)[frame.touch], { reads, writes } = touch, period = costs[lead];
		const sums = all[touch.type], { within, at } = types.all[touch.type].accesses[touch.access];
		sums.costs = addCosts(sums.costs, costs);
		for (const member of within) {
			sums.members[member] = addCosts(sums.members[member], costs);
			if (reads) sums.read[member] += period;
			if (writes) sums.written[member] += period;
		}
		for (const member of at) sums.touchers[member].push({ touch, period, reads, writes });
	}
	return all;
}
