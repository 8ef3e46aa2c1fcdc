// The data that perch writes into the page. Costs are periods, and an index of -1 stands for none.

/**
 * @typedef {object} Data
 * @property {{name: string, header: string}[]} recordings Several make a comparison.
 * @property {string[]} [sideNames] Of a comparison: what was before, and what came after.
 * @property {EventSet[]} eventSets
 * @property {Func[]} functions Those of all event sets, so an index means the same in every tab.
 * @property {string} options The filters and transforms of the command line.
 * @property {boolean} countsBranches Each branch stands for a sample at its target.
 * @property {string[]} notices
 * @property {PackedWaits} [waits]
 *
 * @typedef {object} Func
 * @property {string} name
 * @property {string} [shortName] Only a long name has one.
 * @property {string} [bareName] Without the parameters and suffixes, if the name has any.
 * @property {string} kind
 * @property {string} [object]
 *
 * @typedef {object} EventSet One event, group or merged set. A comparison lacks the optional parts.
 * @property {string} title
 * @property {{name: string, isPart: boolean, base: number}[]} series The shares of each are of the whole of its base.
 * @property {number} lead The series that frames, calls and orders go by.
 * @property {boolean} isTime Periods are nanoseconds.
 * @property {boolean} isWall Its parts are the time on and off the CPU.
 * @property {number} percentLimit
 * @property {{topic: string, text: string}[]} limits
 * @property {PackedSamples[]} sides One for each recording that has the event.
 * @property {number} [runsBefore] How many of those are of the baseline, in a comparison.
 * @property {number} [tableCount] How many comparisons share the risk of taking noise for a change.
 * @property {number} [samples]
 * @property {PackedTable} [table] As perch added it up, which holds until the page transforms stacks.
 * @property {Query} [query]
 * @property {{listings: PackedListing[], counters: string[]}} [code]
 * @property {{all: DataType[], advice: Advice[], lineSize: number, lacksDebugInfo?: boolean}} [types]
 * @property {PackedTimeline} [timeline]
 * @property {string} [noTimeline] Why there is none.
 * @property {string} [noCpus] Why it has no lanes of CPUs.
 *
 * @typedef {string} Packed A list of numbers, for unpack().
 *
 * @typedef {object} PackedSamples samples.js reads these.
 * @property {number} keyCount
 * @property {number} sumCount
 * @property {boolean} isRelative
 * @property {boolean} needsParent
 * @property {boolean} hidesUnresolved
 * @property {{events: number[], whole: number}[]} series
 * @property {string[]} threads
 * @property {Packed} groups
 * @property {Packed} frames
 * @property {Packed} stacks
 *
 * @typedef {object} PackedTimeline time_data.js reads these.
 * @property {string} origin The time on the recording's clock that is shown as +0.
 * @property {string} start Of the first bucket.
 * @property {number} bucketLength
 * @property {number} bucketCount
 * @property {PackedLanes} threads
 * @property {PackedLanes} [cpus]
 * @property {Packed} weights Of the stacks, for weights.js.
 * @property {Packed} wholes Of the events.
 * @typedef {{groups: Packed, names: string[], hasWaits: boolean, isEstimated: boolean, knowsRunning: boolean}} PackedLanes
 * @typedef {{start: string, count: number, longest: Packed, texts: string[]}} PackedWaits Each stack is a packed text.
 *
 * @typedef {{columns: PackedColumn[], frames: Packed, levels: Packed}} PackedTable
 * @typedef {object} PackedColumn A column of text has a key, and any other has a sum of a series.
 * @property {string} heading
 * @property {string} [banner]
 * @property {"share" | "count" | "average" | "text"} style
 * @property {Packed} cells Sums, or indexes of the key's texts. An average has a sum and a count.
 * @property {number} key
 * @property {number} sum
 * @property {number} series
 * @property {number} whole
 *
 * @typedef {object} Query
 * @property {Key[]} keys
 * @property {{key?: number, sum?: number, isAverage: boolean}[]} order
 * @property {number} levelCount
 * @property {number} latencySum 0 if there is none. The sum after it includes callees.
 * @property {boolean} hasChildren
 * @property {boolean} startsAtCallers
 *
 * @typedef {object} Key
 * @property {string} name
 * @property {"code" | "parent" | "context"} source
 * @property {number} level
 * @property {boolean} isTotal A row shows the value times its number of samples.
 * @property {Packed} values For each value, the index of its text and its rank.
 * @property {string[]} texts
 * @property {Record<number, string | undefined>} shortTexts For the long names among the texts, by index.
 *
 * @typedef {object} PackedListing code_sums.js reads these.
 * @property {number} function
 * @property {string} object
 * @property {Line[]} lines
 * @property {number[]} callLines The indexes of the lines that call inlined code.
 * @property {Packed} instructions They refer to the next three lists.
 * @property {string[]} texts
 * @property {Access[]} accesses
 * @property {Block[]} blocks
 * @property {number} [ipc]
 * @property {string} [error] Why there are no instructions.
 *
 * @typedef {{number: number, text: string, problem?: string}} Line Number 0 names a file.
 * @typedef {{text: string, type?: number, path: number[]}} Access The path has a member's step for each depth.
 * @typedef {{runs: number, cycles: number, ipc: number, taken: number, predicted: number, counters: {count: number, isSaturated: boolean}[]}} Block
 *
 * @typedef {object} DataType
 * @property {string} name
 * @property {string} [shortName]
 * @property {string} object
 * @property {Member[]} members The first is the type itself.
 * @property {number[]} [advice] On the type, and on structs within it.
 * @property {{within: number[], at: number[]}[]} accesses The members that each counts in, and ends at.
 * @property {Packed} touches code_sums.js reads these. A frame refers to those of all types in turn.
 * @property {string[]} lines Of the touches.
 * @typedef {{kind: "member" | "outer" | "hole", depth: number, step: number, offset: number, size: number, type: string, name: string, threads?: string, sharing?: string}} Member
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const isComparison = data.recordings.length > 1;

const PACKED_DIGITS = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"]
	.forEach((digit, value) => (PACKED_DIGITS[digit.charCodeAt(0)] = value));

/**
 * Reads what web_pack() wrote: digits of five bits, the lowest first, with 32 added to the last.
 * @param {Packed} packed
 */
function unpack(packed) {
	const numbers = new Float64Array(packed.length);
	let count = 0;
	for (let i = 0, weight = 1; i < packed.length; i++) {
		const digit = PACKED_DIGITS[packed.charCodeAt(i)];
		numbers[count] += (digit & 31) * weight;
		weight = digit < 32 ? weight * 32 : 1;
		if (digit >= 32) count++;
	}
	return numbers.subarray(0, count);
}

/**
 * @template T
 * @param {Packed} packed
 * @param {number} size The count of numbers in each record.
 * @param {(numbers: Float64Array, start: number, index: number) => T} read
 */
function unpackRecords(packed, size, read) {
	const numbers = unpack(packed);
	return indexes(numbers.length / size).map(index => read(numbers, index * size, index));
}

/**
 * The name that the page shows. Searches, addresses and the status line have the whole one.
 * @param {Func | DataType} named
 */
const shortNameOf = ({ name, shortName }) => shortName ?? name;
