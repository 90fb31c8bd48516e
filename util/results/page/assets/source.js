// SPDX-License-Identifier: GPL-2.0-only
// @ts-check
// The source with its costs, and the lines that matter most. As in "report --annotate", a line's
// cost includes its helpers, and the BPF functions that it calls are counted apart.

const TOP_LINES = 5;

class Line {
	cost = new Cost();
	callees = new Cost();
	hasCode = false;
	ran = false; // in any scenario
	untested = false;
	row = element("tr", "");

	/** @param {Frame} frame @param {boolean} gone Only the old profile has it. */
	constructor(frame, gone) {
		this.frame = frame;
		this.gone = gone;
	}

	get neverRan() {
		return this.hasCode && !this.ran;
	}

	show() {
		this.row.tabIndex = -1;
		this.row.focus({ preventScroll: true });
		this.row.scrollIntoView({ block: "center" });
	}
}

/**
 * Returns the lines of the programs that the runs have reached, each once.
 * @param {View} view
 */
function collectLines({ kernel, calls, coverage }) {
	/** @type {Map<string, Line>} */
	const lines = new Map();
	const untested = new Set(kernel.untested);
	/** @param {number} id */
	const lineOf = id => {
		const frame = kernel.frames[id];
		const gone = id >= kernel.firstOldFrame;

		return findOrAdd(lines, JSON.stringify([frame.file, frame.line, gone]), () => new Line(frame, gone));
	};

	for (const call of calls) {
		const owner = call.stack.find(({ frame }) => !["map", "helper", "kernel"].includes(frame.kind));

		for (const caller of call.stack.filter(({ frame }) => frame.kind === "line")) {
			const line = lineOf(caller.id);

			(caller === owner ? line.cost : line.callees).add(call.self);
		}
	}
	for (const [id, ran] of coverage.flatMap(prog => prog.lines)) {
		const line = lineOf(id);

		line.hasCode = true;
		line.ran ||= ran > 0;
		line.untested ||= untested.has(id);
	}
	return [...lines.values()].filter(line => !line.gone || line.cost.old || line.callees.old);
}

/** @param {View} view @param {Line} line @param {string} text @param {number} most */
function fillRow(view, line, text, most) {
	const { cost, callees } = line;
	let remark = element("td", "number muted", callees.now ? number(callees.now) : "");

	if (view.compared && callees.change)
		remark.append(` (${describeChange(callees)})`);
	if (line.neverRan) {
		remark = element("td", "number note", line.untested ? "new, never ran" : "never ran");
		line.row.className = "never";
	} else if (view.compared) {
		line.row.className = ["shrunk", "", "grown"][cost.trend + 1];
	}
	line.row.append(...costCells(view, cost, most), remark,
			element("td", "number muted", String(line.frame.line)),
			element("td", line.hasCode || cost.now || cost.old ? "" : "muted", text));
}

/** @param {View} view @param {string} title @param {Line[]} lines @param {Map<number, string>} texts */
function drawFile(view, title, lines, texts) {
	const withCode = new Set(lines.map(line => line.frame.line));
	const most = lines.reduce((max, line) => Math.max(max, line.cost.now), 0);
	const all = [...lines];

	// The text is for all programs, so only what is near to this one's code is shown.
	for (const at of texts.keys()) {
		if (!withCode.has(at) && [-3, -2, -1, 1, 2, 3].some(step => withCode.has(at + step)))
			all.push(new Line({ ...lines[0].frame, line: at }, false));
	}
	all.sort((a, b) => a.frame.line - b.frame.line);
	all.forEach((line, i) => {
		fillRow(view, line, texts.get(line.frame.line) ?? line.frame.name, most);
		line.row.classList.toggle("gap", i > 0 && texts.size > 0 && all[i - 1].frame.line + 1 < line.frame.line);
	});
	return element("div", "", element("h3", "", title),
		       table("code", [...costTitles(view), ...numberTitles("callees", "line"), element("th", "")],
			     all.map(line => line.row)));
}

/** @param {View} view @param {Line[]} lines */
function drawSource(view, lines) {
	const section = byId("source");

	section.replaceChildren(lines.length ? element("h2", "", "Source") : "");
	for (const { prog, percent } of view.coverage)
		section.append(element("p", "muted",
			`All scenarios together ran ${percent.toFixed(1)}% of the instructions of ${prog}.`));
	for (const [file, texts] of view.kernel.files) {
		const own = lines.filter(line => !line.gone && line.frame.file === file);
		const title = texts.length ? file : `${file} (only the lines with code: no file matched them)`;

		if (own.length)
			section.append(drawFile(view, title, own, new Map(texts)));
	}
	const gone = lines.filter(line => line.gone);

	for (const file of new Set(gone.map(line => line.frame.file)))
		section.append(drawFile(view, `${file} (only in the old profile)`,
					gone.filter(line => line.frame.file === file), new Map()));
}

/** @param {View} view @param {Line[]} lines */
function drawTopLines(view, lines) {
	/** @param {Line} line */
	const weight = ({ cost }) => view.compared ? Math.abs(cost.trend * cost.change) : cost.now;
	const ranked = lines.filter(weight).sort((a, b) => weight(b) - weight(a));
	const untested = lines.filter(line => line.untested);
	const rows = [...ranked.slice(0, TOP_LINES), ...untested.slice(0, TOP_LINES)].map(line =>
		element("tr", "", ...costCells(view, line.cost, view.root.total.now),
			element("td", "", button("link", describePlace(line.frame), () => line.show())),
			element("td", "", element("span", "note", line.untested ? "new, never ran  " : ""),
				element(line.gone && view.kernel.exact ? "del" : "span", "", line.frame.name))));
	const more = ranked.length + untested.length - rows.length;

	byId("lines").replaceChildren();
	if (rows.length)
		byId("lines").append(
			element("h2", "", view.compared ? "The lines that changed most" : "The lines that cost most"),
			table("code", [...costTitles(view), element("th", "", "line"), element("th", "")], rows),
			more ? element("p", "muted", `The source below has ${more} more.`) : "");
}
