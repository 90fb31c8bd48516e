// SPDX-License-Identifier: GPL-2.0-only
#include "bench/profiler.h"

#include <math.h>

#include "base/log.h"
#include "base/text.h"

#define END_OF_RUN HASHMAP_NONE

/* Addresses that are closer than this are asked for as one range. */
#define RANGE_GAP 128

/* How far a run may be off when an estimate of its timer interrupts is taken off. */
#define TICKED_TOLERANCE 0.002

static void write_id(struct run_log *log, u32 id)
{
	fwrite_unlocked(&id, sizeof(id), 1, log->file);
	log->written++;
}

static void write_address(struct run_log *log, u64 address)
{
	u32 id = hashmap__find(&log->by_address, address);

	if (id == HASHMAP_NONE) {
		id = hashmap__add(&log->by_address, address, log->sites.nr);
		vec__push(&log->sites)->address = address;
	}
	write_id(log, id);
}

/* The empty program comes first. It is called in the same way, so it shows where a run ends. */
static void visit(struct trace *trace, u64 address)
{
	struct run_log *log = &container_of(trace, struct exact_profiler, trace)->log;

	if (log->state == BETWEEN_RUNS && address == log->start) {
		if (log->written != log->kept)
			fseek(log->file, (long)(log->kept * sizeof(u32)), SEEK_SET);
		log->written = log->kept;
		log->state = IN_PROG;
	} else if (log->state == BETWEEN_RUNS && address == log->empty_start) {
		log->empty = 0;
		log->state = IN_EMPTY;
	} else if (address == log->mark && log->written > log->kept) {
		write_id(log, END_OF_RUN);
		log->kept = log->written;
		log->runs++;
	}

	if (log->state == IN_EMPTY && address >= log->empty_start && address < log->empty_end) {
		log->empty++;
	} else if (log->state == IN_PROG && address != log->caller) {
		write_address(log, address);
	} else if (log->state != BETWEEN_RUNS) {
		log->caller = address;
		log->state = BETWEEN_RUNS;
	}
}

static void run_log__exit(struct run_log *log)
{
	if (log->file)
		fclose(log->file);
	vec__free(&log->sites);
	hashmap__exit(&log->by_address);
	*log = (struct run_log){};
}

static u64 integer_at(const json_t *message, const char *key)
{
	return json_integer_value(json_object_get(message, key));
}

static double number_at(const json_t *message, const char *key)
{
	return json_number_value(json_object_get(message, key));
}

static const char *text_at(const json_t *message, const char *key)
{
	return json_string_value(json_object_get(message, key)) ?: "";
}

static int begin(struct exact_profiler *profiler, const json_t *message)
{
	run_log__exit(&profiler->log);
	profiler->log = (struct run_log){ integer_at(message, "mark"), integer_at(message, "start"),
					  integer_at(message, "empty-start"),
					  integer_at(message, "empty-end"), .file = tmpfile() };
	if (!profiler->log.file)
		return pr_errno("cannot make a file in /tmp for the trace");
	return trace__switch(&profiler->trace, true) ?:
						       trace__answer(&profiler->trace, json_array());
}

static int compare_addresses(const void *left, const void *right)
{
	return compare(*(const u64 *)left, *(const u64 *)right);
}

static json_t *unknown_ranges(const struct exact_profiler *profiler)
{
	json_t *ranges = json_array();
	VEC(u64) addresses = {};
	u64 end = 0;

	vec__for_each(&profiler->log.sites, site) {
		if (!guest_code__kernel_func(&profiler->code, site->address))
			*vec__push(&addresses) = site->address;
	}
	vec__sort(&addresses, compare_addresses);
	for (size_t i = 0; i < addresses.nr; i++) {
		u64 start = addresses.items[i];

		while (i + 1 < addresses.nr &&
		       addresses.items[i + 1] - addresses.items[i] < RANGE_GAP)
			i++;
		json_array_append_new(ranges, json_integer((json_int_t)(start - end)));
		end = addresses.items[i] + 1;
		json_array_append_new(ranges, json_integer((json_int_t)(end - start)));
	}
	vec__free(&addresses);
	return ranges;
}

static int end(struct exact_profiler *profiler, json_t *message)
{
	const struct run_log *log = &profiler->log;
	int err = trace__switch(&profiler->trace, false);

	json_decref(take(profiler->end, json_incref(message)));
	if (err)
		return err;
	if (!log->file || !log->empty) {
		pr_warn("there is no profile: this QEMU does not log instructions in the form that we know" HINT
			"--profile is known to work with QEMU 7.2 to 11; the figures do not depend on it");
		profiler->given_up = true;
		return trace__answer(&profiler->trace, json_array());
	}
	if (fflush(log->file) || ferror(log->file))
		return pr_errno("cannot write the trace to a file in /tmp");
	return trace__answer(&profiler->trace, unknown_ranges(profiler));
}

static bool replay(struct exact_profiler *profiler, struct profile *profile, bool ticked,
		   u64 *inserted)
{
	static const struct kernel_func unknown = { .name = "[unknown]" };
	__cleanup(attribution__exit) struct attribution attribution = {
		{ &profiler->profiles->frames, &profile->stacks }, .drop_interrupts = ticked
	};
	struct run_log *log = &profiler->log;

	vec__for_each(&log->sites, site) {
		site->bpf = jit_progs__func(&profiler->code.progs, site->address);
		if (site->bpf)
			site->line = jit_func__line(site->bpf, site->address);
		else
			site->kernel = guest_code__kernel_func(&profiler->code, site->address) ?:
					       &unknown;
	}
	rewind(log->file);
	for (u64 i = 0; i < log->kept; i++) {
		u32 id;

		if (fread_unlocked(&id, sizeof(id), 1, log->file) != 1)
			return false;
		if (id == END_OF_RUN) {
			attribution__begin_run(&attribution);
			continue;
		}
		if (!attribution__add(&attribution, &log->sites.items[id], id))
			return false;
		log->sites.items[id].ran = true;
	}
	*inserted = attribution.inserted;
	return true;
}

static void add_notes(const struct exact_profiler *profiler, struct profile *profile)
{
	u64 packets = integer_at(profiler->end, "packets"),
	    pass = integer_at(profiler->end, "pass");
	double cost = profile__total(profile) - (double)profile->empty;
	double figure = number_at(profiler->end, "figure");

	if (packets < pass)
		notes__add(
			&profile->notes,
			"the profile and the coverage are of packets 1 to %llu of %llu, since tracing all would take too long; to see others, give a part of the capture",
			packets, pass);
	if (fabs(cost - figure) > MAX(number_at(profiler->end, "tolerance"), 0.005))
		notes__add(
			&profile->notes,
			"the %llu runs of the profile cost %.2f instructions each beyond an empty program, where the measured figure is %.2f",
			profile->runs, cost, figure);
	vec__for_each(&profiler->code.progs.all, prog) {
		if (!jit_func__has_lines((*prog)->funcs.items))
			notes__add(&profile->notes, NOTE_NO_LINES, (*prog)->name);
		if ((*prog)->has_hidden_lookups)
			notes__add(&profile->notes, NOTE_HIDDEN_LOOKUPS);
	}
}

/* The guest's clock has counted the same runs, and knows nothing of the trace. */
static int attribute(struct exact_profiler *profiler, const json_t *message)
{
	const json_t *end = profiler->end;
	bool ticked = json_is_true(json_object_get(end, "ticked"));
	struct profile *profile = profiles__add(profiler->profiles, text_at(end, "scenario"),
						text_at(end, "prog"));
	double counted, traced;
	u64 inserted = 0, unplaced = 0;
	bool followed;

	profile->runs = integer_at(end, "runs");
	profile->empty = profiler->log.empty;
	followed = profiler->log.file && guest_code__update(&profiler->code, message) &&
		   replay(profiler, profile, ticked, &inserted);
	/* Only line records tell the instructions of hooks from the program's own. */
	vec__for_each(&profiler->code.progs.all, prog) {
		if (followed && !jit_func__has_lines((*prog)->funcs.items))
			unplaced = integer_at(end, "hooks") - inserted;
	}
	counted = number_at(end, "cost") + (double)(profile->runs * profile->empty + unplaced);
	traced = profile__total(profile) * (double)profile->runs;
	if (!followed || profiler->log.runs != profile->runs ||
	    fabs(traced - counted) > (ticked ? counted * TICKED_TOLERANCE : 0.5))
		return pr_err(
			-EPROTO,
			"the trace of %s does not add up: it has %.0f instructions in %llu runs, and the guest has counted %.0f in %llu" HINT
			"try another QEMU or kernel; without --profile, the figures are still measured",
			profile->prog, traced, profiler->log.runs, counted, profile->runs);
	vec__for_each(&profiler->log.sites, site) {
		if (site->ran && site->line)
			guest_code__mark(&profiler->code, site->bpf, site->line);
	}
	guest_code__mark_removed_jumps(&profiler->code);
	add_notes(profiler, profile);
	if (unplaced)
		notes__add(
			&profile->notes,
			"it includes %.1f instructions a run of bench's own hooks, which only line information tells apart",
			(double)unplaced / (double)profile->runs);
	return 0;
}

int exact_profiler__receive(struct exact_profiler *profiler, json_t *message)
{
	const char *step = text_at(message, "trace");

	if (profiler->given_up)
		return streq(step, "code") ? 0 : trace__answer(&profiler->trace, json_array());
	if (streq(step, "begin"))
		return begin(profiler, message);
	return streq(step, "end") ? end(profiler, message) : attribute(profiler, message);
}

int exact_profiler__new(struct exact_profiler **profiler, struct profiles *profiles)
{
	*profiler = xcalloc(1, sizeof(**profiler));
	(*profiler)->profiles = profiles;
	profiles__init(profiles, "instructions", "", true);
	return trace__init(&(*profiler)->trace, visit);
}

void exact_profiler__finish(struct exact_profiler *profiler)
{
	if (profiler->given_up)
		profiles__exit(profiler->profiles);
	else
		guest_code__add_coverage(&profiler->code, profiler->profiles);
}

void exact_profiler__free(struct exact_profiler *profiler)
{
	trace__exit(&profiler->trace);
	guest_code__exit(&profiler->code);
	run_log__exit(&profiler->log);
	json_decref(profiler->end);
	free(profiler);
}
