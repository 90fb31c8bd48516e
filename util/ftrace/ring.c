// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/ring.h"

#include <kbuffer.h>

#include "base/clock.h"
#include "base/log.h"

#define COMMIT_OFFSET 8		   /* in a page's header, after the time */
#define COMMIT_LOST   (1ULL << 31) /* events are missing before this page */

struct ring_cpu {
	int cpu;
	int fd;
	struct tracefs_cpu *reader;
	struct kbuffer *decoder;
	void *page;
	void *record; /* the next one, in ->page; NULL if the buffer was found empty */
	u64 time;     /* of that record */
};

static int read_formats(struct ring *ring, struct tracefs_instance *top)
{
	__free char *header = control__text(top, "events/header_page");
	__free char *entry = control__text(top, "events/ftrace/funcgraph_entry/format");
	__free char *exit = control__text(top, "events/ftrace/funcgraph_exit/format");
	__cleanup(tep_free_p) struct tep_handle *tep = tep_alloc();

	if (!header || !entry || !exit || !tep)
		return pr_err(-EIO, "cannot read the formats in %s/events",
			      tracefs_instance_get_trace_dir(top));
	tep_parse_header_page(tep, header, strlen(header), sizeof(long));
	ring->commit_size = tep_get_header_page_size(tep);
	return graph_layout__parse(&ring->layout, entry, exit);
}

int ring__init(struct ring *ring, struct tracefs_instance *top, struct tracefs_instance *instance)
{
	long long page_kb = 0;

	ring->instance = instance;
	/* Reading consumes. Most kernels let only one open this, which keeps "cat" from our events. */
	ring->pipe_fd = tracefs_instance_file_open(instance, "trace_pipe", O_RDONLY | O_CLOEXEC);
	tracefs_instance_file_read_number(instance, "buffer_subbuf_size_kb", &page_kb);
	ring->page_size = MAX(page_kb * 1024, getpagesize());
	return read_formats(ring, top);
}

void ring__exit(struct ring *ring)
{
	vec__for_each(&ring->cpus, it) {
		struct ring_cpu *cpu = *it;

		if (cpu->reader)
			tracefs_cpu_free_fd(cpu->reader);
		if (cpu->decoder)
			kbuffer_free(cpu->decoder);
		close_fd(&cpu->fd);
		free(cpu->page);
		free(cpu);
	}
	if (ring->instance)
		close_fd(&ring->pipe_fd);
	vec__free(&ring->cpus);
	vec__free(&ring->heap);
}

bool ring__has_cpu(const struct ring *ring, int cpu)
{
	return vec__any(&ring->cpus, it, (*it)->cpu == cpu);
}

int ring__add_cpu(struct ring *ring, int nr)
{
	__free char *file = xasprintf("per_cpu/cpu%d/trace_pipe_raw", nr);
	struct ring_cpu *cpu = xcalloc(1, sizeof(*cpu));

	*vec__push(&ring->cpus) = cpu;
	ring->nr_read += control__stat(ring->instance, nr, "read events");
	cpu->cpu = nr;
	cpu->page = xcalloc(1, ring->page_size);
	cpu->decoder = kbuffer_alloc(ring->commit_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
				     KBUFFER_ENDIAN_SAME_AS_HOST);
	cpu->fd = tracefs_instance_file_open(ring->instance, file,
					     O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (cpu->fd >= 0)
		cpu->reader = tracefs_cpu_alloc_fd(cpu->fd, (int)ring->page_size, true);
	if (!cpu->reader || !cpu->decoder)
		return pr_errno("cannot open the trace buffer of CPU %d", nr);
	return cpu->fd;
}

u64 ring__now(const struct ring *ring)
{
	u64 usecs = control__stat(ring->instance, ring->cpus.items[0]->cpu, "now ts");

	/* The kernel rounds to the nearest microsecond. */
	return usecs ? (usecs - 1) * NSEC_PER_USEC : 0;
}

/* kbuffer_missed_events() does not tell if the page starts with a time stamp. */
static bool follows_loss(const struct ring *ring, const u8 *page)
{
	const void *commit = page + COMMIT_OFFSET;

	return (ring->commit_size == 4 ? *(const u32 *)commit : *(const u64 *)commit) & COMMIT_LOST;
}

static int next_page(struct ring *ring, struct ring_cpu *cpu)
{
	while (!cpu->record) {
		int len = tracefs_cpu_read(cpu->reader, cpu->page, true);

		if (!len || (len < 0 && errno == EAGAIN))
			return 0;
		if (len < 0 || kbuffer_load_subbuffer(cpu->decoder, cpu->page))
			return pr_errno("cannot read the trace buffer of CPU %d", cpu->cpu);
		cpu->record = kbuffer_read_event(cpu->decoder, &cpu->time);
		if (follows_loss(ring, cpu->page))
			calls__lose(ring->calls, kbuffer_timestamp(cpu->decoder));
	}
	return 0;
}

static void sift_down(struct ring *ring, size_t at)
{
	struct ring_cpu **heap = ring->heap.items;

	for (size_t child; (child = 2 * at + 1) < ring->heap.nr; at = child) {
		struct ring_cpu *parent = heap[at];

		child += child + 1 < ring->heap.nr && heap[child + 1]->time < heap[child]->time;
		if (parent->time <= heap[child]->time)
			break;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static void pass_on(struct ring *ring, const struct ring_cpu *cpu)
{
	struct graph_event event;

	ring->nr_read++;
	if (!graph_event__decode(&event, &ring->layout, cpu->record,
				 kbuffer_event_size(cpu->decoder))) {
		ring->nr_foreign++;
		return;
	}
	if (ring->own_pid && event.pid == ring->own_pid && !event.in_interrupt)
		return;
	event.time = cpu->time;
	event.cpu = cpu->cpu;
	calls__add(ring->calls, &event);
}

int ring__drain(struct ring *ring, u64 horizon)
{
	int err = 0;

	ring->heap.nr = 0;
	vec__for_each(&ring->cpus, cpu) {
		err = err ?: next_page(ring, *cpu);
		if ((*cpu)->record)
			*vec__push(&ring->heap) = *cpu;
	}
	for (size_t i = ring->heap.nr / 2; i--;)
		sift_down(ring, i);

	while (!err && ring->heap.nr && ring->heap.items[0]->time < horizon) {
		struct ring_cpu *cpu = ring->heap.items[0];

		pass_on(ring, cpu);
		cpu->record = kbuffer_next_event(cpu->decoder, &cpu->time);
		err = next_page(ring, cpu);
		if (!cpu->record)
			ring->heap.items[0] = ring->heap.items[--ring->heap.nr];
		sift_down(ring, 0);
	}
	return err;
}

u64 ring__lost(const struct ring *ring)
{
	static const char *const kinds[] = { "overrun", "commit overrun", "dropped events" };
	u64 lost = 0;

	vec__for_each(&ring->cpus, cpu) {
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			lost += control__stat(ring->instance, (*cpu)->cpu, kinds[i]);
	}
	return lost;
}

s64 ring__taken(const struct ring *ring)
{
	u64 read = 0;

	vec__for_each(&ring->cpus, cpu)
		read += control__stat(ring->instance, (*cpu)->cpu, "read events");
	return (s64)(read - ring->nr_read);
}
