// SPDX-License-Identifier: GPL-2.0-only
// @ts-check
// The verdict, the table, and the choice of a profile and an event. One profile is drawn at a time.

const SHORT_TABLE = 8; // rows

/** @param {Row} row */
function fails(row) {
	return row.outcome === "regression" || row.outcome === "cannot-judge";
}

/**
 * On a narrow screen the table has no head, and each figure shows its title.
 * @param {string} title @param {string} text
 */
function figureCell(title, text) {
	const cell = element("td", "number", text);

	if (title !== "%")
		cell.dataset.title = title;
	return cell;
}

/** @param {View} view */
function drawMaps(view) {
	const figures = new Map(Object.entries(view.profile.maps));
	/** @type {Map<string, Cost>} */
	const costs = new Map();
	/** @param {number | undefined} value */
	const count = value => value?.toLocaleString("en") ?? "";

	for (const call of view.calls) {
		// What a helper calls back is not in its map.
		const owner = call.stack.find(({ frame }) => frame.kind === "map" || frame.kind === "function");

		if (owner?.frame.kind === "map")
			findOrAdd(costs, owner.frame.name, () => new Cost()).add(call.self);
	}
	const rows = [...costs].sort((a, b) => b[1].now - a[1].now).map(([name, cost]) => {
		const map = figures.get(name) ?? {};
		const misses = view.kernel.events.some(event => event.name === "cache-misses");
		const cells = [misses ? map["cache-misses"] : undefined, map["cache-lines"], map.bytes,
			       map.entries, map["max-entries"]];

		return element("tr", "", element("td", "", name), ...costCells(view, cost, view.root.total.now),
			       ...cells.map(value => element("td", "number", count(value))), element("td", ""));
	});
	const titles = [element("th", "", "map"), ...costTitles(view),
			...numberTitles("misses (est.)", "cache lines", "bytes", "entries", "at most", "")];

	byId("maps").replaceChildren(...rows.length ? [element("h2", "", "Maps"), table("code", titles, rows)] : []);
}

/** @param {View} view */
function describeTotal({ kernel, profile, event }) {
	const empty = profile.now.empty[kernel.events.indexOf(event)];
	const scope = profile.now.runs && !event.static ? " a run" : " in all";

	if (!kernel.exact)
		return `${scope}, from ${profile.now.samples.toLocaleString("en")} samples`;
	return scope + (empty ? `, with the ${empty} of an empty program` : "");
}

class App {
	choice = /** @type {HTMLSelectElement} */ (byId("choice"));
	allRows = false;

	/** @param {Page} page */
	constructor(page) {
		const rows = page.table.rows;

		this.page = page;
		this.profiles = page.kernels.flatMap(kernel => kernel.profiles.map(profile => ({ kernel, profile })));
		this.rows = [...rows.filter(fails), ...rows.filter(row => !fails(row))];

		const first = this.rows.find(row => this.profileOf(row) >= 0);

		this.event = page.event ?? (first && fails(first) ? first.event : "");
		this.drawVerdict();
		this.drawChoice(first ? this.profileOf(first) : 0);
		this.drawProfile();
		this.drawTable();
	}

	/**
	 * Returns a position in this.profiles, or -1.
	 * @param {Row} row
	 */
	profileOf(row) {
		return this.profiles.findIndex(({ kernel, profile }) =>
			profile.prog === row.prog && profile.scenario === (row.scenario ?? "") &&
			kernel.release === (row.kernel ?? kernel.release));
	}

	drawVerdict() {
		const { compared, kernels, table: { verdict, outcome, differences } } = this.page;
		const gated = this.rows.filter(row => row.outcome !== "not-gated");
		const machines = kernels.map(kernel => `${kernel.release} ${kernel.arch}`.trim()).join(", ");
		const passed = `${gated.filter(row => !fails(row)).length} of ${gated.length} gated figures pass. `;

		document.title = byId("verdict").textContent = compared ? `BPF cost: ${verdict}` : "BPF cost";
		byId("verdict").parentElement?.classList.add(outcome);
		byId("summary").textContent = printable((gated.length ? passed : "") + (machines && `Linux ${machines}`));
		if (differences.length)
			byId("differences").append(element("h2", "", "What else has changed"), list("code", differences));
	}

	/** @param {number} selected */
	drawChoice(selected) {
		for (const { kernel, profile } of this.profiles) {
			const names = [this.page.kernels.length > 1 && kernel.release, profile.scenario, profile.prog];

			this.choice.append(element("option", "", names.filter(Boolean).join(": ")));
		}
		this.choice.selectedIndex = selected;
		this.choice.onchange = () => this.drawProfile();
	}

	/** @param {string} title */
	titleOf(title) {
		return this.page.compared ? title : { new: "cost", result: "" }[title] ?? title;
	}

	/** @param {Row} row @param {number} column */
	drawCell(row, column) {
		const { title, numeric } = this.page.table.columns[column];
		const text = row.cells[column];
		const profile = title === "program" ? this.profileOf(row) : -1;

		if (numeric)
			return figureCell(this.titleOf(title), text);
		if (profile < 0)
			return element("td", title === "result" ? row.outcome : "", text);
		return element("td", "", button("link", text, () => {
			this.choice.selectedIndex = profile;
			this.event = row.event;
			this.drawProfile();
			this.choice.focus();
			byId("profile").scrollIntoView();
		}));
	}

	/** A long table starts with the rows that are gated, or else with those of its first event. */
	drawTable() {
		const { columns, notes } = this.page.table;
		const gated = this.rows.filter(row => row.outcome !== "not-gated");
		const brief = gated.length ? gated : this.rows.filter(row => row.event === this.rows[0].event);
		const rows = this.allRows || this.rows.length <= SHORT_TABLE ? this.rows : brief;
		const used = [...columns.keys()].filter(
			i => i === columns.length - 1 || rows.some(row => !["", "-"].includes(row.cells[i])));
		const titles = used.map(i => columns[i]).map(
			({ title, numeric }) => element("th", numeric ? "number" : "", this.titleOf(title)));
		const body = rows.map(row => element("tr", "", ...used.map(i => this.drawCell(row, i))));
		const more = button("link", `Show all ${this.rows.length} rows`, () => {
			this.allRows = true;
			this.drawTable();
			byId("results").querySelector("div")?.focus();
		});

		byId("results").replaceChildren(rows.length ? table("", titles, body) : "",
						rows.length < this.rows.length ? element("p", "", more) : "",
						list("note", notes),
						list("note", this.profiles.length ? [] : this.page.kernels[0].notes));
	}

	/** @param {View} view */
	drawEvents(view) {
		byId("events").replaceChildren(...view.kernel.events.map((event, i) => {
			const made = button("", event.name + (event.estimated ? " (est.)" : ""), () => {
				this.event = event.name;
				this.drawProfile();
				byId("events").querySelectorAll("button")[i].focus();
			});

			made.setAttribute("aria-pressed", String(event === view.event));
			return made;
		}));
	}

	drawProfile() {
		if (!this.profiles.length)
			return;

		const { kernel, profile } = this.profiles[this.choice.selectedIndex];
		const event = Math.max(kernel.events.findIndex(({ name }) => name === this.event), 0);
		const view = new View(kernel, profile, event);
		const lines = collectLines(view);
		const notes = [...kernel.notes, ...profile.notes];
		const unit = view.event.unit ? `${view.event.unit} of ${view.unit}` : view.unit;

		if (this.page.compared && !view.compared)
			notes.push("there is no old profile to compare this one with, so only new costs are shown");
		byId("profile").hidden = false;
		byId("costs").hidden = !profile.counted;
		byId("notes").replaceChildren(list("note", notes));
		byId("total").replaceChildren(!profile.counted ? "Its cost was not counted." :
			element("span", "", element("b", "", describeCost(view, view.root.total)),
				` ${unit}${describeTotal(view)}`));
		this.drawEvents(view);
		new Flame(view);
		drawTopLines(view, lines);
		drawSource(view, lines);
		drawMaps(view);
	}
}

document.addEventListener("keydown", event => {
	if (event.key === "/" && event.target !== byId("search")) {
		event.preventDefault();
		byId("search").focus();
	}
});
readPage().then(page => new App(page));
