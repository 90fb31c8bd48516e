// SPDX-License-Identifier: GPL-2.0-only
// @ts-check
// Text, numbers and tables. Every string gets into the page through element(), as a text node.

/** @typedef {Node | string} Content */

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Spells out the characters that would hide text or reorder it.
 * @param {string} text
 */
function printable(text) {
	return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
			    c => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

/** @param {string} tag @param {string} classes @param {Content[]} contents */
function element(tag, classes, ...contents) {
	const made = document.createElement(tag);

	made.className = classes;
	for (const content of contents)
		made.append(typeof content === "string" ? printable(content) : content);
	return made;
}

/** @param {string} classes @param {string} text @param {() => void} action */
function button(classes, text, action) {
	const made = element("button", classes, text);

	made.onclick = action;
	return made;
}

/** @param {string} classes @param {string[]} texts */
function list(classes, texts) {
	return texts.length ? element("ul", classes, ...texts.map(text => element("li", "", text))) : "";
}

/** @param {string} classes @param {HTMLElement[]} titles @param {HTMLElement[]} rows */
function table(classes, titles, rows) {
	const head = element("thead", "", element("tr", "", ...titles));
	const body = element("tbody", "");
	const box = element("div", "scroll", element("table", classes, head, body));

	rows.forEach(row => body.append(row));
	box.tabIndex = 0;
	return box;
}

const LARGE_NUMBERS = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const SMALL_NUMBERS = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** @param {number} value */
function number(value) {
	return (Math.abs(value) < 1 ? SMALL_NUMBERS : LARGE_NUMBERS).format(value);
}

/** @param {Cost} cost */
function describeError(cost) {
	return cost.error ? ` ± ${number(cost.error)}` : "";
}

/** @param {Cost} cost */
function describeChange(cost) {
	return (cost.change > 0 ? "+" : "") + number(cost.change) + describeError(cost);
}

/** @param {View} view @param {Cost} cost */
function describeCost(view, cost) {
	if (!view.compared)
		return number(cost.now) + describeError(cost);
	return `${number(cost.old)} → ${number(cost.now)} (${describeChange(cost)})`;
}

/** @param {Frame} frame */
function describePlace(frame) {
	return `${frame.file.split("/").pop()}:${frame.line}`;
}

/** @param {string[]} titles */
function numberTitles(...titles) {
	return titles.map(title => element("th", "number", title));
}

/** @param {View} view */
function costTitles(view) {
	const mark = view.event.estimated ? " (est.)" : "";

	return view.compared ? numberTitles("old", "new", "change" + mark) : numberTitles("cost" + mark);
}

/**
 * The cells below costTitles(). A bar shows the cost as a share of `most`.
 * @param {View} view @param {Cost} cost @param {number} most
 */
function costCells(view, cost, most) {
	const error = view.compared ? "" : describeError(cost);
	const now = element("td", "number heat", cost.now ? number(cost.now) + error : "");

	now.style.setProperty("--share", `${100 * cost.now / (most || 1)}%`);
	if (!view.compared)
		return [now];
	return [
		element("td", "number muted", cost.old ? number(cost.old) : ""),
		now,
		element("td", "number " + ["less", "muted", "more"][cost.trend + 1],
			cost.change ? describeChange(cost) : ""),
	];
}
