// The data that perch writes into the page. Costs are periods, and an index of -1 stands for none.

/**
 * @typedef {{recordings: {name: string, header: string}[], sections: Section[], notices: string[]}} Data
 *
 * @typedef {object} Section One event, group or merged set. A comparison has no calls, code or types.
 * @property {string} title
 * @property {{name: string, isPart: boolean}[]} series
 * @property {number} lead The series that frames, calls and orders go by.
 * @property {boolean} isTime Periods are nanoseconds.
 * @property {number} whole What shares are of.
 * @property {number} samples
 * @property {{view: string, text: string}[]} limits
 * @property {Table} table
 * @property {Func[]} functions
 * @property {Flame} flame
 * @property {{callers: number[], callees: number[], periods: number[]}} [calls]
 * @property {{listings: Listing[], counters: string[]}} [code]
 * @property {{all: DataType[], lineSize: number}} [types]
 *
 * @typedef {{columns: TableColumn[], functions: number[], listings: number[], levels: number[]}} Table
 * @typedef {object} TableColumn
 * @property {string} heading
 * @property {string} [series]
 * @property {"share" | "count" | "average" | "cost" | "change" | "text"} style
 * @property {number[]} cells Numbers, or indexes of `texts`.
 * @property {boolean[]} [isNoise] Of a change: whether sampling alone explains it.
 * @property {string[]} [texts]
 * @property {string} [key]
 * @property {number} whole
 *
 * @typedef {{name: string, kind: string, object?: string, total: number, self: number, listing?: number}} Func
 *
 * @typedef {object} Flame Each array is by frame, and a parent comes before its children.
 * @property {number[]} parents
 * @property {number[]} functions
 * @property {number[]} periods In a comparison, those after.
 * @property {number[]} selves
 * @property {{name: string, periods: number[]}[]} parts The core types of a merged event.
 * @property {{periods: number[], selves: number[]}} [before]
 * @property {{periods: number[], selves: number[]}} [changes] From before to after; 0 within the noise of sampling.
 *
 * @typedef {{name: string, object: string, costs: number[], lines: Line[], instructions: Instruction[], ipc?: number, error?: string}} Listing
 * @typedef {{number: number, text: string, costs?: number[]}} Line Number 0 names a file.
 * @typedef {{at: number, text: string, costs?: number[], line?: number, jump?: number, callee?: number, block?: Block, access?: {text: string, type: string, offset: number}}} Instruction
 * @typedef {{runs: number, cycles: number, ipc: number, taken: number, predicted: number, counters: {count: number, isSaturated: boolean}[]}} Block
 *
 * @typedef {{name: string, object: string, costs: number[], members: Member[]}} DataType
 * @typedef {{kind: "member" | "outer" | "hole", depth: number, offset: number, size: number, type: string, name: string, costs?: number[], read: number, written: number, touchers: Toucher[]}} Member
 * @typedef {{name: string, listing?: number, at: number, line: string, period: number, reads: boolean, writes: boolean}} Toucher
 *
 * @typedef {{element: HTMLElement, start?: () => void, search?: () => void}} View
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/**
 * -1 if there is none.
 * @param {Section} section
 * @param {string | undefined} name
 */
const findFunction = (section, name) =>
	section.functions.findIndex(one => one.name === name && one.kind !== "thread");

/** @param {number} count */
const indexes = count => Array.from({ length: count }, (_, index) => index);

/**
 * The first index with the largest weight.
 * @template T
 * @param {T[]} items
 * @param {(item: T, index: number) => number} weigh
 */
function heaviest(items, weigh) {
	const weights = items.map(weigh);
	return weights.reduce((best, weight, index) => (weight > weights[best] ? index : best), 0);
}
