// A list with columns that has elements only for the rows in sight. A row is known by a number.

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} [banner] A second heading, above the first.
 * @property {number} width In characters.
 * @property {(row: number) => string | Node} cell
 * @property {string} [classes]
 * @property {(row: number) => number} [bar] In percent.
 * @property {() => void} [sort]
 *
 * @typedef {{select?: (row: number) => void, open?: (row: number) => void, classes?: (row: number) => string}} GridHooks
 */

const ROW_HEIGHT = 22;

class Grid {
	/** @param {string} id @param {Column[]} columns @param {GridHooks} hooks */
	constructor(id, columns, hooks) {
		this.columns = columns;
		this.hooks = hooks;
		/** @type {number[]} */
		this.rows = [];
		/** @type {Map<number, HTMLElement>} */
		this.drawn = new Map();
		this.position = -1;
		this.head = make("div", "head", ...columns.map(Grid.makeHeading));
		this.head.setAttribute("role", "row");
		this.body = make("div", "rows");
		this.element = make("div", "grid", this.head, this.body);
		Object.assign(this.element, { id, tabIndex: 0, role: "grid", ariaLabel: id });

		const widths = columns.map(column => Math.max(column.width, column.heading.length + 1) + 2);
		const tracks = widths.map((width, i) => (i + 1 < widths.length ? `${width}ch` : "1fr"));
		this.element.style.setProperty("--columns", tracks.join(" "));
		this.element.style.setProperty("--width", widths.reduce((a, b) => a + b, 0) + "ch");
		this.element.onscroll = () => this.draw();
		this.element.onkeydown = event => dispatchKey(event, this.actions());
		new ResizeObserver(() => this.draw()).observe(this.element);
	}

	/** @param {Column} column */
	static makeHeading(column) {
		const cell = make("div", column.classes, make("small", "", column.banner ?? ""), column.heading);
		cell.setAttribute("role", "columnheader");
		cell.title = column.banner ?? "";
		cell.classList.toggle("sortable", !!column.sort);
		cell.onclick = column.sort ?? null;
		return cell;
	}

	actions() {
		const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
		const by = (/** @type {number} */ step) => () => this.select(this.position + step);
		return {
			ArrowDown: by(1), j: by(1), ArrowUp: by(-1), k: by(-1),
			PageDown: by(page), PageUp: by(-page), Home: by(-Infinity), End: by(Infinity),
			Enter: () => this.position >= 0 && this.hooks.open?.(this.row),
		};
	}

	get row() {
		return this.rows[this.position] ?? -1;
	}

	/** @param {number[]} rows */
	setRows(rows) {
		this.rows = rows;
		this.position = -1;
		this.body.style.height = rows.length * ROW_HEIGHT + "px";
		this.element.setAttribute("aria-rowcount", String(rows.length + 1));
		this.drawn.clear();
		this.body.replaceChildren();
		this.draw();
	}

	/** @param {number} position @param {boolean} centres */
	reveal(position, centres) {
		const top = position * ROW_HEIGHT;
		const room = this.element.clientHeight - this.head.offsetHeight - ROW_HEIGHT;
		const nearest = Math.min(top, Math.max(this.element.scrollTop, top - room));
		if (nearest !== this.element.scrollTop) this.element.scrollTop = centres ? top - room / 2 : nearest;
		this.draw();
	}

	/** @param {number} position */
	select(position, centres = false) {
		if (!this.rows.length) return;
		this.position = Math.max(0, Math.min(position, this.rows.length - 1));
		this.element.setAttribute("aria-activedescendant", `${this.element.id}-${this.position}`);
		this.hooks.select?.(this.row);
		this.reveal(this.position, centres);
	}

	/**
	 * Selects a row, or the first if it is not there.
	 * @param {number} row
	 */
	selectRow(row) {
		this.select(this.rows.indexOf(row), true);
	}

	/** @param {number} position */
	makeRow(position) {
		const row = this.rows[position];
		const element = make("div", "", ...this.columns.map(column => {
			const cell = make("div", column.classes, column.cell(row));
			cell.setAttribute("role", "gridcell");
			if (column.bar) cell.style.setProperty("--share", column.bar(row) + "%");
			return cell;
		}));
		Object.assign(element, { id: `${this.element.id}-${position}`, role: "row", ariaRowIndex: position + 2 });
		element.style.top = position * ROW_HEIGHT + "px";
		element.onmousedown = () => this.select(position);
		element.ondblclick = () => this.hooks.open?.(row);
		for (const anchor of element.querySelectorAll("a")) anchor.tabIndex = -1;
		return element;
	}

	draw() {
		const { scrollTop, clientHeight } = this.element;
		const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 8);
		const end = Math.min(this.rows.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + 8);
		for (const [position, element] of this.drawn) {
			if (position >= first && position < end) continue;
			element.remove();
			this.drawn.delete(position);
		}
		for (let position = end - 1; position >= first; position--) {
			const element = this.drawn.get(position) ?? this.makeRow(position);
			if (!element.parentNode) this.body.insertBefore(element, this.drawn.get(position + 1) ?? null);
			this.drawn.set(position, element);
			element.className = "row " + (this.hooks.classes?.(this.rows[position]) ?? "");
			element.setAttribute("aria-selected", String(position === this.position));
		}
	}
}

/**
 * @param {string} heading
 * @param {number} width
 * @param {Column["cell"]} cell
 * @param {string} [classes]
 * @returns {Column}
 */
const textColumn = (heading, width, cell, classes) => ({ heading, width, cell, classes });

/**
 * Blank where there is no part.
 * @param {string} heading
 * @param {number} whole
 * @param {(row: number) => number | undefined} part
 * @returns {Column}
 */
const shareColumn = (heading, whole, part) => ({
	heading, width: 7, classes: "number share",
	cell: row => (part(row) === undefined ? "" : formatShare(part(row) ?? 0, whole)),
	bar: row => percentOf(part(row) ?? 0, whole),
});

/**
 * A column of shares for each series.
 * @param {Section} section
 * @param {number[]} wholes
 * @param {{costs?: number[]}[]} rows
 */
const seriesColumns = (section, wholes, rows) =>
	section.series.map((series, i) => ({
		...shareColumn(series.isPart ? series.name : "Share", wholes[i], row => rows[row].costs?.[i]),
		banner: section.series.length > 1 && !section.series.some(one => one.isPart) ? series.name : "",
	}));

/**
 * A searchable list of the hottest functions or types, beside the one that is chosen.
 * @param {Section} section @param {string} title @param {{name: string, costs: number[]}[]} items
 * @param {number} chosen @param {(index: number) => View} show @returns {View}
 */
function listBeside(section, title, items, chosen, show) {
	const pane = make("div", "pane");
	let shown = -1;
	const choose = (/** @type {number} */ index) => {
		if (index === shown) return;
		if (shown >= 0) remember({ at: "" });
		const view = show((shown = index));
		pane.replaceChildren(view.element);
		view.start?.();
	};
	const focusPane = () => /** @type {HTMLElement} */ (pane.querySelector(".first") ?? grid.element).focus();
	const grid = new Grid("list", [
		shareColumn("Share", section.whole, row => items[row].costs[section.lead]),
		textColumn(title, 10, row => items[row].name),
	], { select: choose, open: focusPane });
	const search = () => {
		const test = searchTest();
		grid.setRows(indexes(items.length).filter(row => test(items[row].name)));
		if (shown >= 0 || chosen >= 0 || place.q) grid.selectRow(shown >= 0 ? shown : chosen);
	};
	const start = () => {
		search();
		if (shown < 0) pane.append(emptyView(`${place.fn} is not among the functions that this page lists.`).element);
		focusPane();
	};
	return { element: make("div", "across", make("div", "pane side", grid.element), pane), start, search };
}
