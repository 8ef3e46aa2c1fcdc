// One function between its callers and its callees.

/** @param {Section} section @param {number} centre @param {"callers" | "callees"} side */
function neighbourGrid(section, centre, side) {
	const { functions, calls = { callers: [], callees: [], periods: [] } } = section;
	const own = side === "callers" ? calls.callees : calls.callers;
	const other = (/** @type {number} */ call) => functions[calls[side][call]];
	/** @type {(call: number) => Place} */
	const target = call => ({ view: "calls", ...placeOfFunction(section, calls[side][call]) });
	const grid = new Grid(side, [
		shareColumn("Of this", functions[centre].total, call => calls.periods[call]),
		textColumn("Of all", 7, call => formatShare(calls.periods[call], section.whole), "number"),
		textColumn("Cost", 10, call => formatCost(section, calls.periods[call]), "number"),
		textColumn("Object", 20, call => other(call).object ?? (target(call).fn ? "" : "(thread)"), "faint"),
		textColumn("Function", 30, call => (target(call).fn ? link(target(call), other(call).name) : other(call).name)),
	], {
		select: call => showStatus(other(call).name),
		open: call => target(call).fn && go({ ...target(call), side }),
	});
	const all = indexes(own.length).filter(call => own[call] === centre)
		.sort((a, b) => calls.periods[b] - calls.periods[a] || (other(a).name < other(b).name ? -1 : 1));
	const search = () => {
		const test = searchTest();
		grid.setRows(all.filter(call => test(other(call).name)));
		grid.select(0);
	};
	const pane = make("div", "pane", heading(side === "callers" ? "Callers" : "Callees", formatCount(all.length)), grid.element);
	pane.style.flexGrow = String(4 + Math.min(all.length, 12));
	return { grid, pane, search };
}

/** @param {Section} section @returns {View} */
function callsView(section) {
	const centre = place.fn ? findFunction(section, place.fn) : heaviest(section.functions, one => one.self);
	const one = section.functions[centre];
	if (!one?.total) return emptyView(`${place.fn ?? "This event"} has no samples here.`);
	if (!place.fn) remember(placeOfFunction(section, centre));

	const callers = neighbourGrid(section, centre, "callers"), callees = neighbourGrid(section, centre, "callees");
	const cost = (/** @type {number} */ period) => `${formatShare(period, section.whole)} (${formatCost(section, period)})`;
	const summary = make("div", "tools",
		make("span", "", `Total ${cost(one.total)}`), make("span", "", `Self ${cost(one.self)}`),
		make("span", "faint", one.object ?? ""), link({ view: "flame", fn: one.name }, "Flame graph"),
		one.listing === undefined ? "" : link({ view: "code", fn: one.name }, "Code"));
	const element = make("div", "down", heading(one.name), summary, callers.pane, callees.pane);
	element.onkeydown = event => dispatchKey(event, {
		ArrowLeft: () => callers.grid.element.focus(), ArrowRight: () => callees.grid.element.focus(),
	});
	const search = () => [callers, callees].forEach(side => side.search());
	const start = () => {
		search();
		showStatus(one.name);
		(place.side === "callers" || !callees.grid.rows.length ? callers : callees).grid.element.focus();
	};
	return { element, start, search };
}
