// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every run is a system call of its own, which the kernel times. That time includes the kernel's
 * way into the program and out of it. So a trial has three more runners, on the same packets: an
 * empty program of the same type, whose cost is subtracted; a second one, which shows the noise;
 * and one of known cost, as a yardstick. It warms the program up, and then leaves it to the
 * method, native or emulated, to decide which runs to make and what they add up to.
 *
 * The longer a run is, the likelier it is to meet the timer's interrupt. To leave such runs out, or
 * to make them again, would lose just the expensive ones. So they are kept: natively without the time
 * in which another task had the CPU, and in the emulator without an estimate of the interrupt.
 */
#include "bench/trial.h"

#include "base/log.h"
#include "bench/load/devices.h"
#include "bench/load/uses.h"
#include "bench/static_events.h"

#define WARM_UP_RUNS 32
#define WARM_UP_TIME (10 * NSEC_PER_MSEC)

/* More than the kernel needs to set up a run and to clear it away. */
#define SETUP_TIME (200 * NSEC_PER_USEC)
#define MAX_TRIES  3

/* What it takes the guest to hand a run to another CPU. Fewer runs make up for it. */
#define HANDOVER_TIME (30 * NSEC_PER_USEC)

#ifndef ENOTSUPP
#define ENOTSUPP 524 /* the kernel's own, which BPF lets out */
#endif

static void tally(struct runner *runner, u32 verdict)
{
	int at = 0;

	while (at < runner->nr_tallied && at < RETVALS_MAX - 1 &&
	       runner->tally[at].verdict != verdict)
		at++;
	runner->nr_tallied = MAX(runner->nr_tallied, at + 1);
	runner->tally[at].verdict = verdict;
	runner->tally[at].count++;
}

/* Sets @ticked to the time from the last tick before the run to the last one in it. */
static int run_packet(struct trial *trial, struct runner *runner, struct run_result *result,
		      u64 *ticked)
{
	const struct bench_prog *bench_prog = trial->bench_prog;
	bool has_shims = trial->bench->method->shims == SHIMS_ALL && runner == &trial->prog;
	struct run_context context;
	struct run_input input = input__for_run(runner->input, runner->packet, &context);
	u64 before;
	int err;

	if (has_shims)
		shims__start_run(runner->number, runner->time);
	if (runner->ticks)
		ticks__make_room(runner->ticks, runner->longest + SETUP_TIME);
	before = ticks__last();
	err = test_run__once(runner->type_info, runner->fd, &input, result);
	*ticked = ticks__last() - before;
	ringbufs__drain(bench_prog->loaded ? &bench_prog->loaded->ringbufs : NULL);
	if (err || !has_shims)
		return err;
	for (int shape = 0; shape < NR_SHIM_SHAPES; shape++)
		result->time -= shims__counts()[shape] * trial->bench->method->shim_costs[shape];
	trial->drew_random |= shims__drew_random();
	return 0;
}

/* Another task may have had the CPU in the run, or only in the rest of the system call. */
static int run_natively(struct trial *trial, struct runner *runner, struct run_result *result,
			u64 *ticked)
{
	u64 start, away, call_time;
	int err;

	time_away__take(&trial->away);
	start = clock__now();
	err = run_packet(trial, runner, result, ticked);
	away = time_away__take(&trial->away);
	call_time = clock__now() - start;
	if (!err && away < call_time)
		result->time = MIN(result->time, call_time - away);
	return err;
}

/*
 * There was room for a run as long as any before. If such a run has met a tick all the same, other
 * work has delayed it, and it is made again, unless it would not find the same state.
 */
static int run_between_ticks(struct trial *trial, struct runner *runner, struct run_result *result,
			     u64 *ticked)
{
	bool only_once = runner == &trial->prog && trial->bench_prog->scenario->cold;
	u64 room = runner->longest + SETUP_TIME;
	int err;

	for (int tries = 1;; tries++) {
		err = run_packet(trial, runner, result, ticked);
		if (err)
			return err;
		if (!*ticked)
			break;
		runner->ticks->clear_until = 0;
		if (only_once || tries == MAX_TRIES || result->time > room) {
			result->time -= MIN(result->time, ticks__cost(runner->ticks, *ticked));
			break;
		}
	}
	if (result->time < runner->ticks->period)
		runner->longest = MAX(runner->longest, result->time);
	return 0;
}

int trial__catch_up(struct trial *trial)
{
	u64 start;
	int err;

	for (size_t i = 0; i < trial->nr_pending; i++) {
		const struct pending_run *run = &trial->pending[i];

		outcomes__add(&trial->outcomes, run->packet, run->position, &run->result,
			      run->first_pass);
	}
	trial->nr_pending = 0;
	if (!trial->rewind_due)
		return 0;
	trial->rewind_due = false;
	start = clock__now();
	err = loaded__rewind(trial->bench_prog->loaded);
	trial->rewind_time = clock__now() - start;
	return err;
}

/* With a scenario's own clock, captured packets come at the distances that they had. */
static void advance_clock(struct trial *trial)
{
	const struct scenario *scenario = trial->bench_prog->scenario;
	struct runner *runner = &trial->prog;
	u64 first = packets__next(runner->input->packets, NULL)->time;

	runner->time += TIME_BETWEEN_RUNS;
	if (!runner->position &&
	    (!trial->first_pass.runs || (scenario->has_clock && scenario->cold)))
		runner->time = trial->bench_prog->start_time;
	if (!runner->position)
		runner->pass_time = runner->time;
	if (scenario->has_clock && first && runner->packet->time >= first)
		runner->time = runner->pass_time + runner->packet->time - first;
}

static int run_once(struct trial *trial, struct runner *runner, struct batch *batch)
{
	bool measured = runner == &trial->prog;
	u64 position = runner->position, ticked;
	struct run_result result;
	int err;

	runner->packet = packets__next(runner->input->packets, runner->packet);
	if (trial->bench->method->shims == SHIMS_ALL && measured)
		advance_clock(trial);
	if (runner->ticks)
		err = run_between_ticks(trial, runner, &result, &ticked);
	else
		err = run_natively(trial, runner, &result, &ticked);
	runner->position = (position + 1) % runner__pass(runner);
	runner->number++;
	trial->rewind_due = measured & trial->bench_prog->scenario->cold & !runner->position;
	batch->refused += err == -EINVAL;
	if (err)
		return err == -EINVAL ? 0 : err;

	batch->ticked_runs += ticked > 0;
	batch->runs++;
	batch->time += result.time;
	tally(runner, result.verdict);
	trial->pending[trial->nr_pending] = (struct pending_run){ runner->packet, position, result,
								  batch == &trial->first_pass };
	trial->nr_pending += measured;
	return 0;
}

u64 runner__take_verdicts(struct runner *runner, struct retvals *verdicts)
{
	u64 runs = 0;

	*verdicts = (struct retvals){};
	for (int i = 0; i < runner->nr_tallied; i++) {
		char name[RETVAL_NAME_MAX] = "other";

		if (i < RETVALS_MAX - 1)
			prog_type_info__name_verdict(runner->type_info, runner->tally[i].verdict,
						     name);
		retvals__add(verdicts, name, runner->tally[i].count);
		runs += take(runner->tally[i].count, 0);
	}
	runner->nr_tallied = 0;
	return runs;
}

static int step(struct trial *trial, struct runner *runner, struct batch *batch, u64 done,
		double fraction)
{
	struct watcher *watcher = trial->bench->watcher;
	const char *name = trial->bench_prog->name;
	int err = done % RUNS_AT_ONCE ? 0 : watcher->progress(watcher, name, fraction);

	if (!err && (trial->rewind_due || trial->nr_pending == RUNS_AT_ONCE))
		err = trial__catch_up(trial);
	if (err)
		return err;
	err = run_once(trial, runner, batch);
	return err ? pr_err(-EIO, "a test run of %s has failed: %s", name, strerror(-err)) : 0;
}

int trial__run(struct trial *trial, struct runner *runner, u64 nr, struct batch *batch,
	       double fraction)
{
	int err = 0;

	for (u64 done = 0; done < nr && !err; done++)
		err = step(trial, runner, batch, done, fraction);
	return err;
}

int trial__step(struct trial *trial, struct runner *runner, struct batch *batch, u64 done)
{
	return step(trial, runner, batch, done, 1);
}

u64 trial__whole_passes(const struct trial *trial, u64 wanted)
{
	u64 pass = runner__pass(&trial->prog);

	return MAX(wanted / pass, 1) * pass;
}

/* Runs the empty program until the kernel takes a packet, or returns -EINVAL. Logs no error. */
static int try_empty(struct trial *trial)
{
	struct batch batch = {};
	int err = 0;

	while (!err && !batch.runs && batch.refused < runner__pass(&trial->empty))
		err = run_once(trial, &trial->empty, &batch);
	if (!err && !batch.runs)
		return -EINVAL;
	return err;
}

/* Fills caches and maps. Returns 1 if the program can be run, 0 if it is left out, or an error. */
static int warm_up(struct trial *trial)
{
	const struct bench_prog *bench_prog = trial->bench_prog;
	u64 pass = runner__pass(&trial->prog);
	int err = trial__run(trial, &trial->prog, pass, &trial->first_pass, 0);
	struct batch batch = trial->first_pass;

	if (!err && !batch.runs)
		return prog__leave_out(
			bench_prog->name, bench_prog->demanded,
			"the kernel refuses to run it on this input, which may be too long, lack a header, or have a context that it does not take",
			bench_prog->left_out);
	while (!err && !bench_prog->scenario->cold && batch.runs + batch.refused < WARM_UP_RUNS &&
	       batch.time < WARM_UP_TIME)
		err = trial__run(trial, &trial->prog, pass, &batch, 0);
	err = err ?: trial__catch_up(trial);
	if (err)
		return err;
	trial->run_time = batch.time / batch.runs + 1;
	if (trial->prog.ticks && __builtin_popcountll(trial->bench->suite->placement.cpus) > 1)
		trial->run_time += HANDOVER_TIME;
	runner__take_verdicts(&trial->prog, &trial->first_verdicts);
	outcomes__forget_times(&trial->outcomes);
	trial->prog.number = 0;
	return true;
}

/* A device or a queue that has stood in for another matters only to a program that asks. */
void trial__check_device(const struct trial *trial, u64 members, struct doubts *doubts)
{
	const struct bench_prog *prog = trial->bench_prog;
	u32 device = trial->outcomes.missing_device, queue = trial->outcomes.missing_queue;
	bool is_xdp = prog->type_info->load.type == BPF_PROG_TYPE_XDP;
	u64 of_device = is_xdp ? XDP_MEMBER(ingress_ifindex) :
				 SKB_MEMBER(ifindex) | SKB_MEMBER(pkt_type);
	u32 reads = 0;

	if (device || queue)
		reads = devices__find_reads(prog->id, prog->type_info->load.type);
	if (device && reads & READS_DEVICE && members & of_device)
		doubts__add(
			doubts, DOUBT_CONTEXT,
			"there is no device %u, so %s has run on device 1; --emulate creates devices from Linux 6.7 on",
			device, prog->name);
	else if (queue && reads & READS_QUEUE && members & XDP_MEMBER(rx_queue_index))
		doubts__add(
			doubts, DOUBT_CONTEXT,
			"there is no receive queue %u, so %s has run on queue 0; from Linux 6.7 on, --emulate creates the queues of an ingress_ifindex above 1",
			queue, prog->name);
}

static void add_doubts(const struct trial *trial, struct result *result)
{
	outcomes__add_doubts(&trial->outcomes, result);
	result__describe_code(result, result->id, trial->bench->source == SOURCE_EMULATED);
	if (!trial->bench_prog->loaded)
		trial__check_device(trial, ~0ULL, &result->doubts);
	if (trial->first_pass.refused)
		doubts__add(
			&result->doubts, DOUBT_INPUT,
			"%llu of the %llu packets are left out for %s: the kernel does not take them as too long or malformed",
			trial->first_pass.refused, runner__pass(&trial->prog), result->name);
}

/* Returns NULL after logging an error. */
static const struct references *find_references(struct method *method,
						const struct bench_prog *bench_prog)
{
	const struct prog_load_info *info = &bench_prog->type_info->load;
	struct references *references;
	int err;

	vec__for_each(&method->references, known) {
		if (known->type_info == bench_prog->type_info)
			return known;
	}
	references = vec__push(&method->references);
	references->type_info = bench_prog->type_info;
	references->empty = synthetic_prog__load_adds(info, 0);
	references->twin = synthetic_prog__load_adds(info, 0);
	references->known = synthetic_prog__load_adds(info, KNOWN_ADDS);
	err = MIN(MIN(references->empty, references->twin), references->known);
	if (err >= 0)
		return references;
	log__print(LOG_ERROR, "cannot load an empty program to compare %s with: %s" HINT "%s",
		   bench_prog->name, strerror(-err),
		   err == -EMFILE ? "raise the limit of open files, with 'ulimit -n'" :
				    "run as root");
	return NULL;
}

void method__exit(struct method *method)
{
	vec__for_each(&method->references, references) {
		close_fd(&references->empty);
		close_fd(&references->twin);
		close_fd(&references->known);
	}
	vec__free(&method->references);
}

static int sample(struct trial *trial)
{
	const struct bench_prog *bench_prog = trial->bench_prog;
	struct results *results = trial->bench->results;
	struct result *result = results__add_in(results, bench_prog->scenario->name,
						bench_prog->name);
	int err = first_of(trial->bench->method->sample(trial->bench->method, trial, result),
			   trial__catch_up(trial));

	if (err) {
		results__drop_last(results);
		return err;
	}
	result->id = bench_prog->id;
	add_doubts(trial, result);
	return 0;
}

void trial__exit(struct trial *trial)
{
	outcomes__exit(&trial->outcomes);
}

int trial__measure(struct trial *trial, struct bench *bench, const struct bench_prog *bench_prog)
{
	const struct references *references = find_references(bench->method, bench_prog);
	struct runner runner = { .type_info = bench_prog->type_info,
				 .fd = bench_prog->fd,
				 .input = &bench_prog->input,
				 .ticks = bench->method->ticks };
	int err, empty_err;

	*trial = (struct trial){ bench, bench_prog, runner, runner, runner, .twin = runner };
	if (!references ||
	    outcomes__init(&trial->outcomes, runner.type_info, bench_prog->scenario->expect,
			   runner__pass(&runner), bench->source == SOURCE_EMULATED))
		return -EIO;
	trial->empty.fd = references->empty;
	trial->twin.fd = references->twin;
	trial->known.fd = references->known;
	empty_err = try_empty(trial);
	if (empty_err == -ENOTSUPP || empty_err == -EOPNOTSUPP)
		return prog__leave_out(bench_prog->name, bench_prog->demanded,
				       "this kernel cannot test-run programs of its type",
				       bench_prog->left_out);
	err = warm_up(trial);
	if (err <= 0)
		return err;
	/* Methods run our own programs until the kernel takes a packet, so there has to be one. */
	if (empty_err)
		return pr_err(-EIO,
			      "the kernel runs %s on this input, but not an empty program: %s",
			      bench_prog->name, strerror(-empty_err));
	return sample(trial);
}
