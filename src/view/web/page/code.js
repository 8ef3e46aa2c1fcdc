// A hot function's source beside its instructions. Choosing in one marks the other.

/**
 * What branch stacks tell of the block that an instruction ends.
 * @param {Instruction[]} instructions
 * @param {string[]} counters
 */
function blockColumns(instructions, counters) {
	/** @param {string} title @param {number} width @param {(block: Block) => string} format */
	const column = (title, width, format) => textColumn(title, width, row => {
		const { block } = instructions[row];
		return block ? format(block) : "";
	}, "number");
	return [
		column("IPC", 5, block => (block.ipc ? block.ipc.toFixed(2) : "")),
		column("Cycles", 6, block => formatCount(block.cycles)),
		column("Taken", 5, block => (block.taken ? block.taken.toFixed(0) + "%" : "")),
		...counters.map((name, i) => ({
			...column(name, 5, ({ counters: sums, runs }) =>
				sums[i].count ? (sums[i].count / runs).toFixed(2) + (sums[i].isSaturated ? "+" : "") : "-"),
			banner: "per run",
		})),
	];
}

/**
 * Where a call or an access to a member leads.
 * @param {Section} section
 * @param {Listing} listing
 * @param {Instruction} instruction
 * @returns {Place | undefined}
 */
function targetOf(section, listing, { callee, access }) {
	if (callee !== undefined) {
		const target = placeOfFunction(section, callee);
		return { view: target.code ? "code" : "calls", ...target };
	}
	const type = section.types?.all.findIndex(one => one.name === access?.type && one.object === listing.object) ?? -1;
	return type < 0 ? undefined : { view: "types", type: String(type), at: String(access?.offset) };
}

/** @param {Section} section @param {Listing} listing @param {number} row */
function instructionCell(section, listing, row) {
	const instruction = listing.instructions[row], { text, jump, access } = instruction;
	const target = targetOf(section, listing, instruction);
	const arrow = make("span", "faint", jump === undefined ? "  " : jump > row ? "↓ " : "↑ ");
	if (!access) return make("span", "", arrow, target ? link(target, text) : text);
	return make("span", "", arrow, text, "  ", target ? link(target, access.text) : make("span", "faint", access.text));
}

/** @param {Instruction} instruction @param {Listing} listing */
function describeInstruction({ at, text, access, block }, listing) {
	const runs = block && `${formatCount(block.runs)} timed runs, ${block.predicted.toFixed(1)}% predicted`;
	return [`+0x${at.toString(16)} ${text.replace(/ +/, " ")}`, access?.text, runs, listing.name].filter(Boolean).join(" · ");
}

/** @param {Section} section @param {Listing} listing @returns {View} */
function listingView(section, listing) {
	const { lines, instructions, costs } = listing;
	const title = heading(listing.name, listing.object + (listing.ipc ? ` · IPC ${listing.ipc.toFixed(2)}` : ""));
	if (listing.error) return { element: make("div", "down", title, emptyView(listing.error).element), start: () => showStatus(listing.name) };

	const costOf = (/** @type {Instruction} */ one) => one.costs?.[section.lead] ?? 0;
	const labels = new Set(instructions.map(one => one.jump));
	const longest = (/** @type {{text: string}[]} */ rows) => rows.reduce((most, row) => Math.max(most, row.text.length), 0);
	/** @type {number | undefined} */
	let line;
	const source = new Grid("source", [
		...seriesColumns(section, costs, lines),
		textColumn("Line", 5, row => String(lines[row].number || ""), "number faint"),
		textColumn("Source", longest(lines), row => lines[row].text.replace(/^( +)\1/, "$1")), // at half the indent, to fit
	], {
		select(row) {
			const hottest = heaviest(instructions, one => (one.line === row ? 1 + costOf(one) : 0));
			line = row;
			if (instructions[hottest].line === row) code.select(hottest, true);
			code.draw();
		},
		open: () => code.element.focus(),
		classes: row => (!lines[row].number ? "heading" : row === line ? "related" : ""),
	});
	/** @type {Grid} */
	const code = new Grid("instructions", [
		...seriesColumns(section, costs, instructions),
		...(listing.ipc === undefined ? [] : blockColumns(instructions, section.code?.counters ?? [])),
		textColumn("At", 5, row => make("span", labels.has(row) ? "" : "faint", instructions[row].at.toString(16) + (labels.has(row) ? ":" : " ")), "number"),
		textColumn("Instruction", longest(instructions) + 2, row => instructionCell(section, listing, row)),
	], {
		select(row) {
			line = instructions[row].line;
			source.position = line ?? -1;
			if (line === undefined) source.draw();
			else source.reveal(line, true);
			remember({ at: String(instructions[row].at) });
			showStatus(describeInstruction(instructions[row], listing));
		},
		open(row) {
			const { jump } = instructions[row], target = targetOf(section, listing, instructions[row]);
			if (jump !== undefined) code.selectRow(jump);
			else if (target) go(target);
		},
		classes: row => (line !== undefined && instructions[row].line === line ? "related" : ""),
	});
	const hasSource = lines.length > 0;
	const hasRoomBeside = listing.ipc === undefined && section.series.length === 1;
	const element = make("div", "down", title, make("div", hasRoomBeside ? "across" : "down",
		hasSource ? make("div", "pane", source.element) : "", make("div", hasRoomBeside ? "pane" : "pane tall", code.element)));
	const hotFirst = indexes(instructions.length).filter(row => costOf(instructions[row])).sort((a, b) => costOf(instructions[b]) - costOf(instructions[a]));
	const stepToHot = (/** @type {number} */ step) => code.selectRow(hotFirst[(hotFirst.indexOf(code.row) + step + hotFirst.length) % hotFirst.length]);
	code.element.classList.add("first");
	element.onkeydown = event => dispatchKey(event, { n: () => stepToHot(1), N: () => stepToHot(-1) });
	const start = () => {
		source.setRows(indexes(lines.length));
		code.setRows(indexes(instructions.length));
		code.selectRow(place.at ? instructions.findIndex(one => one.at === Number(place.at)) : hotFirst[0]);
	};
	return { element, start };
}

/** @param {Section} section @returns {View} */
function codeView(section) {
	const listings = section.code?.listings ?? [];
	if (!listings.length) return emptyView("No function with a name has samples.");
	const named = section.functions[findFunction(section, place.fn)]?.listing ?? -1;
	// The table starts on its first row, which is often a caller without samples of its own.
	const isUnchosen = named < 0 && findFunction(section, place.fn) === section.table.functions[0];
	const chosen = Number(place.code) in listings ? Number(place.code) : place.fn && !isUnchosen ? named : 0;
	return listBeside(section, "Function", listings, chosen, index => {
		remember({ code: String(index), fn: listings[index].name });
		return listingView(section, listings[index]);
	});
}
