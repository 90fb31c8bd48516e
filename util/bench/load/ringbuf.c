// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/ringbuf.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

#include "base/log.h"
#include "kernel/test_run.h"

/*
 * The first record costs other than the rest: it wakes the reader, and the kernel has no record before
 * it to step over. So we write that one.
 */
static int write_first_record(int ring_fd)
{
	static const u8 frame[ETH_ZLEN];
	const struct bpf_insn insns[] = {
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, ring_fd },
		{},
		{ BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, -8, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_2, 0, 0, -8 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, 0, 0, 8 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_4, 0, 0, BPF_RB_NO_WAKEUP },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ringbuf_output },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	__close int fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, OWN_PROG_PREFIX "ring", "GPL",
				       insns, ARRAY_SIZE(insns), NULL);

	if (fd < 0)
		return fd;
	return test_run__once(prog_type_info__find(BPF_PROG_TYPE_SOCKET_FILTER), fd,
			      &(struct run_input){ frame, sizeof(frame), NULL, ANY_CPU },
			      &(struct run_result){});
}

/* Each position has a page of its own, and only the consumer's may be written. */
int ringbufs__add(struct ringbufs *ringbufs, const char *name, int fd)
{
	struct ring_positions *ring = vec__push(&ringbufs->all);
	size_t page = getpagesize();

	ring->consumer = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ring->producer = mmap(NULL, page, PROT_READ, MAP_SHARED, fd, (off_t)page);
	if (ring->consumer == MAP_FAILED || ring->producer == MAP_FAILED)
		return pr_errno("cannot read the ring buffer %s", name);
	if (write_first_record(fd))
		return pr_errno("cannot write to the ring buffer %s", name);
	ringbufs__drain(ringbufs);
	return 0;
}

/*
 * The kernel wakes a reader that has caught up, with an interrupt. Ours stays a byte behind, as a
 * busy one would.
 */
void ringbufs__drain(const struct ringbufs *ringbufs)
{
	for (size_t i = 0; ringbufs && i < ringbufs->all.nr; i++) {
		const struct ring_positions *ring = &ringbufs->all.items[i];
		unsigned long end = __atomic_load_n(ring->producer, __ATOMIC_ACQUIRE);

		__atomic_store_n(ring->consumer, end - 1, __ATOMIC_RELEASE);
	}
}

void ringbufs__exit(struct ringbufs *ringbufs)
{
	vec__for_each(&ringbufs->all, ring) {
		munmap(ring->consumer, getpagesize());
		munmap(ring->producer, getpagesize());
	}
	vec__free(&ringbufs->all);
}
