// Adds up stacks into one tree of functions, from which the flame graph and the calls are drawn.

/**
 * @typedef {object} Costs Both arrays are by frame of a tree.
 * @property {number[]} periods With callees.
 * @property {number[]} selves As in the table, a function's own cost includes the code inlined into it.
 *
 * @typedef {{end: number, own: number, group: Group, samples: number, period: number}} Leaf
 *
 * @typedef {object} FlameParts
 * @property {FrameTree} tree
 * @property {{name: string, periods: number[]}[]} parts The core types of a merged event, or the time on and off the CPU.
 * @property {boolean} [isWall]
 * @property {Costs} [before] In a comparison, where the flame's own costs are those after.
 * @property {Costs} [changes] From before to after; 0 within the noise.
 * @property {Record<keyof Costs, (frame: number) => Interval>} [intervals] Only if a side has several runs.
 * @typedef {Costs & FlameParts} Flame
 */

/** A frame is an index of these arrays. The root is 0, and a parent comes before its children. */
class FrameTree {
	parents = [-1];
	functions = [ROOT_FUNCTION];
	depths = [0];
	/** @type {(Map<number, number> | undefined)[]} By function. */
	children = [undefined];

	/** @param {number} parent @param {number} fn */
	addChild(parent, fn) {
		return findOrAdd((this.children[parent] ??= new Map()), fn, () => {
			this.functions.push(fn);
			this.depths.push(this.depths[parent] + 1);
			this.children.push(undefined);
			return this.parents.push(parent) - 1;
		});
	}

	/** @param {number} frame */
	childrenOf(frame) {
		return [...(this.children[frame]?.values() ?? [])];
	}

	/**
	 * Adds the stacks that count in a series, and returns where each of them lies.
	 * @param {SampleSelection} selection
	 * @param {number} series
	 * @param {boolean} hasThreads
	 */
	grow(selection, series, hasThreads) {
		/** @type {Leaf[]} */
		const leaves = [];
		/** The frames of the last stack by depth, which the next stack mostly begins with. */
		const trail = [0];
		/** @param {number} parent @param {number} fn */
		const step = (parent, fn) => {
			const depth = this.depths[parent] + 1, last = trail[depth] ?? 0;
			if (this.parents[last] === parent && this.functions[last] === fn) return last;
			return (trail[depth] = this.addChild(parent, fn));
		};
		selection.forEach(samples => {
			const { stack, frame, group, sums } = samples, position = ownPosition(samples);
			if (!group.series.includes(series)) return;
			let end = hasThreads ? step(0, functionOfThread(group.thread)) : 0;
			for (const { fn } of stack) end = step(end, fn);
			if (position < 0) end = step(end, frame.fn);

			const own = position < 0 ? end : trail[this.depths[end] - (stack.length - 1 - position)];
			leaves.push({ end, own, group, samples: sums[SUM_SAMPLES], period: sums[SUM_PERIOD] });
		});
		return leaves;
	}

	/** @param {Leaf[]} leaves @param {(leaf: Leaf) => number} weigh @returns {Costs} */
	addUp(leaves, weigh = leaf => leaf.period) {
		const periods = zeroes(this.parents.length), selves = zeroes(this.parents.length);
		for (const leaf of leaves) {
			periods[leaf.end] += weigh(leaf);
			selves[leaf.own] += weigh(leaf);
		}
		for (let frame = periods.length - 1; frame > 0; frame--) periods[this.parents[frame]] += periods[frame];
		return { periods, selves };
	}

	/**
	 * Adds up costs by a key. A frame below one with the same key is passed over, so that a sample
	 * counts once in a recursion.
	 * @param {number[]} periods
	 * @param {(frame: number) => number} keyOf An index of a function, or -1 to leave the frame out.
	 * @returns {number[]} By key.
	 */
	sumOutermost(periods, keyOf) {
		const sums = zeroes(functions.length), isAbove = new Uint8Array(functions.length);
		// Stacks can be deeper than a browser lets a script recurse. An entry ~key ends a frame with that key.
		const pending = [0];
		for (let frame; (frame = pending.pop()) !== undefined; ) {
			if (frame < 0) {
				isAbove[~frame] = 0;
				continue;
			}
			const key = keyOf(frame);
			if (key >= 0 && !isAbove[key]) {
				sums[key] += periods[frame];
				isAbove[key] = 1;
				pending.push(~key);
			}
			this.children[frame]?.forEach(child => pending.push(child));
		}
		return sums;
	}

	/** @param {Costs} costs @returns {Costs} By function. */
	byFunction(costs) {
		const selves = zeroes(functions.length);
		costs.selves.forEach((period, frame) => (selves[this.functions[frame]] += period));
		return { periods: this.sumOutermost(costs.periods, frame => this.functions[frame]), selves };
	}

	/**
	 * The cost of each call to or from one function, by the function at its other end.
	 * @param {number[]} periods
	 * @param {number} fn
	 * @param {"callers" | "callees"} side
	 */
	callsOf(periods, fn, side) {
		return this.sumOutermost(periods, frame => {
			if (!frame) return -1;
			const caller = this.functions[this.parents[frame]], callee = this.functions[frame];
			if (side === "callers") return callee === fn ? caller : -1;
			return caller === fn ? callee : -1;
		});
	}
}

/** @param {EventSet} eventSet @param {SampleSelection} selection @returns {Flame} */
function sumFlame({ series, lead, isWall }, selection) {
	const tree = new FrameTree(), leaves = tree.grow(selection, lead, true), parts = [];
	for (let part = lead + 1; series[part]?.isPart; part++) {
		const { periods } = tree.addUp(leaves.filter(leaf => leaf.group.series.includes(part)));
		parts.push({ name: series[part].name, periods });
	}
	return { tree, parts, isWall, ...tree.addUp(leaves) };
}

/**
 * The own cost of each function, which takes no tree.
 * @param {EventSet} eventSet
 * @param {SampleSelection} selection
 */
function sumSelves({ lead }, selection) {
	const selves = zeroes(functions.length);
	selection.forEach(({ frame, group, sums }) => group.series.includes(lead) && (selves[frame.fn] += sums[SUM_PERIOD]));
	return selves;
}
