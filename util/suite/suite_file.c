// SPDX-License-Identifier: GPL-2.0-only
#include "suite/suite_file.h"

#include "suite/input_reader.h"
#include "suite/prog_choice.h"
#include "suite/state_reader.h"

#define NAME_MAX_LEN 200
#define CPU_MAX	     65535
#define CLOCK_MAX    (1ULL << 62)

/* Each scenario gets a copy of the doubts that all share, and the results get one too. */
#define DOUBT_MAX_LEN	2048
#define DOUBT_MIN_SIZE	100 /* that a short one counts as */
#define DOUBTS_MAX_SIZE (16 * MIB)

#define INPUT_KEYS "prog", "data", "pcap", "packet", "ctx"
#define SCENARIO_KEYS                                                                             \
	INPUT_KEYS, "set", "map", "map-size", "setup", "cold", "clock", "expect", "max-increase", \
		"max", "strict", "allow", "doubts", "optional"

struct reader {
	const struct suite_request *request;
	struct suite *suite;
	struct objects objects;
	struct input_reader inputs;
	struct node *layers[NR_LAYERS]; /* each may be NULL */
	struct state_summary summaries[NR_LAYERS];
	struct doubts shared_doubts; /* from the top of the suite, and from the options */
	struct input_users all_users;
	size_t state_bytes, doubt_bytes;
};

struct node *suite_file__load(struct document *document, const char *path)
{
	__cleanup(blob__exit) struct blob text = {};

	if (blob__read(&text, path, "suite", SUITE_MAX_SIZE))
		return NULL;
	if (!blob__to_text(&text))
		return document__parse_file(document, text.data, path);
	log__print(LOG_ERROR, "the suite '%s' is not text" HINT "save a suite as YAML, in UTF-8",
		   path);
	return NULL;
}

static struct node *last(const struct reader *reader, const char *key)
{
	return first_of(node__get(reader->layers[LAYER_OPTIONS], key),
			node__get(reader->layers[LAYER_OWN], key),
			node__get(reader->layers[LAYER_TOP], key));
}

static int read_flag(const struct reader *reader, const char *key, bool *value)
{
	const struct node *node = last(reader, key);

	return node ? node__to_bool(node, key, value) : 0;
}

static int read_state(struct reader *reader, enum layer layer, struct state *state,
		      struct doubts *doubts)
{
	struct state_reader state_reader = { &reader->objects, (int)reader->suite->placement.home,
					     .doubts = doubts, .layers = reader->layers,
					     .state = state };
	int err = 0;

	if (layer != LAYER_OWN)
		state_reader.scenarios = node__get(reader->layers[LAYER_TOP], "scenarios");
	if (layer != LAYER_OPTIONS)
		err = read_flag(reader, "optional", &state_reader.optional);
	err = err ?: state_reader__read(&state_reader, reader->layers[layer]);
	reader->summaries[layer] = state_reader.summary;
	reader->state_bytes += state_reader.summary.bytes;
	if (!err && reader->state_bytes > MAP_ENTRIES_MAX_DATA)
		return pr_err(-EFBIG,
			      "the scenarios have too much state: the limit is %lu MiB in all" HINT
			      "put what they share at the top of the suite",
			      MAP_ENTRIES_MAX_DATA / MIB);
	return err;
}

/* @node is a text, a mapping of events to amounts, or a list of those. */
static int read_rule(struct rules *rules, struct node *node, const char *key,
		     int (*add)(struct rules *rules, const char *text))
{
	int err = 0;

	node__for_each(node, rule) {
		log__at_node(rule);
		if (rule->type != NODE_MAPPING)
			err = first_of(err, node__expect(rule, NODE_SCALAR, key),
				       add(rules, rule->text));
		for (size_t i = 0; i < rule->items.nr && !err; i++) {
			const struct node_item *item = &rule->items.items[i];
			__free char *text = xasprintf("%s=%s", item->key->text,
						      item->value->text ?: "...");

			err = add(rules, text);
		}
	}
	return err;
}

static int read_rules(const struct reader *reader, struct scenario *scenario)
{
	struct rules *rules = &scenario->rules;
	int err = 0;

	for (int layer = LAYER_OWN; layer >= LAYER_TOP && !err; layer--) {
		const struct node *mapping = reader->layers[layer];
		__cleanup(rules__exit) struct rules more = {};

		err = first_of(
			read_rule(&more, node__get(mapping, "max-increase"), "max-increase",
				  rules__add_limit),
			read_rule(&more, node__get(mapping, "max"), "max", rules__add_budget),
			read_rule(&more, node__get(mapping, "allow"), "allow", rules__allow));
		rules__inherit(rules, &more);
	}
	scenario->static_events = reader->request->static_events;
	vec__for_each(&rules->limits, limit)
		scenario->static_events |= static_event__bit(limit->event);
	vec__for_each(&reader->request->rules->limits, limit)
		scenario->static_events |= static_event__bit(limit->event);
	rules->strict = !!scenario->name;
	return err ?: read_flag(reader, "strict", &rules->strict);
}

static int read_doubts(const struct node *mapping, struct doubts *doubts)
{
	node__for_each(node__get(mapping, "doubts"), doubt) {
		log__at_node(doubt);
		if (node__expect(doubt, NODE_SCALAR, "a doubt"))
			return -EINVAL;
		if (doubt_index == DOUBTS_MAX || strlen(doubt->text) > DOUBT_MAX_LEN)
			return pr_err(
				-E2BIG,
				"the doubts are too long: the limit is %d of them, of %d bytes each",
				DOUBTS_MAX, DOUBT_MAX_LEN);
		doubts__add_text(doubts, doubt->text, DOUBT_STATE);
	}
	return 0;
}

static size_t size_of_doubts(const struct doubts *doubts)
{
	size_t size = 0;

	vec__for_each(&doubts->all, doubt)
		size += MAX(strlen(doubt->text), DOUBT_MIN_SIZE);
	return size;
}

static int count_doubts(struct reader *reader, size_t size)
{
	reader->doubt_bytes += size;
	if (reader->doubt_bytes <= DOUBTS_MAX_SIZE)
		return 0;
	return pr_err(
		-E2BIG,
		"the scenarios have too many doubts: the limit is %lu MiB, with those at the top counted for each",
		DOUBTS_MAX_SIZE / MIB);
}

static struct prog_choice choice_for(const struct reader *reader, const struct node *own)
{
	return (struct prog_choice){
		.suite = reader->suite,
		.objects = &reader->objects,
		.named = node__get(own, "prog") ?: node__get(reader->layers[LAYER_TOP], "prog"),
		.selected = node__get(reader->layers[LAYER_OPTIONS], "prog"),
		.static_only = reader->request->static_only,
	};
}

/* A packet at the top of the suite gives the keys that the others leave out. */
static int read_packets(struct reader *reader, const struct node *mapping, struct input *input)
{
	struct node *defaults = node__get(reader->layers[LAYER_TOP], "packet");

	if (defaults && defaults->type != NODE_MAPPING)
		defaults = NULL;
	return input_reader__read(&reader->inputs, mapping, defaults, &input->packets);
}

static int read_input(struct reader *reader, struct input *input)
{
	const struct node *mapping = NULL;
	int err = 0;

	for (int layer = LAYER_TOP; layer < NR_LAYERS; layer++) {
		if (input__find(reader->layers[layer]))
			mapping = reader->layers[layer];
		err = err ?: input__add_context(input, node__get(reader->layers[layer], "ctx"));
	}
	return err ?: read_packets(reader, mapping, input);
}

static void add_input_doubts(struct scenario *scenario, const struct input *input)
{
	if (input->packets)
		doubts__add_all(&scenario->doubts, &input->packets->doubts);
}

/* A name by itself is that of the program. */
static int read_setup(struct reader *reader, struct scenario *scenario, struct node *node,
		      bool *fed)
{
	static const char *const keys[] = { INPUT_KEYS, "feed", NULL };
	bool is_name = node->type == NODE_SCALAR && !node__is_null(node);
	struct node *name = is_name ? node : node__get(node, "prog"),
		    *feed = node__get(node, "feed");
	struct setup *setup = vec__push(&scenario->setups);
	__free char *reason = NULL;
	struct bpf_program *prog;
	int err = is_name ? 0 : node__check_keys(node, keys, "a set-up");

	log__at_node(node);
	setup->input = scenario->input;
	if (*fed)
		setup->input.packets = NULL;
	err = first_of(err, input__add_context(&setup->input, node__get(node, "ctx")),
		       input__find(node) ? read_packets(reader, node, &setup->input) : 0,
		       feed ? node__to_bool(feed, "feed", &setup->feed) : 0);
	*fed |= setup->feed;
	add_input_doubts(scenario, &setup->input);
	if (err || !name)
		return err;
	prog = objects__find_named(&reader->objects, name);
	if (!prog)
		return -ENOENT;
	setup->prog = xstrdup(name->text);
	reason = prog__why_not_runnable(prog);
	if (reason)
		return pr_err(-EINVAL, "%s cannot be a set-up: %s", setup->prog, reason);
	return 0;
}

/* Without @setup, @mapping is the scenario's. */
static int check_input(const struct reader *reader, const struct scenario *scenario,
		       const struct setup *setup, const struct node *mapping)
{
	struct input_users users = {};

	input_users__add(&users, &reader->objects, scenario, setup);
	return input_users__check(&users, mapping);
}

static int read_setups(struct reader *reader, struct scenario *scenario)
{
	const struct node *own_packets = input__find(reader->layers[LAYER_OWN]);
	bool fed = false, packets_used = false;

	for (int layer = LAYER_TOP; layer < NR_LAYERS; layer++) {
		node__for_each(node__get(reader->layers[layer], "setup"), node) {
			const struct setup *setup;

			if (read_setup(reader, scenario, node, &fed))
				return -EINVAL;
			setup = &scenario->setups.items[scenario->setups.nr - 1];
			packets_used |= setup->input.packets == scenario->input.packets;
			if (check_input(reader, scenario, setup, node))
				return -EINVAL;
		}
	}
	if (fed && own_packets && !packets_used) {
		log__at_node(own_packets);
		return pr_err(
			-EINVAL,
			"no program gets these packets, since a set-up feeds its own to the scenario" HINT
			"leave out these, or those of the set-up");
	}
	if (fed)
		scenario->input.packets = NULL;
	return 0;
}

static const struct prog_type_info *type_of(const struct reader *reader, const char *name)
{
	return prog_type_info__find(
		bpf_program__type(objects__find_prog(&reader->objects, name, NULL)));
}

static int read_expect(const struct reader *reader, struct scenario *scenario)
{
	const struct node *node = last(reader, "expect");

	if (!node || node__expect(node, NODE_SCALAR, "expect"))
		return node ? -EINVAL : 0;
	scenario->expect = xstrdup(node->text);
	log__at_node(node);
	if (!scenario->progs.nr && scenario->unrun.nr)
		doubts__add(&scenario->doubts, DOUBT_EXPECT,
			    "%s is expected to return %.64s, and has only been loaded",
			    scenario->unrun.items[0], node->text);
	vec__for_each(&scenario->progs, name) {
		const struct prog_type_info *type_info = type_of(reader, *name);
		__free char *names = NULL;
		u32 verdict;

		if (!prog_type_info__parse_verdict(type_info, node->text, &verdict))
			continue;
		for (int i = 0; type_info->verdicts && type_info->verdicts[i]; i++)
			text__append(&names, "", "%s, ", type_info->verdicts[i]);
		return pr_err(-EINVAL, "'%.64s' is not a verdict of %s" HINT "give %s%sa number",
			      node->text, *name, names ?: "", names ? "or " : "");
	}
	return 0;
}

static int read_scenario(struct reader *reader, const char *name, struct node *own)
{
	struct scenario *scenario = vec__push(&reader->suite->scenarios);
	const struct node *clock;
	int err;

	reader->layers[LAYER_OWN] = own;
	scenario->name = name ? text__utf8(name) : NULL;
	doubts__add_all(&scenario->doubts, &reader->shared_doubts);
	clock = last(reader, "clock");
	scenario->has_clock = !!clock;
	err = first_of(read_rules(reader, scenario), read_doubts(own, &scenario->doubts),
		       read_flag(reader, "cold", &scenario->cold),
		       clock ? node__to_u64(clock, "clock", CLOCK_MAX, &scenario->clock) : 0,
		       read_input(reader, &scenario->input));
	add_input_doubts(scenario, &scenario->input);
	if (reader->objects.all.nr) {
		err = first_of(
			err, read_state(reader, LAYER_OWN, &scenario->state, &scenario->doubts),
			layers__check(suite__layers(reader->suite, scenario), &reader->objects),
			prog_choice__apply(choice_for(reader, own), scenario),
			read_setups(reader, scenario));
		scenario->state_description = state_summary__describe(reader->summaries, scenario);
	} else {
		scenario->state_description = xstrdup("live");
	}
	if (err)
		return err;
	input_users__add(&reader->all_users, &reader->objects, scenario, NULL);
	return first_of(read_expect(reader, scenario), check_input(reader, scenario, NULL, own),
			count_doubts(reader, size_of_doubts(&scenario->doubts)));
}

/* A name that is misspelt must not take its scenario out of the gate. */
static int check_glob(const struct node *scenarios, const char *glob)
{
	struct nearest nearest = { .word = glob };

	vec__for_each(&scenarios->items, item) {
		if (scenario_glob__matches(glob, item->key->text))
			return 0;
		nearest__offer(&nearest, item->key->text);
	}
	if (*nearest.best)
		return pr_err(-ENOENT, "no scenario matches '%.200s'" HINT "did you mean '%s'?",
			      glob, nearest.best);
	return pr_err(-ENOENT, "no scenario matches '%.200s'", glob);
}

static int read_scenarios(struct reader *reader, const struct node *scenarios)
{
	static const char *const keys[] = { SCENARIO_KEYS, NULL };
	const struct rules *rules = reader->request->rules;
	int err = 0;

	vec__for_each(&rules->scenarios, glob)
		err = err ?: check_glob(scenarios, *glob);
	for (size_t i = 0; i < scenarios->items.nr && !err; i++) {
		const struct node_item *item = &scenarios->items.items[i];
		const char *name = item->key->text;

		log__at_node(item->key);
		if (!*name || strlen(name) > NAME_MAX_LEN)
			return pr_err(-EINVAL, "the name of a scenario has from 1 to %d bytes",
				      NAME_MAX_LEN);
		err = node__check_keys(item->value, keys, "a scenario");
		if (!err && rules__want_scenario(rules, name) &&
		    prog_choice__is_wanted(choice_for(reader, item->value)))
			err = read_scenario(reader, name, item->value);
	}
	/* The input at the top may be meant for the scenarios that have not been selected. */
	if (!err && reader->suite->scenarios.nr == scenarios->items.nr &&
	    !node__get(reader->layers[LAYER_OPTIONS], "prog"))
		err = input_users__check(&reader->all_users, reader->layers[LAYER_TOP]);
	return err ?: prog_choice__check_selected(choice_for(reader, NULL));
}

/* These keys at the top are read again for each scenario, like an alias. */
static int check_repeats(const struct node *file, size_t nr_scenarios)
{
	static const char *const keys[] = { INPUT_KEYS, "setup", "max-increase", "max", "allow" };
	u64 count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const struct node *node = node__get(file, keys[i]);

		count += node ? node->count : 0;
	}
	if (count * nr_scenarios <= NODE_MAX_COUNT)
		return 0;
	return pr_err(
		-E2BIG,
		"there are too many values: the limit is %d, with the input and rules at the top counted for each scenario",
		NODE_MAX_COUNT);
}

/* The version comes first, since a newer one may have keys that we do not know. */
static int check_file(struct reader *reader, const struct node *file)
{
	static const char *const keys[] = { SCENARIO_KEYS, "version",	"cpu",
					    "type",	   "scenarios", NULL };
	const struct node *version = node__get(file, "version"), *cpu = node__get(file, "cpu");
	const struct node *scenarios = node__get(file, "scenarios");
	u64 number = SUITE_VERSION;

	log__at_node(first_of(version, scenarios, file));
	if (version && node__to_u64(version, "version", UINT32_MAX, &number))
		return -EINVAL;
	if (number != SUITE_VERSION)
		return pr_err(-EINVAL,
			      "the suite has version %llu, and this perf-bpf reads version %d" HINT
			      "use a newer perf-bpf",
			      number, SUITE_VERSION);
	number = 0;
	if (node__check_keys(file, keys, "a suite") ||
	    (cpu && node__to_u64(cpu, "cpu", CPU_MAX, &number)) ||
	    (scenarios && node__expect(scenarios, NODE_MAPPING, "scenarios")))
		return -EINVAL;
	reader->suite->placement.home = number;
	if (!scenarios || !scenarios->items.nr)
		return pr_err(-EINVAL, "the suite has no scenarios" HINT
				       "add some, as in scenarios: {plain: {prog: NAME}}");
	if (scenarios->items.nr > SUITE_MAX_SCENARIOS)
		return pr_err(-E2BIG, "the suite has too many scenarios: the limit is %d",
			      SUITE_MAX_SCENARIOS);
	return first_of(check_repeats(file, scenarios->items.nr),
			read_doubts(file, &reader->shared_doubts));
}

/* The first that matches counts, so those of the options come first. */
static int read_types(struct reader *reader)
{
	static const enum layer order[] = { LAYER_OPTIONS, LAYER_TOP };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		node__for_each(node__get(reader->layers[order[i]], "type"), node) {
			log__at_node(node);
			if (node__expect(node, NODE_SCALAR, "type") ||
			    object_files__add_type(&reader->suite->objects, node->text))
				return -EINVAL;
		}
	}
	return 0;
}

static void reader__exit(struct reader *reader)
{
	objects__exit(&reader->objects);
	keymap__exit(&reader->inputs.by_origin);
	doubts__exit(&reader->shared_doubts);
}

int suite__read(struct suite *suite, const struct suite_request *request)
{
	__cleanup(reader__exit) struct reader reader = {
		request, suite, .inputs.suite = suite,
		.layers = { [LAYER_TOP] = request->file, [LAYER_OPTIONS] = request->options }
	};
	int err = first_of(
		request->file ? check_file(&reader, request->file) : 0, read_types(&reader),
		objects__open(&reader.objects, &suite->objects),
		read_state(&reader, LAYER_TOP, &suite->common, &reader.shared_doubts),
		read_state(&reader, LAYER_OPTIONS, &suite->options, &reader.shared_doubts));

	if (err)
		return err;
	if (request->file)
		err = read_scenarios(&reader, node__get(request->file, "scenarios"));
	else
		err = read_scenario(&reader, NULL, NULL);
	err = err ?: input_users__check(&reader.all_users, request->options);
	if (!err && request->file)
		suite__group_by_load(suite);
	return err;
}
