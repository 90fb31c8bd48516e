// SPDX-License-Identifier: GPL-2.0-only
#include "sample/events.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "event/check.h"

#define ARM64_LINK_REGISTER 30

/* arm64 can be booted with an interrupt that acts as an NMI, but does not tell whether it was. */
#ifdef __x86_64__
#define PMU_HAS_NMI true
#else
#define PMU_HAS_NMI false
#endif

static void configure_samples(struct perf_event_attr *attr, bool is_clock, long frequency)
{
	attr->sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ |
			    PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP;
#ifdef __aarch64__
	attr->sample_type |= PERF_SAMPLE_REGS_INTR;
	attr->sample_regs_intr = 1ULL << ARM64_LINK_REGISTER;
#endif
	/* The kernel varies the period of other events by itself. */
	attr->freq = !is_clock;
	attr->sample_period = is_clock ? NSEC_PER_SEC / frequency : (u64)frequency;
	attr->exclude_user = attr->exclude_guest = attr->exclude_callchain_user = true;
	attr->wakeup_watermark = SAMPLES_RING_SIZE / 2;
	attr->watermark = attr->use_clockid = true;
	attr->clockid = CLOCK_MONOTONIC;
}

static void configure_programs(struct perf_event_attr *attr)
{
	attr->sample_type = PERF_SAMPLE_TIME;
	attr->ksymbol = attr->bpf_event = attr->sample_id_all = true;
	attr->wakeup_watermark = 1;
	attr->watermark = attr->use_clockid = true;
	attr->clockid = CLOCK_MONOTONIC;
}

static int add_event(struct sampler_events *events, const char *name)
{
	size_t before = events->evlist.evsels.nr;
	int err = evlist__parse(&events->evlist, name);
	struct evsel *event = evlist__at(&events->evlist, before);

	if (err)
		return err;
	if (events->evlist.evsels.nr != before + 1 || event->class > EVSEL_CORE ||
	    event->parts[0].attr.exclude_kernel)
		return pr_err(
			-EINVAL,
			"'%s' cannot be sampled in BPF programs" HINT
			"give one event that the CPU counts in the kernel, such as cycles or cpu-clock",
			name);
	if (event->tunes_sampling)
		return pr_err(
			-EINVAL,
			"'%s' asks for precise samples or a period, which are not offered" HINT
			"leave out :p, :P, period= and freq=; -F sets the rate",
			name);
	events->sampled = event;
	for (int i = 0; i < event->nr_parts; i++)
		configure_samples(&event->parts[i].attr, event_info__is_clock(&event->info),
				  events->frequency);
	return 0;
}

static bool is_supported(const struct evsel *event, const struct cpus *cpus)
{
	for_each_cpu(cpus, cpu) {
		struct event_site site = event_site(evsel__part_on(event, cpu), cpu, -1);
		__close int fd = site.part < 0 ? -ENOENT : evsel__open(event, &site);

		if (site.part >= 0)
			return !evsel__means_unsupported(fd);
	}
	return false;
}

/*
 * The kernel throttles in any tick that comes near its limit, so the default stays at half of that.
 * The shortest of our periods is 3/4 of the mean.
 */
static int choose_frequency(struct sampler_events *events)
{
	long limit = INT_MAX;

	fs__read_long(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
	if (events->frequency > limit)
		return pr_err(-ERANGE,
			      "the kernel allows %ld samples a second, and not %ld" HINT
			      "give a lower -F, or raise kernel.perf_event_max_sample_rate",
			      limit, events->frequency);
	if (events->frequency)
		return 0;
	events->frequency = MIN(MAX(limit * 3 / 8, 1), SAMPLE_FREQUENCY);
	if (events->frequency < SAMPLE_FREQUENCY)
		pr_note("taking %ld samples a second, since kernel.perf_event_max_sample_rate is %ld",
			events->frequency, limit);
	return 0;
}

/*
 * Without an NMI, the PMU is as blind as a timer while interrupts are off. Its own samples cannot
 * show that, since nothing says how many events a program should have had.
 */
static int choose_check(struct sampler_events *events)
{
	struct evsel *sampled = events->sampled;
	int err;

	if (sampled->class != EVSEL_CORE || PMU_HAS_NMI) {
		if (event_info__is_clock(&sampled->info) ||
		    sampled->info.id == HARDWARE_EVENT(CPU_CYCLES))
			events->check = sampled;
		events->check_frequency = events->frequency;
		return 0;
	}
	err = evlist__parse(&events->evlist, "cpu-clock");
	if (err)
		return err;
	events->check = evlist__at(&events->evlist, events->evlist.evsels.nr - 1);
	events->check_frequency = MIN(events->frequency, SAMPLE_FREQUENCY);
	configure_samples(&events->check->parts[0].attr, true, events->check_frequency);
	return 0;
}

int sampler_events__init(struct sampler_events *events, const char *name, long frequency,
			 const struct cpus *cpus)
{
	int err;

	*events = (struct sampler_events){ .frequency = frequency };
	err = first_of(choose_frequency(events), add_event(events, name ?: "cycles"));
	if (!err && !name && !is_supported(events->sampled, cpus))
		err = add_event(events, "cpu-clock");
	if (!err && !is_supported(events->sampled, cpus))
		return pr_err(-EOPNOTSUPP,
			      "this machine cannot sample %s" HINT
			      "cpu-clock needs no PMU, only a kernel with CONFIG_CGROUP_PERF",
			      events->sampled->info.name);
	events->programs = evsel__new();
	evsel__set_name(events->programs, "dummy");
	configure_programs(
		evsel__add_part(events->programs, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, NULL));
	return err ?: choose_check(events);
}

void sampler_events__exit(struct sampler_events *events)
{
	if (events->programs)
		evsel__free(events->programs);
	evlist__exit(&events->evlist);
}
