// SPDX-License-Identifier: GPL-2.0-only
#include "bench/bench.h"

#include <math.h>

#include "base/log.h"
#include "base/privilege.h"
#include "bench/native.h"
#include "bench/object.h"
#include "bench/progress.h"
#include "gate/environment.h"

void bench_config__exit(struct bench_config *config)
{
	job__exit(&config->job);
	selectors__exit(&config->loaded);
	evlist__exit(&config->evlist);
}

static int measure_here(struct bench_config *config, struct object *object, struct watcher *watcher,
			struct results *results)
{
	__cleanup(runnables__exit) struct runnables list = {};
	__cleanup(native__exit) struct native native = {};
	int err;

	privilege__raise_fd_limit();
	err = object->bpf ? object__load(object, &list) :
			    runnables__add_loaded(&list, &config->loaded);
	err = err ?: native__init(&native, &config->evlist, config->duration_ms * NSEC_PER_MSEC);
	vec__for_each(&list.all, runnable)
		err = first_of(err, trial__measure(runnable, &config->job.packets, &native.method,
						   watcher, results));
	results__describe_machine(results);
	return err;
}

int bench__measure(struct bench_config *config, struct results *results)
{
	__cleanup(progress__exit) struct progress progress = {};
	__cleanup(object__exit) struct object object = {};
	__free char *input = packets__describe(&config->job.packets);
	__free char *state = NULL;
	int err = config->job.path ? object__open(&object, &config->job) : 0;

	if (err)
		return err;
	state = config->job.path ? object__describe_state(&object) : xstrdup("live");
	progress__init(&progress);
	if (config->emulate)
		err = emulate(&config->emulator, &config->job, &progress.watcher, results);
	else
		err = measure_here(config, &object, &progress.watcher, results);
	results__describe(results, ENV_SOURCE,
			  source__name(config->emulate ? SOURCE_EMULATED : SOURCE_TEST_RUN));
	results__describe(results, ENV_COUNTS, "net");
	results__describe(results, ENV_INPUT, input);
	results__describe(results, ENV_STATE, state);

	if (err == -EINTR)
		return pr_err(err, "interrupted before all programs were measured");
	if (!err && !results->progs.nr)
		return pr_err(-ENOENT,
			      "none of the programs can be test-run" HINT
			      "'perf-bpf stat -b' measures any program while it is in use");
	return err;
}

static void fill_row(struct row *row, const struct result *result, enum source source)
{
	const struct figure *figure = result__find(result, row->event->name);
	double runs = (double)result->runs;

	row->source = source;
	row->enabled = row->running = result->runs;
	if (!figure) {
		row->state = row->event->id == TOOL_EVENT(RUN_CNT) ? ROW_COUNTED : ROW_ABSENT;
		row->value = row->raw = runs;
		return;
	}
	row->state = figure->state;
	row->value = round(figure->value * runs);
	row->raw = round((figure->value + figure->overhead) * runs);
	row->spread = figure__spread_percent(figure);
	if (figure->state == ROW_COUNTED && figure->value < figure->floor) {
		row->value = row->spread = 0;
		pr_note("a cost that is below the noise of the measurement reads 0" HINT
			"--emulate counts every instruction");
	}
}

static void add_place(struct report *report, const struct result *result, enum source source)
{
	struct subject *subject = subject__new(SUBJECT_PROG, result->id, result->name);
	struct place *place = report__place(report, subject, &(struct cpu_group){});

	subject__put(subject);
	place->has_runs = true;
	place->verdicts = &result->verdicts;
	for (int i = 0; i < report->layout->nr_events; i++)
		fill_row(&place->rows[i], result, source);
}

int bench__publish(const struct bench_config *config, const struct results *results, u64 elapsed,
		   struct sink *sink)
{
	size_t nr_events = config->evlist.evsels.nr;
	__free const struct event_info **events = xcalloc(nr_events, sizeof(void *));
	struct report_layout layout = { .events = events,
					.nr_events = (int)nr_events,
					.split = SUBJECT_PROG,
					.test_runs = true };
	__cleanup(report__exit) struct report report = {};

	evlist__for_each(&config->evlist, evsel)
		events[evsel->info.index] = &evsel->info;
	report__init(&report, &layout, REPORT_TOTAL);
	report.title = config->job.path ? xasprintf("'%s'%s", config->job.path,
						    config->emulate ? " (emulated)" : "") :
					  xstrdup("loaded programs");
	/* The host's time would be the one thing that differs between two emulated reports. */
	report.elapsed = config->emulate ? 0 : (double)elapsed;
	vec__for_each(&results->progs, result)
		add_place(&report, result, config->emulate ? SOURCE_EMULATED : SOURCE_TEST_RUN);
	report__finish(&report);
	return sink->write(sink, &report);
}
