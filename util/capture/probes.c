// SPDX-License-Identifier: GPL-2.0-only
#include "capture/probes.h"

#include <linux/perf_event.h>

#include "base/blob.h"
#include "base/clock.h"
#include "base/vec.h"
#include "bpf_skel/capture.skel.h"
#include "target/cpus.h"

/* The perf buffers share this, but each has room for a few of the largest packets. */
#define PAGED_TOTAL (32 * MIB)
#define PAGED_LEAST (MIB / 2)

/* Under a flood the ring is never empty, and our caller has other things to look at. */
#define POLL_MAX 65536

/* How long we wait for runs that were open when we stopped. */
#define STOP_WAIT_MS 50

struct paged_packet {
	u64 number;
	u8 *data;
};

/* What a CPU's perf buffer has given, until the exit probe's record for it arrives. */
struct paged_queue {
	size_t buffer;
	VEC(struct paged_packet) packets;
};

struct packet_probes {
	struct recording *recording;
	struct capture_bpf *skel;
	struct bpf_program *entry;
	struct bpf_link *entry_link;
	struct ring_buffer *ring;
	struct perf_buffer *paged;
	VEC(struct paged_queue) queues; /* by CPU */
	u64 received, skipped_before;
	u32 budget;
};

static const char *entry_probe(enum bpf_prog_type type)
{
	switch ((int)type) {
	case BPF_PROG_TYPE_XDP:
		return OWN_PROG_PREFIX "xdp";
	case BPF_PROG_TYPE_SCHED_CLS:
	case BPF_PROG_TYPE_SCHED_ACT:
	case BPF_PROG_TYPE_SOCKET_FILTER:
	case BPF_PROG_TYPE_CGROUP_SKB:
	case BPF_PROG_TYPE_LWT_IN:
	case BPF_PROG_TYPE_LWT_OUT:
	case BPF_PROG_TYPE_LWT_XMIT:
	case BPF_PROG_TYPE_LWT_SEG6LOCAL:
		return OWN_PROG_PREFIX "skb";
	case BPF_PROG_TYPE_FLOW_DISSECTOR:
		return OWN_PROG_PREFIX "flow";
	case TYPE_NETFILTER:
		return OWN_PROG_PREFIX "nf";
	default:
		return NULL;
	}
}

bool packet_probes__support(enum bpf_prog_type type)
{
	return entry_probe(type);
}

static enum bpf_perf_event_ret queue_paged(void *ctx, int cpu, struct perf_event_header *header)
{
	const struct __attribute__((packed)) sample {
		struct perf_event_header header;
		u32 size;
		u64 number;
		u8 data[];
	} *sample = (const struct sample *)header;
	struct packet_probes *probes = ctx;

	if (header->type == PERF_RECORD_SAMPLE)
		*vec__push(&probes->queues.items[cpu].packets) = (struct paged_packet){
			sample->number, xmemdup(sample->data, sample->size - sizeof(sample->number))
		};
	return LIBBPF_PERF_EVENT_CONT;
}

/*
 * Returns where run @number is, or would be. Older packets are of lost runs, and are dropped, but
 * for a few: nested runs end in another order than they began.
 */
static size_t seek_paged(struct paged_queue *queue, u64 number)
{
	size_t at = vec__bisect(&queue->packets, packet, packet->number < number);
	size_t stale = at - MIN(at, CAPTURE_SLOTS);

	for (size_t i = 0; i < stale; i++)
		free(queue->packets.items[i].data);
	queue->packets.nr -= stale;
	if (stale)
		memmove(queue->packets.items, queue->packets.items + stale,
			queue->packets.nr * sizeof(*queue->packets.items));
	return at - stale;
}

static void visit_paged(struct packet_probes *probes, const struct capture_record *record)
{
	struct paged_queue *queue = &probes->queues.items[record->cpu];
	size_t at = seek_paged(queue, record->number);

	if (at == queue->packets.nr) {
		perf_buffer__consume_buffer(probes->paged, queue->buffer);
		at = seek_paged(queue, record->number);
	}
	if (at == queue->packets.nr || queue->packets.items[at].number != record->number)
		return;
	probes->received++;
	recording__add_run(probes->recording, record, queue->packets.items[at].data);
	free(take_ptr(queue->packets.items[at].data));
}

static int visit_record(void *ctx, void *data, size_t size __maybe_unused)
{
	const struct capture_record *record = data;
	struct packet_probes *probes = ctx;

	if (record->flags & CAPTURE_PAGED) {
		visit_paged(probes, record);
	} else {
		probes->received++;
		recording__add_run(probes->recording, record, (const u8 *)(record + 1));
	}
	return --probes->budget ? 0 : -EAGAIN;
}

static int load(struct packet_probes *probes, const struct prog *target)
{
	const struct recording *recording = probes->recording;
	__close int fd = prog__open(target->subject->id);
	__free char *func_name = NULL;
	struct bpf_program *prog;
	struct prog_func func;
	int err = fd < 0 ? fd : prog__find_func(target, NULL, &func);

	if (err)
		return err;
	func_name = prog__func_name(target->btf_id, func.type_id);
	probes->skel = capture_bpf__open();
	if (!probes->skel)
		return -errno;
	probes->skel->rodata->snaplen = MIN(recording->snaplen, CAPTURE_PAGED_MAX);
	probes->entry = bpf_object__find_program_by_name(
		probes->skel->obj, entry_probe(recording->type_info->load.type));
	bpf_object__for_each_program(prog, probes->skel->obj) {
		if (prog == probes->entry || prog == probes->skel->progs.perf_bpf_verdict)
			err = err ?: bpf_program__set_attach_target(prog, fd, func_name);
		else
			bpf_program__set_autoload(prog, false);
	}
	return err ?: capture_bpf__load(probes->skel);
}

static int open_perf_buffers(struct packet_probes *probes)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_BPF_OUTPUT,
					.sample_type = PERF_SAMPLE_RAW,
					.sample_period = 1 };
	LIBBPF_OPTS(perf_buffer_raw_opts, opts);
	__free int *online = NULL;
	size_t size = PAGED_TOTAL / 2;
	struct cpus cpus;
	int err = cpus__init(&cpus, NULL, CPUS_TOGETHER);

	online = xcalloc(cpus.nr, sizeof(*online));
	for (int cpu = 0; !err && cpu < cpus.nr; cpu++) {
		/* libbpf refuses the buffer of a CPU that comes online later. Its packets are lost. */
		bool active = cpus__active(&cpus, cpu);

		vec__push(&probes->queues)->buffer = active ? opts.cpu_cnt : cpus.nr;
		if (active)
			online[opts.cpu_cnt++] = cpu;
	}
	cpus__exit(&cpus);
	if (err)
		return err;
	while (size > PAGED_LEAST && size * opts.cpu_cnt > PAGED_TOTAL)
		size /= 2;
	opts.cpus = opts.map_keys = online;
	probes->paged = perf_buffer__new_raw(bpf_map__fd(probes->skel->maps.perf_bpf_paged),
					     size / getpagesize(), &attr, queue_paged, probes,
					     &opts);
	return probes->paged ? 0 : -errno;
}

static int attach(struct packet_probes *probes)
{
	struct capture_bpf *skel = probes->skel;

	probes->ring = ring_buffer__new(bpf_map__fd(skel->maps.perf_bpf_ring), visit_record, probes,
					NULL);
	if (!probes->ring)
		return -errno;
	skel->links.perf_bpf_verdict = bpf_program__attach(skel->progs.perf_bpf_verdict);
	if (!skel->links.perf_bpf_verdict)
		return -errno;
	probes->entry_link = bpf_program__attach(probes->entry);
	return probes->entry_link ? 0 : -errno;
}

int packet_probes__new(const struct prog *prog, struct recording *recording,
		       struct packet_probes **result)
{
	struct packet_probes *probes = xcalloc(1, sizeof(*probes));
	int err;

	probes->recording = recording;
	err = first_of(load(probes, prog), open_perf_buffers(probes), attach(probes));
	if (err)
		packet_probes__free(probes);
	else
		*result = probes;
	return err;
}

void packet_probes__free(struct packet_probes *probes)
{
	bpf_link__destroy(probes->entry_link);
	ring_buffer__free(probes->ring);
	perf_buffer__free(probes->paged);
	capture_bpf__destroy(probes->skel);
	vec__for_each(&probes->queues, queue) {
		vec__for_each(&queue->packets, packet)
			free(packet->data);
		vec__free(&queue->packets);
	}
	vec__free(&probes->queues);
	free(probes);
}

/* The kernel skips a probe that would interrupt itself, and such a run takes no number. */
static u64 skipped_runs(const struct packet_probes *probes)
{
	struct prog_stats stats = {};

	prog__stats(bpf_program__fd(probes->entry), &stats);
	return stats.skipped;
}

static u64 begun_runs(const struct packet_probes *probes)
{
	u64 begun = __atomic_load_n(&probes->skel->bss->begun, __ATOMIC_RELAXED);

	return MIN(begun, probes->recording->limit);
}

void packet_probes__start(struct packet_probes *probes)
{
	probes->skipped_before = skipped_runs(probes);
	probes->skel->bss->limit = probes->recording->limit;
}

bool packet_probes__reached_limit(const struct packet_probes *probes)
{
	return begun_runs(probes) == probes->recording->limit;
}

void packet_probes__poll(struct packet_probes *probes)
{
	probes->budget = POLL_MAX;
	ring_buffer__consume(probes->ring);
}

int packet_probes__fd(const struct packet_probes *probes)
{
	return ring_buffer__epoll_fd(probes->ring);
}

u64 packet_probes__stop(struct packet_probes *probes)
{
	u64 skipped = skipped_runs(probes) - probes->skipped_before;

	probes->skel->bss->limit = 0;
	for (int waited = 0; waited < STOP_WAIT_MS;) {
		packet_probes__poll(probes);
		if (!probes->budget)
			continue;
		if (probes->received == begun_runs(probes))
			break;
		usleep(NSEC_PER_MSEC / NSEC_PER_USEC);
		waited++;
	}
	return begun_runs(probes) - probes->received + skipped;
}
