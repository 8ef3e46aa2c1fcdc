// The flame graph, plain or differential: its tools, zoom, search and keys.

/** @param {Section} section @param {number} frame */
function describeFrame(section, frame) {
	const { periods, selves, parts, before, functions } = section.flame;
	const facts = before
		? [formatFrameChange(section, frame, "periods"), "self " + formatFrameChange(section, frame, "selves")]
		: [`${formatShare(periods[frame], section.whole)} (${formatCost(section, periods[frame])})`, "self " + formatShare(selves[frame], section.whole)];
	const cores = parts.map(part => `${formatShare(part.periods[frame], periods[frame])} on ${part.name}`);
	return [...facts, ...cores, section.functions[functions[frame]].name].join(" · ");
}

/**
 * A sample counts once, however many of its frames match.
 * @param {Section} section
 * @param {boolean[]} matches
 */
function describeMatches(section, matches) {
	const { parents, functions, periods, before } = section.flame;
	const isWithin = new Uint8Array(parents.length);
	const outermost = indexes(parents.length).filter(frame => {
		isWithin[frame] = isWithin[parents[frame]] || Number(matches[functions[frame]]);
		return isWithin[frame] && !isWithin[parents[frame]];
	});
	const sum = (/** @type {number[]} */ costs) => outermost.reduce((all, frame) => all + costs[frame], 0);
	return "Matching frames: " + (before ? formatComparison(section, sum(before.periods), sum(periods)) : formatShare(sum(periods), section.whole));
}

class FlameView {
	/** @param {Section} section */
	constructor(section) {
		const update = () => this.update();
		this.section = section;
		this.graph = new FlameCanvas(section);
		this.color = chooser("Colour by", "color", Object.keys(coloringsOf(section)), update);
		this.order = chooser("Order by", "order", ["name", "width"], update);
		this.width = chooser("Width", "width", ["both", "before", "after"], update);
		this.legend = make("span", "faint");
		this.found = Object.assign(make("span", "last"), { id: "found" });
		const tools = make("div", "tools", section.flame.before ? this.width.element : "", this.order.element, this.color.element, this.legend, this.found);
		this.element = make("div", "down", tools, this.graph.element);
		this.listen();
	}

	listen() {
		const { graph } = this, { parents } = this.section.flame;
		const up = () => this.select(Math.max(parents[graph.selected], 0));
		const down = () => this.select(this.widest(graph.children[graph.selected]));
		graph.element.onkeydown = event => dispatchKey(event, {
			ArrowUp: up, k: up, ArrowDown: down, j: down,
			ArrowLeft: () => this.stepAside(-1), ArrowRight: () => this.stepAside(1),
			Enter: () => this.zoomTo(graph.selected), Escape: () => this.zoomTo(0),
			n: () => this.stepToMatch(1), N: () => this.stepToMatch(-1),
		});
		graph.canvas.onmousemove = event => showStatus(describeFrame(this.section, graph.frameAt(event) ?? graph.selected));
		graph.canvas.onmouseleave = () => showStatus(describeFrame(this.section, graph.selected));
		graph.canvas.onclick = event => {
			const frame = graph.frameAt(event);
			if (frame === undefined) return;
			this.zoomTo(frame);
			this.select(frame);
		};
	}

	start() {
		const { flame } = this.section, chosen = findFunction(this.section, place.fn);
		const own = indexes(flame.parents.length).filter(frame => flame.functions[frame] === chosen);
		this.graph.zoom = Number(place.zoom) in flame.parents ? Number(place.zoom) : 0;
		this.update();
		this.search();
		if (place.fn && !own.length) showStatus(`No frame here is ${place.fn}`);
		else this.select(own.includes(Number(place.frame)) ? Number(place.frame) : this.widest(own) ?? this.graph.zoom);
		this.graph.element.focus();
	}

	update() {
		const { graph, section } = this, { periods, before, functions } = section.flame;
		const mode = this.width.list.value;
		const name = (/** @type {number} */ frame) => section.functions[functions[frame]].name;
		if (before) graph.widths = periods.map((after, i) => (mode === "before" ? 0 : after) + (mode === "after" ? 0 : before.periods[i]));
		for (const siblings of graph.children)
			siblings.sort((a, b) => (this.order.list.value === "width" && graph.widths[b] - graph.widths[a]) || (name(a) < name(b) ? -1 : 1));
		graph.coloring = coloringsOf(section)[this.color.list.value](section);
		this.legend.replaceChildren(...graph.coloring.legend.flatMap(([label, color]) => {
			const swatch = make("span", "swatch");
			swatch.style.background = color;
			return [swatch, label + "\u2003"];
		}));
		this.zoomTo(graph.widths[graph.zoom] ? graph.zoom : 0);
	}

	search() {
		const test = searchTest(), { graph } = this;
		graph.matches = place.q ? this.section.functions.map((one, index) => index > 0 && test(one.name)) : undefined;
		this.found.textContent = graph.matches ? describeMatches(this.section, graph.matches) : "";
		graph.paint();
	}

	/** @param {number[]} frames @returns {number | undefined} */
	widest(frames) {
		return frames[heaviest(frames, frame => this.graph.widths[frame])];
	}

	/** @param {number} frame */
	zoomTo(frame) {
		remember({ zoom: frame ? String(frame) : "" });
		this.graph.zoom = frame;
		this.graph.layOut();
	}

	/**
	 * A frame that is out of sight brings the zoom to where it shows.
	 * @param {number | undefined} frame
	 */
	select(frame) {
		const { graph, section } = this, { parents, functions } = section.flame;
		if (frame === undefined || !graph.widths[frame]) return;
		if (!graph.boxes.some(box => box.frame === frame)) {
			let up = frame;
			while (up && graph.widths[parents[up]] < 200 * graph.widths[frame]) up = parents[up];
			this.zoomTo(up);
		}
		graph.selected = frame;
		graph.revealSelected();
		remember({ ...placeOfFunction(section, functions[frame]), frame: String(frame) });
		showStatus(describeFrame(section, frame));
	}

	/** @param {number} step */
	stepAside(step) {
		const { boxes, depths, selected } = this.graph;
		const level = boxes.map(box => box.frame).filter(frame => depths[frame] === depths[selected]);
		this.select(level[level.indexOf(selected) + step]);
	}

	/**
	 * Goes through the matches, or else the selected function's frames, from the widest.
	 * @param {number} step
	 */
	stepToMatch(step) {
		const { matches, widths, selected } = this.graph, { functions } = this.section.flame;
		const frames = indexes(functions.length)
			.filter(frame => widths[frame] && (matches ? matches[functions[frame]] : functions[frame] === functions[selected]))
			.sort((a, b) => widths[b] - widths[a]);
		this.select(frames[(frames.indexOf(selected) + step + frames.length) % frames.length]);
	}
}
