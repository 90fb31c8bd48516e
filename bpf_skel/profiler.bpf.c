// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fentry/fexit pair that reads all events around a run of a BPF program.
 *
 * Whatever lies between an event's two reads is counted with the program, and is later subtracted
 * as measured on an empty one. So that stretch must take the same path on every run: each decision
 * is made before the first read or after the last.
 *
 * The kernel never enters a probe twice on one CPU, so plain stores suffice. But the program
 * between the probes can be preempted or re-entered, and then the run is counted and not measured.
 *
 * A run can have the runs of other programs inside it, and with them their probes. So all exit probes
 * count themselves for each CPU, and a run notes how many of them it has held.
 *
 * Linux 5.10 does let a probe interrupt itself, and even recurse without end if its target is attached
 * to something that reading a counter passes. There, with PROBE_COMPAT, the probes keep their own guard.
 */
#include "vmlinux.h"

#include <bpf/bpf_helpers.h>

#include "patch.h"
#include "profiler.h"

/* The compiler does not unroll a loop that has a patched test in it. */
/* clang-format off */
#define EACH_SLOT_UP(step) \
	step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) \
	step(8) step(9) step(10) step(11) step(12) step(13) step(14) step(15)
#define EACH_SLOT_DOWN(step) \
	step(15) step(14) step(13) step(12) step(11) step(10) step(9) step(8) \
	step(7) step(6) step(5) step(4) step(3) step(2) step(1) step(0)
/* clang-format on */

#define in_use(slot)	patched_on(PROBE_USES_SLOT + (slot))
#define has_field(name) patched_on(PROBE_OFFSET + (name))

/* Linux 5.10 gives no typed pointer to the task, so a helper reads its fields. */
#define task_field(task, type, name)                                                         \
	({                                                                                   \
		__u64 field;                                                                 \
		if (patched_on(PROBE_COMPAT)) {                                              \
			__##type copy;                                                       \
			bpf_probe_read_kernel(&copy, sizeof(copy),                           \
					      (void *)(task) +                               \
						      patched_value(PROBE_OFFSET + (name))); \
			field = copy;                                                        \
		} else {                                                                     \
			field = patched_load(type, task, PROBE_OFFSET + (name));             \
		}                                                                            \
		field;                                                                       \
	})

static __always_inline struct task_struct *current_task(void)
{
	if (patched_on(PROBE_COMPAT))
		return (void *)bpf_get_current_task();
	return bpf_get_current_task_btf();
}

/* The task has the CPU's number at hand, which saves a call. */
static __always_inline __u64 this_cpu(struct task_struct *task)
{
	if (has_field(TASK_CPU))
		return task_field(task, u32, TASK_CPU);
	return bpf_get_smp_processor_id();
}

static __always_inline struct probe_state *state_of(__u64 cpu)
{
	struct probe_state *state = patched_map(PROBE_STATES, BPF_PSEUDO_MAP_VALUE);

	state += cpu;
	barrier_var(state); /* or the compiler works it out again for each use */
	return state;
}

static __always_inline __u64 read_event(__u64 index)
{
	return bpf_perf_event_read(patched_map(PROBE_EVENT_MAP, BPF_PSEUDO_MAP_FD), index);
}

static __always_inline struct probe_exits *exits_of(__u64 cpu)
{
	struct probe_exits *exits = patched_map(PROBE_EXITS, BPF_PSEUDO_MAP_VALUE);

	return exits + cpu;
}

static __always_inline __u64 switches(struct task_struct *task)
{
	return task_field(task, u64, TASK_NVCSW) + task_field(task, u64, TASK_NIVCSW);
}

/* While a task is in the kernel and keeps its CPU, only a tick adds to its system time. */
static __always_inline __u64 stime(struct task_struct *task)
{
	return task_field(task, u64, TASK_STIME);
}

/* Our own trampoline accounts for one level of each. */
static __always_inline __u64 context_of(struct task_struct *task)
{
	if (has_field(TASK_MIGRATION) && task_field(task, u16, TASK_MIGRATION) == 1)
		return CONTEXT_ATOMIC;
	if (has_field(TASK_RCU) && task_field(task, u32, TASK_RCU) == 1)
		return CONTEXT_SLEEPABLE;
	return CONTEXT_MIGRATE_OFF;
}

static __always_inline void begin_run(struct probe_state *state, struct task_struct *task,
				      __u64 cpu, void *ctx)
{
	__u64 base;

	if (patched_on(PROBE_SAMPLED)) {
		if (--state->countdown > 0)
			return;
		/* Random gaps, with which periodic traffic cannot fall into step. */
		state->countdown = 1 + bpf_get_prandom_u32() % state->span;
		if (state->owner)
			state->totals.disturbed++;
	}

	/* ctx points into the trampoline's stack frame, which no other open run shares. */
	state->owner = (__u64)ctx;
	state->switches = switches(task);
	state->stime = stime(task);
	if (patched_on(PROBE_NESTS)) {
		state->exits[PAIR_READING] = exits_of(cpu)->nr[PAIR_READING];
		if (patched_on(PROBE_SAMPLED))
			state->exits[PAIR_PASSING] = exits_of(cpu)->nr[PAIR_PASSING];
	}
	base = state->base;

	/* Slot 0 is read last here and first on exit, and so sees the least of the probes. */
#define START(slot)       \
	if (in_use(slot)) \
		state->start[slot] = read_event(base + (slot));
	EACH_SLOT_DOWN(START)
	if (patched_on(PROBE_TIMED))
		state->start[PROBE_CLOCK] = bpf_ktime_get_ns();
}

#define ADD(slot)         \
	if (in_use(slot)) \
		add(totals, delta[slot], slot, ticked);

static __always_inline void add(struct probe_totals *totals, __u64 delta, int slot, bool ticked)
{
	totals->sum[slot] += delta;
	if (ticked)
		totals->ticked_sum[slot] += delta;
	else
		totals->squares[slot] += delta * delta;
}

static __always_inline void add_up(struct probe_totals *totals, volatile __u64 *delta, bool ticked)
{
	EACH_SLOT_UP(ADD)
	if (patched_on(PROBE_TIMED))
		add(totals, delta[PROBE_CLOCK], PROBE_CLOCK, ticked);
	totals->ticked += ticked;
}

static __always_inline void record(__u32 index, __u64 value, __u64 bias)
{
	struct hist *hist = bpf_map_lookup_elem(patched_map(PROBE_HISTS, BPF_PSEUDO_MAP_FD),
						&index);

	if (hist)
		hist__record(hist, value > bias ? value - bias : 0);
}

static __always_inline void record_all(const __u32 *bias, volatile __u64 *delta, __u32 base)
{
	__u64 nr = patched_value(PROBE_NR_EVENTS);

#pragma nounroll
	for (__u64 i = 0; i < PROBE_EVENTS && i < nr; i++)
		record(base + i, delta[i], bias[i]);
	if (patched_on(PROBE_TIMED))
		record(base + nr, delta[PROBE_CLOCK], bias[PROBE_CLOCK]);
}

/* Returns a negative number if either read has failed. */
static __always_inline __s64 stop(volatile __u64 *delta, const __u64 *start, __u64 index)
{
	__u64 end = read_event(index), begin = *start;

	*delta = end - begin;
	return end | begin;
}

/* The barriers keep the compiler from merging the three into one with a slower, indexed address. */
static __always_inline void count_measured(struct probe_totals *totals, __u64 where)
{
#define COUNT(context)                       \
	if (where == (context)) {            \
		totals->measured[context]++; \
		asm volatile("# " #context); \
	}
	COUNT(CONTEXT_MIGRATE_OFF) COUNT(CONTEXT_ATOMIC) COUNT(CONTEXT_SLEEPABLE)
}

static __always_inline void count_unmeasured(struct probe_state *state)
{
	if (patched_on(PROBE_COMPAT))
		__atomic_fetch_add(&state->totals.unmeasured, 1, __ATOMIC_RELAXED);
	else
		state->totals.unmeasured++;
}

/* Returns whether the run is measured. */
static __always_inline bool measure_run(struct probe_state *state, struct task_struct *task,
					void *ctx)
{
	volatile __u64 delta[PROBE_SLOTS];
	__s64 seen = 0;

	if (patched_on(PROBE_TIMED))
		delta[PROBE_CLOCK] = bpf_ktime_get_ns() - state->start[PROBE_CLOCK];
#define STOP(slot)        \
	if (in_use(slot)) \
		seen |= stop(&delta[slot], &state->start[slot], state->base + (slot));
	EACH_SLOT_UP(STOP)

	/* A failed read returns -errno. It is also shorter, which spoils the other slots. */
	if (seen < 0) {
		state->totals.unread++;
		return false;
	}
	/* Only now: a run that interrupts us up to here overwrites the start values. */
	barrier();
	if (state->owner != (__u64)ctx || state->switches != switches(task)) {
		state->totals.disturbed++;
		return false;
	}

	if (state->stime == stime(task))
		add_up(&state->totals, delta, false);
	else
		add_up(&state->totals, delta, true);
	count_measured(&state->totals, context_of(task));
	if (patched_on(PROBE_HAS_HISTS))
		record_all(state->bias[context_of(task)], delta, state->base);
	return true;
}

/* If several such pairs have run inside, the last stands for all. They differ by a few instructions. */
static __always_inline void count_nested(struct probe_state *state, const struct probe_exits *exits,
					 enum pair_work work)
{
	__u64 nested = exits->nr[work] - state->exits[work], kind = exits->last_kind[work];

	if (nested && kind < PROBE_KINDS)
		state->totals.nested[kind] += nested;
}

static __always_inline void count_exit(struct probe_state *state, struct task_struct *task,
				       __u64 where, bool measured)
{
	enum pair_work work = where == PROBE_PASSED_OVER ? PAIR_PASSING : PAIR_READING;
	__u64 cpu = this_cpu(task); /* again, which saves the reads a register */
	struct probe_exits *exits;

	if (cpu >= patched_value(PROBE_NR_CPUS))
		return;
	exits = exits_of(cpu);
	if (measured) {
		count_nested(state, exits, PAIR_READING);
		if (patched_on(PROBE_SAMPLED))
			count_nested(state, exits, PAIR_PASSING);
	}
	exits->nr[work]++;
	exits->last_kind[work] = state->kind + where;
}

static __always_inline void end_run(struct probe_state *state, struct task_struct *task, void *ctx)
{
	bool measured;

	if (patched_on(PROBE_SAMPLED) && state->owner != (__u64)ctx) {
		count_unmeasured(state);
		if (state->owner)
			state->totals.disturbed++;
		if (patched_on(PROBE_NESTS))
			count_exit(state, task, PROBE_PASSED_OVER, false);
		return;
	}
	measured = measure_run(state, task, ctx);
	if (!measured)
		count_unmeasured(state);
	if (patched_on(PROBE_NESTS))
		count_exit(state, task, context_of(task), measured);
}

static __always_inline bool enter_guard(struct probe_state *state)
{
	if (!patched_on(PROBE_COMPAT))
		return true;
	if (state->in_probe)
		return false;
	state->in_probe = true;
	barrier();
	return true;
}

static __always_inline void leave_guard(struct probe_state *state)
{
	barrier();
	if (patched_on(PROBE_COMPAT))
		state->in_probe = false;
}

SEC("fentry")
int perf_bpf_entry(void *ctx)
{
	struct task_struct *task = current_task();
	__u64 cpu = this_cpu(task);
	struct probe_state *state;

	if (cpu >= patched_value(PROBE_NR_CPUS))
		return 0;
	state = state_of(cpu);
	if (enter_guard(state)) {
		begin_run(state, task, cpu, ctx);
		leave_guard(state);
	}
	return 0;
}

SEC("fexit")
int perf_bpf_exit(void *ctx)
{
	struct task_struct *task = current_task();
	__u64 cpu = this_cpu(task);
	struct probe_state *state;

	if (cpu >= patched_value(PROBE_NR_CPUS))
		return 0;
	state = state_of(cpu);
	if (enter_guard(state)) {
		end_run(state, task, ctx);
		leave_guard(state);
	} else {
		count_unmeasured(state);
	}
	/* Also when the open run is not ours: it has our work in it, and must not be measured. */
	state->owner = 0;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
