// The frame around the views: tabs, the search box, and the keys that work everywhere.

/**
 * A view's foot shows the limits of its `topics`.
 * @type {{name: string, title: string, topics: string[], compares?: boolean, show: (models: Models) => View}[]}
 */
const VIEWS = [
	{ name: "table", title: "Table", topics: ["table"], compares: true, show: tableView },
	{ name: "calls", title: "Callers and callees", topics: ["frames", "stacks"], show: callsView },
	{ name: "flame", title: "Flame graph", topics: ["frames", "stacks"], compares: true, show: models => new FlameView(models) },
	{ name: "code", title: "Code", topics: ["code"], show: codeView },
	{ name: "types", title: "Types", topics: ["types", "coverage"], show: typesView },
	{ name: "timeline", title: "Timeline", topics: ["time"], show: timelineView },
	{ name: "notes", title: "Notes", topics: [], compares: true, show: models => notesView(models.eventSet) },
];

const views = VIEWS.filter(view => (data.eventSets.length ? view.compares || !isComparison : view.name === "notes"));
const pageName = (data.sideNames ?? data.recordings.map(one => one.name)).join(" → ");
const stage = make("main");

const eventIndex = () => (Number(place.event) in data.eventSets ? Number(place.event) : 0);

/** @param {number} index @returns {Place} */
const placeOfEvent = index => ({ event: String(index) });

/** @param {Place} target @param {boolean} isCurrent @param {(Node | string)[]} children */
function tab(target, isCurrent, ...children) {
	const anchor = link(target, ...children);
	if (isCurrent) anchor.setAttribute("aria-current", "page");
	return anchor;
}

function switchTheme() {
	document.documentElement.dataset.theme = isDark() ? "light" : "dark";
	showPlaceAgain();
}

/** @param {Models} models */
function describeTotal(models) {
	if (isComparison) return formatFrameChange(models, 0, "periods");
	const { eventSet } = models, { samples = 0, period } = models.total();
	return `${formatCount(samples)} samples · ${formatCost(eventSet, period)}${eventSet.isTime ? "" : " events"}`;
}

/** @param {Models | undefined} models */
function makeHeader(models) {
	const theme = Object.assign(make("button", "", "◐"), { onclick: switchTheme, title: "Light or dark", ariaLabel: "Light or dark" });
	const events = data.eventSets.map((one, i) => Object.assign(tab(placeOfEvent(i), one === models?.eventSet, one.title), { title: one.title }));
	const total = Object.assign(make("span", "last faint", models ? describeTotal(models) : "no samples"), { id: "total" });
	return make("header", "", make("b", "", "perch"), make("span", "", pageName), ...events, total, theme);
}

/** @param {Models | undefined} models @param {string[]} topics */
function makeFooter(models, topics) {
	// Transforms make every view depend on the stacks, and the coverage of types was counted for all the samples.
	const shown = topics.filter(topic => topic !== "coverage" || models?.isAsWritten);
	if (models?.transforms.length) shown.push("stacks");
	if (models?.scope?.range) shown.push("time", "range");
	const limits = models?.eventSet.limits.filter(one => shown.includes(one.topic)).map(one => one.text) ?? [];
	return make("footer", "", statusLine, Object.assign(make("div", "", limits.join(" · ")), { id: "limits" }));
}

/** @param {View} view */
function makeSearchBox(view) {
	const box = Object.assign(make("input"), { id: "search", placeholder: "Search  /", ariaLabel: "Search", value: place.q ?? "" });
	const leave = () => /** @type {HTMLElement | null} */ (stage.querySelector("[tabindex='0']"))?.focus();
	const apply = () => {
		remember({ q: box.value });
		view.search?.();
	};
	const clear = () => {
		box.value = "";
		apply();
		leave();
	};
	box.hidden = !view.search;
	box.oninput = apply;
	box.onkeydown = event => {
		event.stopPropagation();
		dispatchKey(event, { Enter: leave, ArrowDown: leave, Escape: clear });
	};
	return box;
}

function showPlace() {
	readPlace();
	const models = data.eventSets.length ? modelsOf(eventIndex(), place) : undefined;
	const chosen = views.find(one => one.name === (place.view ?? (isComparison ? "flame" : "table"))) ?? views[0];
	const view = models ? chosen.show(models) : notesView(undefined);
	const tabs = views.map((one, i) => {
		const count = one.name === "notes" && data.notices.length ? make("span", "worse", ` ${data.notices.length}`) : "";
		return tab({ view: one.name }, one === chosen, make("kbd", "", i + 1 + " "), one.title, count);
	});
	const controls = make("div", "last controls", models ? transformMenu(models, view) : "", makeSearchBox(view));
	document.title = `${pageName} · ${chosen.title} · perch`;
	document.onkeydown = event => dispatchKey(event, { ...commonKeys, ...(models && transformKeys(models, view)) });
	showStatus("");
	stage.replaceChildren(view.element);
	document.body.replaceChildren(makeHeader(models), make("nav", "", ...tabs, controls),
		transformBar(models?.transforms ?? [], models?.scope), stage, makeFooter(models, chosen.topics));
	view.start?.();
}

function showPlaceAgain() {
	savePlace();
	showPlace();
}

/** @param {number} step */
const stepToEvent = step => go(placeOfEvent((eventIndex() + step + data.eventSets.length) % data.eventSets.length));

const commonKeys = {
	...Object.fromEntries(views.map((view, i) => [i + 1, () => go({ view: view.name })])),
	"[": () => stepToEvent(-1),
	"]": () => stepToEvent(1),
	"/": () => document.getElementById("search")?.focus(),
	"?": () => go({ view: "notes" }),
	Escape: () => place.q && go({ ...place, q: "" }),
	Backspace: () => history.back(),
	U: widenScope,
	t: switchTheme,
};

addEventListener("popstate", showPlace);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showPlaceAgain);
showPlace();
