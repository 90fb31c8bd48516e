// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf bench: what a run of a program costs, by test runs here or in an emulator. */
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "bench/bench.h"
#include "bench/guest_memory.h"
#include "bench/load/inventory.h"
#include "bench/native/native.h"
#include "builtin.h"
#include "model/emulated_event.h"
#include "profile/coverage.h"
#include "profile/print.h"
#include "results/gate.h"
#include "results/print/table.h"
#include "session/kernels.h"
#include "suite/suite_file.h"

#define DEFAULT_DURATION 500
#define DEFAULT_TIMEOUT	 60
#define PROFILE_ROWS	 10 /* that are shown if the rest is saved */

struct bench_opts {
	struct bench_config bench;
	struct printer_config output;
	struct gate_config gate;
	const char *suite;
	str_list_t loaded, events, scenarios;
	u32 static_events;

	/* These are keys of a suite too. */
	str_list_t progs, data, pcap, packets, context, settings, maps, sizes, setups, types;
	const char *expect, *clock;
	bool cold;
	struct document document;
	struct node *keys;
};

#define O	 struct bench_opts
#define EMULATOR bench.emulator

static const struct opt bench_opts[] = {
	OPT_HEADING("What to measure"),
	OPT_STRING(0, "suite", O, suite, "FILE", "measure the scenarios of this YAML file"),
	ONLY_SCENARIO_OPT(O, scenarios),
	ONLY_PROG_OPT(O, progs),
	OPT_LIST(0, "type", O, types, "[SECTION=]TYPE",
		 "the type of programs in sections that libbpf does not know"),
	PROGS_OPT(O, loaded),
	OPT_FLAG(0, "force", O, bench.force, "with -b, let test runs change maps that are in use"),
	OPT_LIST('e', "event", O, events, "EVENTS",
		 "count these events, or sizes such as verified_insns"),
	OPT_NUMBER(0, "duration", O, bench.duration_ms, "MS", 1, 600000,
		   "measure each program for at least so long (default: 500)"),
	OPT_NUMBER(0, "cpus", O, EMULATOR.cpus, "N", 1, PLACEMENT_CPUS_MAX,
		   "spread the packets over so many CPUs, by flow"),
	OPT_FLAG(0, "hist", O, bench.suite.hist, "show how the cost varies over the packets"),

	OPT_HEADING("Input"),
	OPT_LIST(0, "data", O, data, "FILE", "run on this Ethernet frame, and not on a UDP packet"),
	OPT_LIST(0, "pcap", O, pcap, "FILE", "run on each packet of a pcap or pcapng capture"),
	OPT_LIST(0, "packet", O, packets, "KEY=VALUE,...",
		 "build packets, as in proto=tcp,dport=80,sport=1..500"),
	OPT_LIST(0, "ctx", O, context, "NAME=VALUE", "set a member of the context, such as mark"),
	OPT_STRING(0, "expect", O, expect, "VERDICT", "fail unless every run returns this"),

	OPT_HEADING("State"),
	OPT_LIST(0, "set", O, settings, "NAME=VALUE", "set a global variable, or a part of one"),
	OPT_LIST(0, "map", O, maps, "NAME=FILE",
		 "fill a map or program array from lines of KEY = VALUE"),
	OPT_LIST(0, "map-size", O, sizes, "NAME=N", "set the max_entries of a map"),
	OPT_LIST(0, "setup", O, setups, "NAME", "first run this program, without measuring it"),
	OPT_FLAG(0, "cold", O, cold, "put maps and variables back before each pass"),
	OPT_STRING(0, "clock", O, clock, "NS", "with --emulate, start the programs' clock here"),

	GUEST_OPTS(O, bench.emulate, EMULATOR, "timeout"),
	OPT_STRING(0, "ready", O, bench.loader.ready, "TEXT",
		   "start when COMMAND has printed this, and not when it has ended"),
	COMMAND_OPTS(O, bench.loader.emulate),
	OPT_FLAG(0, "profile", O, bench.suite.profile,
		 "charge each instruction to its line, helper and map"),
	MIN_COVERAGE_OPT(O, gate.min_coverage),

	OPT_HEADING("Output"),
	PRINTER_OPTS(O, output),
	GATE_OPTS(O, gate),
	OPT_END(),
};

/* Each rule is a mistake, and the message for it. */
static int check_options(const struct bench_opts *opts, int nr_operands)
{
	const struct vm_config *emulator = &opts->EMULATOR;
	bool has_verifier = opts->static_events & 1U << STATIC_VERIFIED_INSNS;
	const struct loader_config *loader = &opts->bench.loader;
	const struct emulate_config *extras = &loader->emulate;
	bool loaded = opts->loaded.nr && !loader->command;
	bool has_state = opts->settings.nr || opts->maps.nr || opts->sizes.nr || opts->setups.nr ||
			 opts->cold;
	const struct {
		bool broken;
		const char *message;
	} rules[] = {
		{ (nr_operands && opts->loaded.nr) || (!nr_operands && !loaded && !loader->command),
		  "bench takes one object file or more, or else -b LIST" },
		{ loader->command && !opts->bench.emulate, "a command after -- needs --emulate" },
		{ loader->command && opts->loaded.nr && opts->progs.nr,
		  "-b does not go with --prog" },
		{ !loader->command && (loader->ready || extras->copies.nr || extras->modules.nr ||
				       extras->variables.nr),
		  "--ready, --env, --copy and --module need a command after --" },
		{ loaded && (opts->suite || opts->progs.nr || opts->types.nr || has_state),
		  "--suite, --prog, --type and the options for state need an object file, and do not go with -b" },
		{ opts->bench.force && !loaded, "--force needs -b" },
		{ opts->scenarios.nr && !opts->suite, "--scenario needs --suite" },
		{ opts->clock && !opts->bench.emulate, "--clock needs --emulate" },
		{ opts->bench.suite.profile && !opts->bench.emulate && (loaded || !has_verifier),
		  "--profile needs --emulate, or an object file and -e verified_insns; 'perf-bpf record' profiles a program that is in use" },
		{ opts->gate.min_coverage && !opts->bench.emulate,
		  "--min-coverage needs --emulate" },
		{ opts->bench.suite.profile && !opts->gate.save && !opts->gate.baseline &&
			  !opts->gate.min_coverage && (opts->output.separator || opts->output.json),
		  "-j and -x do not show the profile; add --save FILE, for 'perf-bpf report'" },
		{ opts->bench.suite.hist && opts->output.separator,
		  "CSV has no columns for --hist; use -j" },
		{ loaded && opts->bench.emulate,
		  "--emulate needs an object file or a command after --, since a loaded program cannot move to a guest" },
		{ !opts->bench.emulate &&
			  (emulator->kernels.nr || emulator->memory || emulator->timeout),
		  "--kernel, --memory and --guest-timeout need --emulate" },
		{ !opts->bench.emulate && emulator->description, "--machine needs --emulate" },
		{ opts->bench.emulate && opts->bench.duration_ms,
		  "--duration does not go with --emulate, which is exact after a fixed number of runs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (rules[i].broken)
			return pr_err(-EINVAL, "%s", rules[i].message);
	}
	return printer_config__check(&opts->output);
}

static int check_event(const struct evlist *evlist, const struct event_info *event)
{
	for (int i = 0; i < event->index; i++) {
		if (streq(evlist__at(evlist, i)->info.name, event->name))
			return pr_err(-EINVAL, "%s is named twice", event->name);
	}
	if (event_info__is_tool(event) && !event_info__is_run_stat(event))
		return pr_err(-EINVAL, "%s is not a cost of a run" HINT "use run_time",
			      event->name);
	return 0;
}

/* The guest knows an event by its usual name alone. */
static int emulate_event(struct bench_config *config, struct event_info *event)
{
	int found = emulated_event__find(event);

	if (event->id == TOOL_EVENT(RUN_CNT))
		return 0;
	if (streq(event->name, "run_time"))
		config->estimates |= ESTIMATED_TIME;
	else if (found < 0 || !streq(event->name, emulated_events[found].name))
		return emulated_event__refuse(event->name);
	else if (found != EMULATED_INSTRUCTIONS)
		config->estimates |= 1U << found;
	event->estimated = found < 0 || emulated_event__is_estimate(found);
	event->unsupported = false;
	return 0;
}

/* The static events are no evsels, so they are taken out of the list first. */
static int parse_events(struct bench_opts *opts, const char *text)
{
	__free char *others = NULL;

	for_each_word(name, text, ",") {
		opts->static_events |= static_event__bit(name);
		if (!static_event__bit(name))
			text__append(&others, ",", "%s", name);
	}
	return others ? evlist__parse(&opts->bench.evlist, others) : 0;
}

static int add_events(struct bench_opts *opts)
{
	struct evlist *evlist = &opts->bench.evlist;
	bool emulate = opts->bench.emulate;
	int err = 0;

	if (!opts->events.nr)
		err = evlist__add_defaults(evlist, emulate ? "instructions,cycles" :
							     "run_time,cycles,instructions");
	if (!err && !opts->events.nr && emulate && opts->EMULATOR.cpus > 1)
		err = evlist__parse(evlist, emulated_events[EMULATED_CACHE_TRANSFERS].name);
	vec__for_each(&opts->events, text)
		err = err ?: parse_events(opts, *text);
	evlist__for_each(evlist, evsel)
		err = first_of(err, check_event(evlist, &evsel->info),
			       emulate ? emulate_event(&opts->bench, &evsel->info) : 0);
	return err || !evlist->evsels.nr ? err : evlist__add_run_stats(evlist, true);
}

static int add_keys(struct bench_opts *opts)
{
	const struct {
		const char *key;
		const str_list_t *values;
		const char *value;
	} keys[] = {
		{ "prog", &opts->progs, NULL },
		{ "data", &opts->data, NULL },
		{ "pcap", &opts->pcap, NULL },
		{ "packet", &opts->packets, NULL },
		{ "ctx", &opts->context, NULL },
		{ "set", &opts->settings, NULL },
		{ "map", &opts->maps, NULL },
		{ "map-size", &opts->sizes, NULL },
		{ "setup", &opts->setups, NULL },
		{ "type", &opts->types, NULL },
		{ "expect", NULL, opts->expect },
		{ "clock", NULL, opts->clock },
		{ "cold", NULL, opts->cold ? "true" : NULL },
	};
	struct document *document = &opts->document;
	int err = 0;

	opts->keys = document__add(document, NODE_MAPPING, NULL, (struct log_location){});
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *key = keys[i].key;

		if (!err && keys[i].value)
			err = suite_file__add_option(document, opts->keys, key, keys[i].value);
		for (size_t j = 0; keys[i].values && j < keys[i].values->nr && !err; j++)
			err = suite_file__add_option(document, opts->keys, key,
						     keys[i].values->items[j]);
	}
	return err;
}

/* Returns how many words come before the command. */
static int cut_off_command(struct bench_opts *opts, int argc, char **argv)
{
	for (int i = 0; i + 1 < argc; i++) {
		if (streq(argv[i], "--")) {
			argv[i] = NULL;
			opts->bench.loader.command = argv + i + 1;
			return i;
		}
	}
	return argc;
}

static int configure(struct bench_opts *opts, int argc, char **argv)
{
	struct vm_config *emulator = &opts->EMULATOR;
	int nr = command__parse(&bench_command, cut_off_command(opts, argc, argv), argv, opts);
	int err = nr < 0 ? nr : first_of(add_events(opts), check_options(opts, nr));

	opts->bench.suite.outputs = opts->gate.save || opts->gate.baseline;
	opts->bench.suite.keep_going = emulator->kernels.nr > 1 || opts->gate.baseline;
	opts->bench.duration_ms = opts->bench.duration_ms ?: DEFAULT_DURATION;
	emulator->timeout = emulator->timeout ?: DEFAULT_TIMEOUT;
	vec__for_each(&opts->loaded, list)
		err = err ?: selectors__parse(&opts->bench.loaded, *list);
	return err ?: add_keys(opts);
}

/* What -b stands for in the guest is measured as if --prog had named it. */
static int find_loaded(struct bench_opts *opts)
{
	struct bench_config *bench = &opts->bench;
	struct vm_config first = bench->emulator;
	name_list_t names = {};
	int err;

	first.kernel = first.kernels.nr ? first.kernels.items[0] : NULL;
	err = loader__find_progs(&bench->loader, &first, &opts->loaded, &bench->suite, &names);
	vec__for_each(&names, name)
		err = err ?: suite_file__add_option(&opts->document, opts->keys, "prog", *name);
	vec__free_all(&names, free);
	return err;
}

static int read_suite(struct bench_opts *opts, char **objects, const struct rules *rules)
{
	struct suite_request request = { NULL, opts->keys, rules, opts->static_events,
					 .static_only = !opts->bench.evlist.evsels.nr };

	for (; *objects; objects++) {
		if (suite__add_object(&opts->bench.suite, *objects))
			return -EINVAL;
	}
	if (opts->suite) {
		request.file = suite_file__load(&opts->document, opts->suite);
		if (!request.file)
			return -EINVAL;
	}
	if (opts->bench.suite.objects.nr || !opts->bench.loader.command)
		return suite__read(&opts->bench.suite, &request);
	return first_of(find_loaded(opts), suite__read(&opts->bench.suite, &request),
			loader__check_suite(&opts->bench.suite));
}

/* CSV has no column for them, and nobody should measure an early exit unawares. */
static void note_verdicts(const struct results *results)
{
	vec__for_each(&results->progs, result) {
		__free char *verdicts = retvals__describe(&result->verdicts);

		if (verdicts)
			pr_note("%s%s%s returned %s", result__scenario_name(result) ?: "",
				result->scenario ? ": " : "", result->name, verdicts);
	}
}

static char *make_title(const struct bench_config *config)
{
	char *title = NULL;

	vec__for_each(&config->suite.objects, file)
		text__append(&title, ", ", "'%s'", file->path);
	if (config->emulate)
		text__append(&title, " ", "(emulated)");
	return title ?: xstrdup("loaded programs");
}

struct profile_table {
	struct profiles *profiles;
	size_t max_rows;
};

/* The verifier's work is on other lines than the cost of a run, so it gets tables of its own. */
static void print_profiles(FILE *out, void *ctx)
{
	const struct profile_table *table = ctx;
	int work = profiles__find_event(table->profiles,
					static_events[STATIC_VERIFIED_INSNS].info.name);
	struct profiles uncovered;

	profiles__print_table(out, table->profiles, BY_LINE, table->max_rows);
	if (work <= 0)
		return;
	profiles__show_event(table->profiles, work);
	uncovered = *table->profiles;
	uncovered.coverage.nr = 0;
	fputc('\n', out);
	profiles__print_table(out, &uncovered, BY_LINE, table->max_rows);
	profiles__show_event(table->profiles, work);
}

static int print_results(const struct bench_opts *opts, struct results *results, u64 elapsed,
			 struct printer *printer)
{
	bool emulate = opts->bench.emulate;
	__free char *title = make_title(&opts->bench);
	/* The host's time would be the one thing that differs between two emulated reports. */
	struct results_table table = { results, title,
				       .source = emulate ? SOURCE_EMULATED : SOURCE_TEST_RUN,
				       .elapsed = emulate ? 0 : elapsed };
	int err;

	if (opts->output.separator)
		note_verdicts(results);
	evlist__for_each(&opts->bench.evlist, evsel)
		*vec__push(&table.events) = &evsel->info;
	*vec__push(&table.events) = &one_cpu_time;
	for (int i = 0; i < NR_STATIC_EVENTS; i++)
		*vec__push(&table.events) = &static_events[i].info;
	err = results_table__print(&table, printer);
	vec__free(&table.events);
	if (!opts->bench.suite.profile)
		return err == -EPIPE ? 0 : err;
	if (!err && results->profiles.all.nr && !opts->output.json && !opts->output.separator)
		err = output__print(
			&printer->output, print_profiles,
			&(struct profile_table){ &results->profiles,
						 opts->gate.save ? PROFILE_ROWS : SIZE_MAX });
	profiles__warn(&results->profiles);
	return err == -EPIPE ? 0 : err;
}

static bool has_profiled_a_refusal(const struct results *results)
{
	return vec__any(&results->refusals, refusal,
			profiles__find(&results->profiles, refusal->scenario, refusal->prog));
}

/* It leaves no results unless they are complete. */
static int measure(const struct kernel_job *job, struct results *results)
{
	struct bench_opts *opts = job->opts;
	u64 start = clock__now();
	int err = bench__measure(&opts->bench, results), print_err = 0;

	if (results->progs.nr && (!err || err == -EINTR))
		print_err = print_results(opts, results, clock__now() - start, job->printer);
	vec__for_each(&opts->events, text)
		text__append(&results->environment[ENV_EVENTS], ",", "%s", *text);
	if (err)
		results__exit(results);
	else if ((opts->gate.save || opts->gate.baseline) && !opts->bench.suite.is_outline)
		results->inventory = inventory__take(&opts->bench.suite.objects);
	return err || print_err ? STATUS_FAILED : STATUS_OK;
}

static int run(struct bench_opts *opts, char **objects, struct printer *printer, struct gate *gate)
{
	__cleanup(results__exit) struct results results = {};
	struct kernel_job job = { &opts->EMULATOR, printer, measure, opts };
	int status, err;

	vec__for_each(&opts->progs, name)
		*vec__push(&gate->rules.progs) = *name;
	vec__for_each(&opts->scenarios, glob)
		*vec__push(&gate->rules.scenarios) = *glob;
	if (read_suite(opts, objects, &gate->rules))
		return STATUS_FAILED;
	if (suite__place(&opts->bench.suite, job.vm->cpus))
		return STATUS_FAILED;
	if (opts->bench.emulate && !job.vm->memory &&
	    guest_memory__estimate(&opts->bench.suite, &job.vm->memory))
		return STATUS_FAILED;
	status = kernel_job__run(&job, &results);
	if (!results.environment[ENV_SOURCE])
		return status;
	err = gate__judge(gate, &results);
	if (!opts->bench.suite.keep_going && has_profiled_a_refusal(&results))
		return STATUS_FAILED;
	return gate_status(gate->outcome, err || status ? -EIO : 0);
}

static void bench_opts__exit(struct bench_opts *opts)
{
	bench_config__exit(&opts->bench);
	document__exit(&opts->document);
	command__free_values(&bench_command, opts);
}

static int cmd_bench(int argc, char **argv)
{
	__cleanup(bench_opts__exit) struct bench_opts opts = {};
	__cleanup(printer__exit) struct printer printer = {};
	__cleanup(gate__exit) struct gate gate = {};
	int err;

	if (configure(&opts, argc, argv))
		return STATUS_USAGE;
	if (printer__init(&printer, &opts.output))
		return STATUS_FAILED;
	err = gate__init(&gate, &opts.gate, printer__has_data_on_stderr(&printer));
	return err ? gate_status(gate.outcome, err) : run(&opts, argv, &printer, &gate);
}

const struct command bench_command = {
	.name = "bench",
	.summary = "Measure what a run of a program costs, by test runs",
	.usage = "[--emulate] FILE.o... [--suite FILE.yaml] [OPTIONS]\n"
		 "-b LIST [OPTIONS]\n"
		 "--emulate [FILE.o... | -b LIST] [--suite FILE.yaml] [OPTIONS] -- COMMAND",
	.details =
		"With -b, test runs change the program's live maps; if those are in use, that takes --force.\n"
		"Example: perf-bpf bench --emulate filter.bpf.o --suite cost.yaml "
		"--baseline main.json",
	.opts = bench_opts,
	.run = cmd_bench,
};

static int cmd_bench_guest(int argc __maybe_unused, char **argv __maybe_unused)
{
	return guest__measure() ? STATUS_FAILED : STATUS_OK;
}

const struct command bench_guest_command = { .name = GUEST_COMMAND, .run = cmd_bench_guest };
