// A hot type: its heat map, its members, and the code that touches the chosen member.

/** @param {Section} section @param {DataType} type */
function toucherGrid(section, type) {
	/** @type {Toucher[]} */
	let touchers = [];
	/** @param {Toucher} toucher @returns {Place} */
	const target = ({ name, listing, at }) =>
		listing === undefined ? { view: "calls", fn: name, code: "" } : { view: "code", fn: name, code: String(listing), at: String(at) };
	const grid = new Grid("touchers", [
		shareColumn("Share", type.costs[section.lead], row => touchers[row].period),
		textColumn("Access", 6, row => (!touchers[row].writes ? "read" : touchers[row].reads ? "both" : "write")),
		textColumn("Line", 24, row => touchers[row].line, "faint"),
		textColumn("Code", 30, row => link(target(touchers[row]), `${touchers[row].name}+0x${touchers[row].at.toString(16)}`)),
	], { open: row => go(target(touchers[row])) });
	const show = (/** @type {Member} */ member) => {
		touchers = member.touchers;
		grid.setRows(indexes(touchers.length));
		grid.select(0);
	};
	return { element: grid.element, show };
}

/**
 * The innermost member at the place's offset, or else the hottest.
 * @param {Section} section
 * @param {Member[]} members
 */
function chosenMember(section, members) {
	const at = Number(place.at);
	if (!place.at) return heaviest(members, one => (one.touchers.length && one.costs?.[section.lead]) || 0);
	return heaviest(members, one => (one.offset <= at && at < one.offset + Math.max(one.size, 1) ? one.depth + (one.costs ? 0.5 : 0) : -1));
}

/** @param {Section} section @param {DataType} type @returns {View} */
function layoutView(section, type) {
	const { members } = type, touchers = toucherGrid(section, type), touched = heading("");
	const map = heatMap(section, type, row => grid.selectRow(row));
	const useColumn = (/** @type {string} */ title, /** @type {"read" | "written"} */ use) => textColumn(title, 5, row => {
		const period = members[row].costs?.[section.lead];
		return period ? percentOf(members[row][use], period).toFixed(0) + "%" : "";
	}, "number");
	/** @type {Grid} */
	const grid = new Grid("members", [
		...seriesColumns(section, type.costs, members),
		useColumn("Read", "read"),
		useColumn("Written", "written"),
		textColumn("Offset", 7, row => String(members[row].offset), "number faint"),
		textColumn("Size", 7, row => String(members[row].size), "number faint"),
		textColumn("Member", 30, row => {
			const { depth, kind, name } = members[row];
			return make("span", "", "  ".repeat(depth), make("span", "faint", kind === "hole" ? "(hole)" : members[row].type), " " + name);
		}),
	], {
		select(row) {
			const member = members[row];
			map.mark(row);
			touchers.show(member);
			touched.textContent = `Code that touches ${member.name || member.type || "the hole"}`;
			remember({ at: String(member.offset) });
			showStatus(`${type.name} +${member.offset} ${member.name}`);
		},
		open: () => touchers.element.focus(),
	});
	grid.element.classList.add("first");
	const element = make("div", "down", heading(type.name, `${formatCount(members[0].size)} bytes · ${type.object}`), map.element,
		make("div", "pane tall", grid.element), make("div", "pane", touched, touchers.element));
	const start = () => {
		grid.setRows(indexes(members.length));
		grid.selectRow(chosenMember(section, members));
	};
	return { element, start };
}

/** @param {Section} section @returns {View} */
function typesView(section) {
	const types = section.types?.all ?? [];
	if (!types.length) return emptyView("No sample has a known type. Types come from debug info: build with -g.");
	return listBeside(section, "Type", types, Number(place.type) in types ? Number(place.type) : 0, index => {
		remember({ type: String(index) });
		return layoutView(section, types[index]);
	});
}
