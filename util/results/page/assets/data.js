// SPDX-License-Identifier: GPL-2.0-only
// @ts-check
// The document that util/results/page writes, and the sums that the views need of it.
// The scripts of this folder are joined into one, so they share their names.

/**
 * @typedef {object} Page
 * @property {boolean} compared
 * @property {?string} event The one to show first.
 * @property {Table} table
 * @property {Kernel[]} kernels
 *
 * @typedef {object} Table
 * @property {string} verdict
 * @property {string} outcome
 * @property {{title: string, numeric: boolean}[]} columns
 * @property {Row[]} rows
 * @property {string[]} notes
 * @property {string[]} differences
 *
 * @typedef {object} Row
 * @property {?string} kernel
 * @property {?string} scenario
 * @property {string} prog
 * @property {string} event
 * @property {string} outcome
 * @property {string[]} cells
 *
 * @typedef {object} Kernel
 * @property {string} release
 * @property {string} arch
 * @property {boolean} exact
 * @property {string[]} notes
 * @property {{name: string, unit: string, estimated: boolean, static: boolean}[]} events
 * @property {Frame[]} frames
 * @property {number} firstOldFrame From here on, only the old profiles have the frames.
 * @property {number[]} untested The frames of new or changed lines that never ran.
 * @property {{prog: string, percent: number, lines: [number, number][]}[]} coverage
 *	A line is a frame, and the number of its instructions that ran.
 * @property {[string, [number, string][]][]} files The text of each, by line, if it was found.
 * @property {Profile[]} profiles
 *
 * @typedef {{kind: string, name: string, file: string, line: number}} Frame
 *
 * @typedef {object} Profile
 * @property {string} prog
 * @property {string} scenario
 * @property {boolean} counted
 * @property {string[]} notes
 * @property {Record<string, Record<string, number | undefined>>} maps
 * @property {Stacks} now
 * @property {Stacks} [old]
 *
 * @typedef {object} Stacks A tree in which a parent precedes its children.
 * @property {number} runs
 * @property {number} samples
 * @property {number[]} empty By event: the cost of an empty program.
 * @property {number[]} parents
 * @property {number[]} frames
 * @property {(?number[])[]} values By event and node: the cost of all runs, without the children.
 * @property {number[]} [variances]
 */

/** @returns {Promise<Page>} */
function readPage() {
	const bytes = Uint8Array.from(atob(byId("data").textContent ?? ""), c => c.charCodeAt(0));
	// @ts-ignore: TypeScript before 5.1 does not know this class.
	const inflate = new DecompressionStream("deflate");

	return new Response(new Response(bytes).body?.pipeThrough(inflate)).json();
}

/** The figures of one run. */
class Cost {
	now = 0;
	old = 0;
	variance = 0; // of the new figure; in a comparison, of the change

	/** @param {Cost} other */
	add(other) {
		this.now += other.now;
		this.old += other.old;
		this.variance += other.variance;
	}

	/** Half of the 95% interval. */
	get error() {
		return 1.96 * Math.sqrt(this.variance);
	}

	/** It is 0 where rounding alone has made a difference. */
	get change() {
		return Math.abs(this.now - this.old) > 1e-6 ? this.now - this.old : 0;
	}

	/** Whether it has grown (1) or shrunk (-1) by more than the noise. */
	get trend() {
		return Math.abs(this.change) > this.error ? Math.sign(this.change) : 0;
	}
}

/** A frame below its callers, with its old and new costs. */
class Call {
	self = new Cost();
	total = new Cost();
	/** @type {Map<number, Call>} */
	children = new Map();

	/** @param {?Call} parent @param {number} id @param {Frame} frame */
	constructor(parent, id, frame) {
		this.parent = parent;
		this.id = id;
		this.frame = frame;
	}

	/** @returns {Call[]} this one, and then its callers */
	get stack() {
		return [this, ...this.parent?.stack ?? []];
	}
}

/** One event of one profile. */
class View {
	root = new Call(null, -1, { kind: "prog", name: "all", file: "", line: 0 });
	/** @type {Call[]} */
	calls = [];

	/** @param {Kernel} kernel @param {Profile} profile @param {number} event */
	constructor(kernel, profile, event) {
		this.kernel = kernel;
		this.profile = profile;
		this.event = kernel.events[event];
		this.compared = Boolean(profile.old?.values[event]);
		this.addStacks(profile.now, event, "now");
		if (profile.old && this.compared)
			this.addStacks(profile.old, event, "old");
		for (const call of [...this.calls].reverse()) {
			call.total.add(call.self);
			call.parent?.total.add(call.total);
		}
	}

	/** @param {Stacks} stacks @param {number} event @param {"now" | "old"} side */
	addStacks(stacks, event, side) {
		const runs = stacks.runs || 1;
		/** @type {Call[]} */
		const calls = [];

		stacks.frames.forEach((id, i) => {
			const parent = calls[stacks.parents[i]] ?? this.root;
			let call = parent.children.get(id);

			if (!call) {
				call = new Call(parent, id, this.kernel.frames[id]);
				parent.children.set(id, call);
				this.calls.push(call);
			}
			call.self[side] += (stacks.values[event]?.[i] ?? 0) / runs;
			call.self.variance += (stacks.variances?.[i] ?? 0) / runs ** 2;
			calls.push(call);
		});
	}

	/** That of the programs that the runs have reached, where it is known. */
	get coverage() {
		return this.kernel.coverage.filter(({ prog, lines }) =>
			lines.length && this.calls.some(({ frame }) => frame.kind === "prog" && frame.name === prog));
	}

	/** The name of the event, with a mark if it is an estimate. */
	get unit() {
		return this.event.name + (this.event.estimated ? " (estimated)" : "");
	}
}

/**
 * @template K, V
 * @param {Map<K, V>} map @param {K} key @param {() => V} make
 */
function findOrAdd(map, key, make) {
	const value = map.get(key) ?? make();

	map.set(key, value);
	return value;
}
