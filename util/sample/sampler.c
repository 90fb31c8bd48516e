// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event on each CPU writes samples with call chains into a ring, and the kernel announces each
 * program that is loaded or unloaded in another. An address means something only at a certain time,
 * so the samples are read up to the next announcement, then that is applied, and so on. Each sample
 * is weighed by what was counted since the one before, and chain.c charges it to a stack.
 */
#include "sample/sampler.h"

#include <bpf/bpf.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "event/check.h"
#include "kernel/stats_overhead.h"

/*
 * A fixed period beats against a regular workload, so a clock gets a new one after this many
 * samples. That restarts it, at a random point of a period, and loses half of one on average. They
 * have to be few: a sample takes longer in a deep call chain, which can lock the period to a loop.
 */
#define SAMPLES_PER_PERIOD 16

/* Up to this many a second, the samples themselves take less of the time than we could measure. */
#define CHEAP_FREQUENCY 2000

#define POLL_PERIOD    (100 * NSEC_PER_MSEC)
#define REFRESH_PERIOD NSEC_PER_SEC

/* A loader fills its program arrays soon after loading, and the kernel does not announce that. */
#define SCAN_DELAY_MIN	(2 * NSEC_PER_MSEC)
#define SCAN_DELAY_MAX	NSEC_PER_SEC
#define SCAN_TIME_SHARE 50

/* After the call chain come the registers, if they were asked for, and the cgroup. */
struct sample_record {
	struct perf_event_header header;
	u64 time, period;
	struct event_count count;
	u64 nr;
	u64 ips[];
};

struct lost_record {
	struct perf_event_header header;
	u64 id, lost;
};

struct ksymbol_record {
	struct perf_event_header header;
	u64 address;
	u32 len;
	u16 type, flags;
	char name[];
};

static bool is_clock(const struct sampler *sampler)
{
	return event_info__is_clock(&sampler->events.sampled->info);
}

static int watch(const struct sampler *sampler, int fd)
{
	if (epoll_ctl(sampler->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN }))
		return pr_errno("cannot wait for samples");
	return 0;
}

static int open_ring(struct sampler *sampler, struct perf_ring *ring, const struct evsel *evsel,
		     int cpu, size_t size)
{
	struct event_site site = event_site(evsel__part_on(evsel, cpu), cpu, -1);
	int fd, err;

	perf_ring__close(ring);
	if (site.part < 0) {
		pr_warn("%s does not exist on all CPUs, so runs on the others read as free" HINT
			"sample cycles or cpu-clock",
			evsel->info.name);
		return 0;
	}
	fd = evsel__open(evsel, &site);
	if (fd < 0)
		return evsel__open_error(evsel, &site, fd);
	err = perf_ring__open(ring, fd, size);
	if (err)
		return pr_err(err,
			      "cannot map a buffer for samples: %s" HINT
			      "raise kernel.perf_event_mlock_kb, or run with CAP_IPC_LOCK",
			      strerror(-err));
	return watch(sampler, fd);
}

static int open_cpu(struct sampler *sampler, int cpu)
{
	struct sampler_cpu *rings = &sampler->rings[cpu];
	int err = 0;

	rings->count = (struct event_count){};
	if (sampler_events__have_timer(&sampler->events) && !sampler->config.no_run_stats)
		err = open_ring(sampler, &rings->timer, sampler->events.check, cpu,
				SAMPLES_RING_SIZE);
	return first_of(err,
			open_ring(sampler, &rings->samples, sampler->events.sampled, cpu,
				  SAMPLES_RING_SIZE),
			open_ring(sampler, &rings->programs, sampler->events.programs, cpu,
				  PROGRAMS_RING_SIZE),
			event_fd__enable(rings->programs.fd));
}

static int enable_run_stats(struct sampler *sampler)
{
	__cleanup(stats_overhead__exit) struct stats_overhead overhead = {};

	sampler->stats_fd = bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (sampler->stats_fd < 0)
		return pr_err(sampler->stats_fd,
			      "cannot switch the kernel's run statistics on: %m" HINT
			      "that takes CAP_SYS_ADMIN; --no-run-stats gives totals without them");
	sampler->empty_time = stats_overhead__of_run(&overhead, CALLER_KERNEL);
	return 0;
}

int sampler__open(struct sampler *sampler, const struct sampler_config *config)
{
	int err;

	privilege__raise_fd_limit();
	*sampler = (struct sampler){ *config, .stats_fd = -1, .reader.progs = &sampler->progs };
	sampler->fd = epoll_create1(EPOLL_CLOEXEC);
	sampler->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	err = first_of(cpus__init(&sampler->cpus, NULL, CPUS_TOGETHER),
		       watch(sampler, sampler->timer_fd),
		       sampler_events__init(&sampler->events, config->event, config->frequency,
					    &sampler->cpus));
	if (err)
		return err;
	sampler->time_left = 1;
	if (is_clock(sampler) && config->frequency > CHEAP_FREQUENCY)
		sampler->time_left = calibration__time_left(sampler->events.sampled);
	sampler->rings = xcalloc(sampler->cpus.nr, sizeof(*sampler->rings));
	for_each_cpu(&sampler->cpus, cpu)
		err = err ?: open_cpu(sampler, cpu);
	sampler->progs.open_ended = config->open_ended;
	/* From here on the kernel announces programs, so none is missed. */
	if (!err)
		err = sampled_progs__init(&sampler->progs, config->selectors, config->command,
					  !config->no_run_stats);
	if (err)
		return err;
	ksyms__open(&sampler->reader.ksyms);
	err = progs__fd(&sampler->progs.selected);
	return err < 0 ? 0 : watch(sampler, err);
}

/*
 * A sample stands for all that was counted since the last one, which is more than its period if the
 * interrupt came late. A clock also counts while the CPU is idle or in user space, without samples.
 */
static u64 weigh(const struct sampler *sampler, struct sampler_cpu *cpu,
		 const struct sample_record *record)
{
	u64 counted = record->count.value - cpu->count.value;

	cpu->count = record->count;
	if (is_clock(sampler))
		return (u64)((double)sampler->period * sampler->time_left /
			     (1 - 0.5 / SAMPLES_PER_PERIOD));
	if (!cpu->after_loss)
		return counted;
	cpu->after_loss = false;
	return record->period;
}

static void take_sample(struct sampler *sampler, struct sampler_cpu *cpu, const struct evsel *event,
			const struct sample_record *record)
{
	struct sample sample = { .ips = record->ips, .nr = record->nr };
	const u64 *field = record->ips + record->nr;

	if (event->parts[0].attr.sample_type & PERF_SAMPLE_REGS_INTR &&
	    *field++ != PERF_SAMPLE_REGS_ABI_NONE)
		sample.link_register = *field++;
	sample.cgroup = *field;
	sample.is_charged = event == sampler->events.sampled;
	sample.is_check = event == sampler->events.check;
	if (sample.is_charged)
		sample.weight = weigh(sampler, cpu, record);
	sampler->taken++;
	chain_reader__add(&sampler->reader, &sample);
}

static void read_ring(struct sampler *sampler, struct sampler_cpu *cpu, struct perf_ring *ring,
		      u64 until)
{
	const struct evsel *event = ring == &cpu->timer ? sampler->events.check :
							  sampler->events.sampled;

	for (const struct perf_event_header *record; (record = perf_ring__peek(ring));
	     perf_ring__consume(ring, record)) {
		const struct sample_record *sample = (const void *)record;

		if (record->type == PERF_RECORD_SAMPLE) {
			if (sample->time >= until)
				break;
			take_sample(sampler, cpu, event, sample);
		} else if (record->type == PERF_RECORD_LOST) {
			sampler->lost += ((const struct lost_record *)record)->lost;
			cpu->after_loss |= ring == &cpu->samples;
		} else if (record->type == PERF_RECORD_THROTTLE) {
			sampler->throttled++;
		}
	}
}

static void read_samples(struct sampler *sampler, u64 until)
{
	for (int i = 0; i < sampler->cpus.nr; i++) {
		struct sampler_cpu *cpu = &sampler->rings[i];

		read_ring(sampler, cpu, &cpu->samples, until);
		read_ring(sampler, cpu, &cpu->timer, until);
	}
}

/* Keeps the place of a program that we may be too late to read, to know of samples in it. */
static void take_symbol(struct sampler *sampler, const struct ksymbol_record *record)
{
	struct jit_func *func = jit_progs__func(&sampler->progs.jit, record->address);
	struct jit_prog *stub;

	if (record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) {
		if (func && !func->prog->id)
			jit_progs__remove(&sampler->progs.jit, func->prog);
	} else if (!func && text__after(record->name, "bpf_prog_") &&
		   !strstr(record->name, OWN_PROG_PREFIX)) {
		stub = xcalloc(1, sizeof(*stub));
		*stub = (struct jit_prog){ .name = xstrdup(record->name), .described = true };
		*vec__push(&stub->funcs) =
			(struct jit_func){ stub, xstrdup(record->name), .start = record->address,
					   .end = record->address + record->len };
		jit_progs__add(&sampler->progs.jit, stub);
	}
}

static int take_program(struct sampler *sampler, const struct bpf_record *record)
{
	int err;

	/* An address may have another name now. */
	hashmap__exit(&sampler->reader.symbols);
	if (record->type == PERF_BPF_EVENT_PROG_UNLOAD) {
		sampled_progs__unloaded(&sampler->progs, record->id);
		return 0;
	}
	err = sampled_progs__select(&sampler->progs);
	sampled_progs__loaded(&sampler->progs, record->id);
	sampler->scan_delay = SCAN_DELAY_MIN;
	sampler->next_scan = clock__now() + SCAN_DELAY_MIN;
	return err;
}

/* Returns the ring that has the earliest announcement before *@time, which it sets; or NULL. */
static struct perf_ring *next_announcement(struct sampler *sampler, u64 *time)
{
	struct perf_ring *earliest = NULL;

	for (int cpu = 0; cpu < sampler->cpus.nr; cpu++) {
		struct perf_ring *ring = &sampler->rings[cpu].programs;
		const struct perf_event_header *record = perf_ring__peek(ring);
		u64 at = record ? ((const u64 *)record)[record->size / sizeof(u64) - 1] : ~0ULL;

		if (at < *time) {
			*time = at;
			earliest = ring;
		}
	}
	return earliest;
}

/* A program may get the addresses of an earlier one, so all is taken in the order of time. */
static int read_rings(struct sampler *sampler, u64 now)
{
	int err = 0;

	while (!err) {
		u64 time = now;
		struct perf_ring *ring = next_announcement(sampler, &time);
		const struct perf_event_header *record;

		read_samples(sampler, time);
		record = ring ? perf_ring__peek(ring) : NULL;
		if (!record)
			break;
		if (record->type == PERF_RECORD_KSYMBOL)
			take_symbol(sampler, (const void *)record);
		else if (record->type == PERF_RECORD_BPF_EVENT)
			err = take_program(sampler, (const void *)record);
		sampler->lost_programs |= record->type == PERF_RECORD_LOST;
		perf_ring__consume(ring, record);
	}
	return err;
}

static void control(const struct perf_ring *ring, unsigned long request, const void *arg)
{
	if (ring->page)
		ioctl(ring->fd, request, arg);
}

static void switch_samples(const struct sampler *sampler, unsigned long request)
{
	for (int cpu = 0; cpu < sampler->cpus.nr; cpu++) {
		control(&sampler->rings[cpu].samples, request, NULL);
		control(&sampler->rings[cpu].timer, request, NULL);
	}
}

static void vary_period(struct sampler *sampler, u64 now)
{
	u64 mean = NSEC_PER_SEC / sampler->events.check_frequency;

	sampler->period = mean * 3 / 4 + (u64)(drand48() * (double)mean / 2);
	sampler->next_period =
		now + (u64)((SAMPLES_PER_PERIOD - 0.5 + drand48()) * (double)sampler->period);
	for (int cpu = 0; cpu < sampler->cpus.nr; cpu++) {
		const struct sampler_cpu *rings = &sampler->rings[cpu];

		control(is_clock(sampler) ? &rings->samples : &rings->timer, PERF_EVENT_IOC_PERIOD,
			&sampler->period);
	}
}

static void scan_arrays(struct sampler *sampler, u64 now)
{
	u64 pause;

	sampled_progs__scan_arrays(&sampler->progs);
	pause = (clock__now() - now) * SCAN_TIME_SHARE;
	sampler->scan_delay = MAX(2 * sampler->scan_delay, pause);
	sampler->next_scan = sampler->scan_delay < SCAN_DELAY_MAX ? now + sampler->scan_delay : 0;
}

static int refresh(struct sampler *sampler, u64 now)
{
	int err = cpus__refresh(&sampler->cpus) ?: sampled_progs__select(&sampler->progs);

	for_each_cpu(&sampler->cpus, cpu) {
		if (err || !sampler->cpus.at[cpu].arrived)
			continue;
		err = open_cpu(sampler, cpu);
		pr_warn("CPU %d has come online, and its first runs were not sampled", cpu);
		switch_samples(sampler, PERF_EVENT_IOC_ENABLE);
		sampler->next_period = now;
	}
	sampled_progs__read_stats(&sampler->progs, false);
	sampler->next_refresh = now + REFRESH_PERIOD;
	return err;
}

static int set_timer(struct sampler *sampler, u64 now)
{
	u64 next = MIN(sampler->next_period, now + POLL_PERIOD);
	struct itimerspec spec = {};

	if (sampler->next_scan && sampler->progs.arrays.nr)
		next = MIN(next, sampler->next_scan);
	spec.it_value = (struct timespec){ (time_t)(next / NSEC_PER_SEC),
					   (long)(next % NSEC_PER_SEC) };
	if (timerfd_settime(sampler->timer_fd, TFD_TIMER_ABSTIME, &spec, NULL))
		return pr_errno("cannot set the sampler's timer");
	return 0;
}

int sampler__start(struct sampler *sampler)
{
	int err = sampler->config.no_run_stats ? 0 : enable_run_stats(sampler);
	u64 now;

	if (err)
		return err;
	cpus__refresh(&sampler->cpus);
	sampled_progs__scan_arrays(&sampler->progs);
	now = clock__now();
	srand48((long)now);
	vary_period(sampler, now);
	sampler->next_refresh = now + REFRESH_PERIOD;
	sampled_progs__read_stats(&sampler->progs, true);
	switch_samples(sampler, PERF_EVENT_IOC_ENABLE);
	return set_timer(sampler, now);
}

int sampler__poll(struct sampler *sampler)
{
	u64 now = clock__now();
	int err = read_rings(sampler, now);

	/* A loader of the command's waits until its program has been read. */
	if (!err && progs__fd(&sampler->progs.selected) >= 0)
		err = sampled_progs__select(&sampler->progs);
	progs__resume(&sampler->progs.selected);
	if (sampler->reader.new_prog && !sampler->next_scan)
		sampler->next_scan = now + MIN(sampler->scan_delay, SCAN_DELAY_MAX);
	sampler->reader.new_prog = false;
	if (sampler->next_scan && now >= sampler->next_scan)
		scan_arrays(sampler, now);
	if (!err && now >= sampler->next_refresh)
		err = refresh(sampler, now);
	if (now >= sampler->next_period)
		vary_period(sampler, now);
	return err ?: set_timer(sampler, now);
}

int sampler__flush(struct sampler *sampler, bool stop)
{
	int err = 0;

	if (stop) {
		switch_samples(sampler, PERF_EVENT_IOC_DISABLE);
		progs__stop_watching(&sampler->progs.selected);
		err = sampled_progs__select(&sampler->progs);
	}
	sampled_progs__read_stats(&sampler->progs, false);
	if (stop)
		sampled_progs__scan_arrays(&sampler->progs);
	return first_of(err, read_rings(sampler, clock__now()),
			stop ? progs__check_matched(&sampler->progs.selected) : 0);
}

void sampler__close(struct sampler *sampler)
{
	if (!sampler->config.selectors)
		return;
	for (int cpu = 0; sampler->rings && cpu < sampler->cpus.nr; cpu++) {
		perf_ring__close(&sampler->rings[cpu].samples);
		perf_ring__close(&sampler->rings[cpu].programs);
		perf_ring__close(&sampler->rings[cpu].timer);
	}
	free(sampler->rings);
	chain_reader__exit(&sampler->reader);
	sampled_progs__exit(&sampler->progs);
	cpus__exit(&sampler->cpus);
	sampler_events__exit(&sampler->events);
	close_fd(&sampler->fd);
	close_fd(&sampler->timer_fd);
	close_fd(&sampler->stats_fd);
	*sampler = (struct sampler){};
}
