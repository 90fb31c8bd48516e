/* SPDX-License-Identifier: GPL-2.0-only */
/* The measurement of one program, beside an empty one of its type and one of known cost. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "bench/load/loaded.h"
#include "bench/outcomes.h"
#include "event/evlist.h"
#include "os/progress.h"
#include "os/ticks.h"

/* The program of known cost has this many instructions more than the empty one. */
#define KNOWN_ADDS 1000

/* By the clock that shims give. It is a prime, so that a time's remainders take all values. */
#define TIME_BETWEEN_RUNS 10007

struct bench_prog {
	const char *name; /* untrusted */
	u32 id;
	int fd;
	const struct prog_type_info *type_info;
	bool demanded; /* the user named it, so leaving it out is an error */
	const struct scenario *scenario;
	struct input input;
	u64 start_time;		 /* for the shims */
	struct loaded *loaded;	 /* NULL if it is not ours */
	struct doubts *left_out; /* gets a doubt if it cannot be run */
};

/* The sums over some runs. A zeroed batch has none. */
struct batch {
	u64 runs, time;
	u64 ticked_runs; /* those in which the timer interrupted */
	u64 refused;	 /* packets that the kernel would not run it on */
};

/* Runs one program on one packet after the other, and keeps the time and the verdicts. */
struct runner {
	const struct prog_type_info *type_info;
	int fd;
	const struct input *input;
	const struct packet *packet; /* of the last run */
	struct ticks *ticks;	     /* if set, ticks are avoided, or else taken off the time */
	u64 longest;		     /* of the runs that can fit between two ticks */

	struct {
		u32 verdict;
		u64 count;
	} tally[RETVALS_MAX]; /* the last is for all further verdicts */
	int nr_tallied;

	u64 position;	     /* of the next packet in its pass */
	u64 number;	     /* of the next run, which decides its random numbers */
	u64 time, pass_time; /* that the shims gave the last run, and the first of its pass */
};

/* Hands over the verdicts since the last call. Returns how many runs there were. */
u64 runner__take_verdicts(struct runner *runner, struct retvals *verdicts);

/* Returns how many packets make the whole input. */
static inline u64 runner__pass(const struct runner *runner)
{
	return runner->type_info->input == INPUT_ZEROES ? 1 : runner->input->packets->nr;
}

/* A run of the program that its trial's outcomes have yet to hear of. */
struct pending_run {
	const struct packet *packet;
	u64 position;
	struct run_result result;
	bool first_pass;
};

/* So many runs after trial__catch_up() take the same instructions of ours for every runner. */
#define RUNS_AT_ONCE 256

struct trial {
	struct bench *bench;
	const struct bench_prog *bench_prog;
	struct runner prog, empty, known;
	struct runner twin; /* another empty program, whose net cost is the noise */
	struct outcomes outcomes;
	struct batch first_pass;
	struct retvals first_verdicts; /* of the warm-up */
	u64 run_time;		       /* of a run in the warm-up; never 0 */
	u64 rewind_time;	       /* of putting the state back, the last time */
	u64 figure_passes;	       /* how many passes an emulated figure is the mean of */
	bool rewind_due;
	bool drew_random;
	struct time_away away;
	struct pending_run pending[RUNS_AT_ONCE];
	size_t nr_pending;
};

/* Our own programs of one type. */
struct references {
	const struct prog_type_info *type_info;
	int empty, twin, known;
};

/* A way to sample programs. */
struct method {
	/* Adds the events, runs and verdicts to @result. The program has been warmed up. */
	int (*sample)(struct method *method, struct trial *trial, struct result *result);
	enum shim_level shims;
	/* Adds what takes further runs, which may leave any state. It may be NULL. */
	int (*trace)(struct trial *trial, struct result *result);
	struct ticks *ticks;
	u64 shim_costs[NR_SHIM_SHAPES]; /* are taken off the time of each run */
	VEC(struct references) references;
};

void method__exit(struct method *method);

/* One benchmark, in the process that makes the runs. */
struct bench {
	const struct suite *suite;
	struct method *method; /* may be NULL if no scenario has programs to run */
	enum source source;
	struct watcher *watcher;
	struct results *results;
	int (*scenario_done)(struct bench *bench); /* may be NULL */
	bool writes_packets;			   /* a program has run that can */
};

/* Adds the program to the results, unless it has to be left out. Reports its errors. */
int trial__measure(struct trial *trial, struct bench *bench, const struct bench_prog *bench_prog);
void trial__exit(struct trial *trial);

/* Adds runs on the next @nr packets to @batch, and tells the watcher. Reports its errors. */
int trial__run(struct trial *trial, struct runner *runner, u64 nr, struct batch *batch,
	       double fraction);

/* The same for one packet, after @done others, in a loop of the caller's at the end of the trial. */
int trial__step(struct trial *trial, struct runner *runner, struct batch *batch, u64 done);

/*
 * Brings the outcomes up to date, and puts the state back if a cold pass has ended. trial__run()
 * does that when it has to. A caller that counts its own instructions too does it before counting.
 */
int trial__catch_up(struct trial *trial);

/* For a program that we have loaded. Its runs may have read these @members of the context. */
void trial__check_device(const struct trial *trial, u64 members, struct doubts *doubts);

/* Rounds @wanted runs down to whole passes over the input, but to no less than one pass. */
u64 trial__whole_passes(const struct trial *trial, u64 wanted);

/*
 * setup.c: runs the set-ups of @prog's scenario, and sets its ->start_time. If they feed it, its
 * input then points to @fed. Logs its errors.
 */
int setups__run(struct bench_prog *prog, struct watcher *watcher, struct packets *fed);

/* output.c: whether any program of the type can write to its packet. */
bool output__can_differ(const struct prog_type_info *type_info);

/* Makes one pass over the input, and adds a result that has nothing but its digest. */
int output__record(struct bench *bench, const struct bench_prog *prog);

#endif
