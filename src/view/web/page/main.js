// The frame around the views: tabs, the search box, and the keys that work everywhere.

/**
 * @type {{name: string, title: string, needs: keyof Section, show: (section: Section) => View}[]}
 */
const VIEWS = [
	{ name: "table", title: "Table", needs: "table", show: tableView },
	{ name: "calls", title: "Callers and callees", needs: "calls", show: callsView },
	{ name: "flame", title: "Flame graph", needs: "flame", show: section => new FlameView(section) },
	{ name: "code", title: "Code", needs: "code", show: codeView },
	{ name: "types", title: "Types", needs: "types", show: typesView },
	{ name: "notes", title: "Notes", needs: "limits", show: notesView },
];

const views = VIEWS.filter(view => data.sections[0]?.[view.needs] || view.name === "notes");
const pageName = data.recordings.map(one => one.name).join(" → ");
const stage = make("main");

const eventIndex = () => (Number(place.event) in data.sections ? Number(place.event) : 0);

/** @param {number} index @returns {Place} */
const placeOfEvent = index => ({ event: String(index), view: place.view, code: "" });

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

/** @param {Section} section */
function describeTotal(section) {
	if (section.flame.before) return formatFrameChange(section, 0, "periods");
	return `${formatCount(section.samples)} samples · ${formatCost(section, section.whole)}${section.isTime ? "" : " events"}`;
}

/** @param {Section | undefined} section */
function makeHeader(section) {
	const theme = Object.assign(make("button", "", "◐"), { onclick: switchTheme, title: "Light or dark", ariaLabel: "Light or dark" });
	const events = data.sections.map((one, i) => Object.assign(tab(placeOfEvent(i), one === section, one.title), { title: one.title }));
	const total = Object.assign(make("span", "last faint", section ? describeTotal(section) : "no samples"), { id: "total" });
	return make("header", "", make("b", "", "perch"), make("span", "", pageName), ...events, total, theme);
}

/** @param {View} view */
function makeSearchBox(view) {
	const box = Object.assign(make("input", "last"), { id: "search", placeholder: "Search  /", ariaLabel: "Search", value: place.q ?? "" });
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
	const section = data.sections[eventIndex()];
	const usual = section?.flame.before ? "flame" : "table";
	const chosen = views.find(one => one.name === (place.view ?? usual)) ?? views[0];
	const view = chosen.show(section);
	const tabs = views.map((one, i) => {
		const count = one.name === "notes" && data.notices.length ? make("span", "worse", ` ${data.notices.length}`) : "";
		return tab({ view: one.name }, one === chosen, make("kbd", "", i + 1 + " "), one.title, count);
	});
	const limits = section?.limits.filter(one => one.view === chosen.name).map(one => one.text) ?? [];
	const footer = make("footer", "", statusLine, Object.assign(make("div", "", limits.join(" · ")), { id: "limits" }));
	document.title = `${pageName} · ${chosen.title} · perch`;
	showStatus("");
	stage.replaceChildren(view.element);
	document.body.replaceChildren(makeHeader(section), make("nav", "", ...tabs, makeSearchBox(view)), stage, footer);
	view.start?.();
}

function showPlaceAgain() {
	savePlace();
	showPlace();
}

/** @param {number} step */
const stepToEvent = step => go(placeOfEvent((eventIndex() + step + data.sections.length) % data.sections.length));

document.onkeydown = event => dispatchKey(event, {
	...Object.fromEntries(views.map((view, i) => [i + 1, () => go({ view: view.name })])),
	"[": () => stepToEvent(-1),
	"]": () => stepToEvent(1),
	"/": () => document.getElementById("search")?.focus(),
	"?": () => go({ view: "notes" }),
	Escape: () => place.q && go({ ...place, q: "" }),
	Backspace: () => history.back(),
	t: switchTheme,
});
addEventListener("popstate", showPlace);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showPlaceAgain);
showPlace();
