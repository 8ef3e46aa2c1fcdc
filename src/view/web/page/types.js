// A hot type: its heat map, its members, and the code that touches the chosen member.

/**
 * The innermost member on a path that the page has.
 * @param {DataType} type
 * @param {number[]} path
 */
function memberAtPath({ members }, path) {
	let found = 0;
	for (let row = 1; row < members.length && members[row].depth > members[found].depth; row++) {
		const { depth, step } = members[row];
		if (depth === members[found].depth + 1 && step === path[depth - 1]) found = row;
	}
	return found;
}

/** @param {number} whole */
function toucherGrid(whole) {
	/** @type {Toucher[]} */
	let touchers = [];
	/** @param {TypeTouch} touch @returns {Place} */
	const target = ({ function: fn, listing, at }) => ({
		fn: referenceTo(fn),
		...(listing === undefined ? { view: "calls" } : { view: "code", code: String(listing), at: String(at) }),
	});
	const codeLink = (/** @type {TypeTouch} */ touch) => link(target(touch), `${shortNameOf(functions[touch.function])}+0x${touch.at.toString(16)}`);
	const grid = new Grid("touchers", [
		shareColumn("Share", whole, row => touchers[row].period),
		textColumn("Access", 6, row => (!touchers[row].writes ? "read" : touchers[row].reads ? "both" : "write")),
		textColumn("Line", 24, row => touchers[row].touch.line, "faint"),
		nameColumn("Code", 30, row => codeLink(touchers[row].touch)),
	], { open: row => go(target(touchers[row].touch)) });
	return {
		element: grid.element,
		show(/** @type {Toucher[]} */ ofMember) {
			touchers = mergeByLine(ofMember);
			grid.setRows(indexes(touchers.length));
			grid.select(0);
		},
		subject: () => (grid.row < 0 ? undefined : { fn: touchers[grid.row].touch.function }),
	};
}

/** @param {EventSet} eventSet @param {DataType} type @param {TypeCosts} sums */
function memberColumns(eventSet, { members }, sums) {
	const useColumn = (/** @type {string} */ title, /** @type {number[]} */ uses) => textColumn(title, 5, row => {
		const period = sums.members[row]?.[eventSet.lead];
		return period ? percentOf(uses[row], period).toFixed(0) + "%" : "";
	}, "number");
	// Only the types that have something to say in it get such a column.
	/** @param {string} title @param {"threads" | "sharing"} key @param {string} [classes] */
	const wordsColumn = (title, key, classes) => {
		const width = members.reduce((most, member) => Math.max(most, member[key]?.length ?? 0), 0);
		return width ? [textColumn(title, Math.min(width, 40), row => members[row][key] ?? "", classes)] : [];
	};
	return [
		...seriesColumns(eventSet, sums.costs, sums.members),
		useColumn("Read", sums.read),
		useColumn("Written", sums.written),
		textColumn("Offset", 7, row => String(members[row].offset), "number faint"),
		textColumn("Size", 7, row => String(members[row].size), "number faint"),
		nameColumn("Member", 30, row => {
			const { depth, kind, type, name } = members[row];
			return make("span", "", "  ".repeat(depth), make("span", "faint", kind === "hole" ? "(hole)" : type), " " + name);
		}),
		...wordsColumn("Sharing", "sharing"),
		...wordsColumn("Threads", "threads", "faint"),
	];
}

/** @param {EventSet} eventSet @param {DataType} type @param {TypeCosts} sums @returns {View} */
function layoutView(eventSet, type, sums) {
	const { members } = type, touchers = toucherGrid(sums.costs[eventSet.lead]), touched = heading("");
	const threads = Object.assign(make("div", "faint"), { id: "member-threads" });
	const map = heatMap(eventSet, type, sums, row => grid.selectRow(row));
	/** @type {Grid} */
	const grid = new Grid("members", memberColumns(eventSet, type, sums), {
		select(row) {
			const member = members[row];
			map.mark(row);
			touchers.show(sums.touchers[row]);
			touched.textContent = `Code that touches ${member.name || member.type || "the hole"}`;
			const facts = [member.sharing, member.threads].filter(Boolean).join(" · ");
			threads.textContent = facts && `Whatever this page filters: ${facts}`;
			remember({ member: String(row) });
			showStatus(`${shortNameOf(type)} +${member.offset} ${member.name}`);
		},
		open: () => touchers.element.focus(),
	});
	grid.element.classList.add("first");
	const element = make("div", "down", nameHeading(type, `${formatCount(members[0].size)} bytes · ${type.object}`), map.element,
		withAdvice(eventSet, type, make("div", "pane tall", grid.element)), make("div", "pane", touched, threads, touchers.element));
	const hottest = () => heaviest(members, (_, row) => (sums.touchers[row].length && sums.members[row]?.[eventSet.lead]) || 0);
	const search = () => {
		const test = searchTest(), match = place.q ? members.findIndex(member => test(member.name)) : -1;
		if (match >= 0) grid.selectRow(match);
	};
	const start = () => {
		grid.setRows(indexes(members.length));
		grid.selectRow(place.member ? Number(place.member) : hottest());
	};
	return { element, start, search, subject: touchers.subject };
}

/** @param {EventSet} eventSet */
function whyNoTypes({ types }) {
	if (data.countsBranches) return "This page counts branches, which touch no data; --no-branch-stack shows samples.";
	return "No sample has a known type." + (types?.lacksDebugInfo ? " Types need the binaries and their debug info." : "");
}

/** @param {Models} models @returns {View} */
function typesView(models) {
	const { eventSet } = models, types = eventSet.types?.all ?? [], sums = models.typeCosts();
	if (!sums.some(one => one.members.length)) return emptyView(whyNoTypes(eventSet));

	const periods = sums.map(one => one.costs[eventSet.lead]);
	return listBeside(models, {
		title: "Type", items: types, periods,
		contents: index => types[index].members.map(member => member.name),
		show(index) {
			remember({ type: String(index) });
			return layoutView(eventSet, types[index], sums[index]);
		},
	}, Number(place.type) in types ? Number(place.type) : heaviest(periods, period => period));
}
