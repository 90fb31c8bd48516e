// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/ring.h"

#include <sys/mman.h>

/* A sample with the longest call chain that the kernel gives by default. */
#define SAMPLE_SIZE_MAX 1280

int perf_ring__open(struct perf_ring *ring, int fd, size_t size)
{
	size_t page_size = getpagesize();
	void *page = mmap(NULL, page_size + MAX(size, page_size), PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, 0);
	int err = page == MAP_FAILED ? -errno : 0;

	if (err)
		close(fd);
	else
		*ring = (struct perf_ring){ .page = page, .fd = fd };
	return err;
}

void perf_ring__close(struct perf_ring *ring)
{
	if (ring->page) {
		munmap(ring->page, ring->page->data_offset + ring->page->data_size);
		close(ring->fd);
	}
	free(ring->copy);
	*ring = (struct perf_ring){};
}

const struct perf_event_header *perf_ring__peek(struct perf_ring *ring)
{
	const struct perf_event_mmap_page *page = ring->page;
	const struct perf_event_header *record;
	size_t used, offset, room;
	const char *data;

	used = page ? __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - page->data_tail : 0;
	if (!used)
		return NULL;
	data = (const char *)page + page->data_offset;
	offset = page->data_tail & (page->data_size - 1);
	room = page->data_size - offset;
	record = (const void *)(data + offset);
	if (record->type == PERF_RECORD_LOST)
		ring->overflowed = false;
	ring->overflowed |= used + SAMPLE_SIZE_MAX > page->data_size;
	if (record->size <= room)
		return record;
	ring->copy = xreallocarray(ring->copy, record->size, 1);
	memcpy(ring->copy, record, room);
	memcpy(ring->copy + room, data, record->size - room);
	return (const void *)ring->copy;
}

void perf_ring__consume(struct perf_ring *ring, const struct perf_event_header *record)
{
	__atomic_store_n(&ring->page->data_tail, ring->page->data_tail + record->size,
			 __ATOMIC_RELEASE);
}
