// What is shown lives in the URL's fragment, so each view has a link and Back works.

/** @typedef {Record<string, string | undefined>} Place */

/** @type {Place} */
let place = {};
let pendingSave = 0;

function readPlace() {
	clearTimeout(pendingSave);
	place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Place} target */
function fragmentOf(target) {
	const parameters = new URLSearchParams();
	for (const [key, value] of Object.entries(target)) if (value) parameters.set(key, value);
	return "#" + parameters;
}

const savePlace = () => history.replaceState(null, "", fragmentOf(place));

/**
 * A change within a view. Browsers ration these, so a held key saves only its last.
 * @param {Place} changes
 */
function remember(changes) {
	Object.assign(place, changes);
	clearTimeout(pendingSave);
	pendingSave = setTimeout(savePlace, 150);
}

/**
 * Another view, which keeps only the event and the function.
 * @param {Place} changes
 */
function go(changes) {
	const { event, fn, code } = place;
	savePlace();
	history.pushState(null, "", fragmentOf({ event, fn, code, ...changes }));
	showPlace();
}

/** @param {Place} changes @param {(Node | string)[]} children */
function link(changes, ...children) {
	const anchor = make("a", "", ...children);
	anchor.href = fragmentOf({ event: place.event, ...changes });
	anchor.onclick = event => {
		if (event.ctrlKey || event.metaKey) return;
		event.preventDefault();
		go(changes);
	};
	return anchor;
}

/**
 * The part of a place that chooses a function.
 * @param {Section} section
 * @param {number} index
 * @param {number} [listing]
 * @returns {Place}
 */
function placeOfFunction(section, index, listing = section.functions[index]?.listing ?? -1) {
	const one = section.functions[index];
	return { fn: one && one.kind !== "thread" ? one.name : "", code: listing < 0 ? "" : String(listing) };
}

/**
 * Tests for the search text: plain and of any case, or a /regular expression/.
 * @returns {(text: string) => boolean}
 */
function searchTest() {
	const typed = place.q ?? "";
	try {
		const pattern = /^\/.+\/$/.test(typed) && new RegExp(typed.slice(1, -1), "i");
		if (pattern) return text => pattern.test(text);
	} catch {
		// What is no valid expression is looked for as it stands.
	}
	const lower = typed.toLowerCase();
	return text => text.toLowerCase().includes(lower);
}
