# SPDX-License-Identifier: GPL-2.0-only
#
# Saved results of known cost. A profile has 4 runs, and a cycle takes two instructions.

# The input has {text, line, cost} for each line, and "map" if all of its cost is in one.
def profile($scenario):
	def node($parent; $frame; $cost): "\($parent) \($frame) \(4 * $cost) 4 0 \(2 * $cost)";
	length as $nr | {
		"prog-name": "filter", $scenario, runs: 4, samples: 0, empty: 0, "further-empty": [0, 0],
		counted: true, notes: [], cgroups: [],
		maps: [.[] | select(.map) | {name: .map, bytes: 4096, "max-entries": 64, entries: 7}],
		stacks: ([node(-1; 0; 0), node(0; 1; 0)] + [to_entries[] | (.key + 2) as $at | .value |
			node(1; $at; if .map then 0 else .cost end)] + [to_entries[] | select(.value.map) |
			node(.key + 2; $nr + 2; .value.cost)])
	};

def result: {programs: {filter: {runs: 4, verdicts: {XDP_PASS: 4}, events: {instructions:
	(map(.cost) | add | {state: "counted", source: "emulated", unit: "", "per-run": ., overhead: 0,
			     floor: 0, exact: true, samples: [.]})}}}};

# The input has the lines of each scenario, by its name.
def results($model): first(.[]) as $lines | {
	format: "perf-bpf-results", version: 2, programs: {}, scenarios: map_values(result),
	environment: {arch: "x86_64", kernel: "6.12.0", source: "emulated", counts: "net", $model},
	inventory: {map: {flows: {max_entries: "\($lines | length)"}}, program: {}},
	profile: {
		version: 2, event: "instructions", unit: "", exact: true, notes: [],
		"further-events": [{event: ("cache-lines", "cycles"), unit: ""}],
		frames: ([{kind: ("prog", "function"), name: "filter"}] +
			[$lines[] | {kind: "line", name: .text, function: "filter", file: "filter.c", line}] +
			[$lines[] | select(.map) | {kind: "map", name: .map}]),
		programs: [to_entries[] | .key as $name | .value | profile($name)],
		coverage: [$lines | {"prog-name": "filter", insns: length, ran: map(select(.cost > 0)) | length,
			lines: [to_entries[] | "\(.key + 2) 1 \([.value.cost, 1] | min)"]}]
	}
};
