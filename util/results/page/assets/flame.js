// SPDX-License-Identifier: GPL-2.0-only
// @ts-check
// The flame graph, with callers above callees. Each frame is a button, and one of them is in the
// order of the Tab key; the arrow keys lead to the others.

const ROW_HEIGHT = 22;
const NARROWEST = 0.001; // of the graph's width
const NARROWEST_WITH_TEXT = 0.025;

class Flame {
	/** @type {Map<Call, HTMLElement>} in the order of drawing */
	buttons = new Map();
	search = /** @type {HTMLInputElement} */ (byId("search"));

	/** @param {View} view */
	constructor(view) {
		this.view = view;
		this.search.oninput = () => this.highlight();
		byId("reset").onclick = () => this.zoom(view.root).focus();
		byId("legend").textContent = "A click or Enter zooms, the arrow keys move, and Escape resets. " +
			(view.compared ? "Widths are the new costs. Red has grown, and blue has shrunk." :
					 "Orange is BPF code, green is a map, and blue is the kernel.");
		this.zoom(view.root);
	}

	/** @param {Call} call @returns {HTMLElement} its button */
	zoom(call) {
		const outer = call.stack.slice(1).reverse();

		this.buttons.clear();
		byId("flame").replaceChildren();
		outer.forEach((caller, depth) => this.drawFrame(caller, depth, 0, 1).classList.add("outer"));
		byId("flame").style.height = `${this.drawTree(call, outer.length, 0, 1) * ROW_HEIGHT}px`;
		byId("reset").toggleAttribute("disabled", !call.parent);
		this.highlight();
		return this.select(call);
	}

	/**
	 * @param {Call} call @param {number} depth @param {number} left @param {number} width
	 * @returns {number} the depth below its deepest frame
	 */
	drawTree(call, depth, left, width) {
		let end = depth + 1;

		this.drawFrame(call, depth, left, width);
		for (const child of [...call.children.values()].sort((a, b) => b.total.now - a.total.now)) {
			const part = width * child.total.now / (call.total.now || 1);

			if (part < NARROWEST)
				break;
			end = Math.max(end, this.drawTree(child, depth + 1, left, part));
			left += part;
		}
		return end;
	}

	/** @param {Call} call @param {number} depth @param {number} left @param {number} width */
	drawFrame(call, depth, left, width) {
		const { kind, line, name } = call.frame;
		const made = button("", kind === "line" ? `${line}: ${name}` : name, () => this.zoom(call).focus());

		made.style.top = `${depth * ROW_HEIGHT}px`;
		made.style.left = `${100 * left}%`;
		made.style.width = `${100 * width}%`;
		made.style.setProperty("--fill", this.colour(call));
		made.classList.toggle("narrow", width < NARROWEST_WITH_TEXT);
		made.tabIndex = -1;
		made.onfocus = () => this.select(call);
		made.onmouseenter = () => this.describe(call);
		made.onkeydown = event => this.onKey(event, call);
		this.buttons.set(call, made);
		byId("flame").append(made);
		return made;
	}

	/** @param {Frame} frame */
	static label(frame) {
		return frame.kind === "line" ? `${describePlace(frame)}  ${frame.name}` : frame.name;
	}

	/** @param {Call} call */
	colour({ frame, total }) {
		if (this.view.compared && total.trend) {
			const strength = 25 + 75 * Math.abs(total.change) / Math.max(total.now, total.old);

			return `color-mix(in srgb, var(--${total.trend > 0 ? "more" : "less"}) ${strength}%, var(--same))`;
		}
		if (this.view.compared)
			return "var(--same)";
		if (frame.kind === "helper" || frame.kind === "kernel")
			return "var(--kernel)";
		return frame.kind === "map" ? "var(--map)" : "var(--own)";
	}

	/** @param {Cost} cost */
	share(cost) {
		return `${(100 * cost.now / (this.view.root.total.now || 1)).toFixed(1)}%`;
	}

	/** @param {Call} call */
	describe({ frame, total }) {
		byId("detail").replaceChildren(
			element("b", "", Flame.label(frame)), element("br", ""),
			element("span", "", `${describeCost(this.view, total)} ${this.view.unit}, ${this.share(total)}`));
	}

	/** @param {Call} call */
	select(call) {
		for (const [other, made] of this.buttons)
			made.tabIndex = other === call ? 0 : -1;
		this.describe(call);
		return /** @type {HTMLElement} */ (this.buttons.get(call));
	}

	/** @param {KeyboardEvent} event @param {Call} call */
	onKey(event, call) {
		const drawn = [...this.buttons.keys()];
		const level = drawn.filter(other => other.stack.length === call.stack.length);
		/** @type {Record<string, Call | null | undefined>} */
		const neighbours = {
			ArrowUp: call.parent,
			ArrowDown: drawn.find(other => other.parent === call),
			ArrowLeft: level[level.indexOf(call) - 1],
			ArrowRight: level[level.indexOf(call) + 1],
		};

		if (event.key === "Escape")
			this.zoom(this.view.root).focus();
		if (event.key in neighbours && !event.altKey) {
			event.preventDefault();
			this.buttons.get(neighbours[event.key] ?? call)?.focus();
		}
	}

	/** The sum also has the frames that are too narrow to draw, and counts none twice. */
	highlight() {
		const text = this.search.value.toLowerCase();
		const found = new Set(this.view.calls.filter(
			call => text && Flame.label(call.frame).toLowerCase().includes(text)));
		const sum = new Cost();

		for (const call of found) {
			if (!call.parent?.stack.some(caller => found.has(caller)))
				sum.add(call.total);
		}
		for (const [call, made] of this.buttons)
			made.classList.toggle("match", found.has(call));
		byId("matches").textContent = text && `${describeCost(this.view, sum)}, ${this.share(sum)}`;
	}
}
