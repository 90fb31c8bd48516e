/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What QEMU's plugin, perf-bpf on the host and perf-bpf in the guest have to agree on.
 *
 * The plugin writes a stream of 64-bit words to a socket. The low two bits of a word give its kind:
 *
 *	WORD_RAN	id << 12 | instructions << 2
 *			A block has run, or its first instructions have. Its accesses came before.
 *	WORD_ACCESS	address << 15 | instruction << 6 | log2(size) << 3 | is a store << 2
 *	WORD_CPU	number << 2
 *			What follows has run on that CPU. The number need not be the kernel's.
 *	WORD_DATA	bytes << 4 | enum data_kind << 2
 *			So many bytes follow, padded to whole words.
 *
 * The guest calls the host by running a marker instruction at the start of a page. The plugin sends
 * that page's mailbox, and holds the guest until the host has sent the mailbox back. So the host
 * gets each call at its place among the instructions, and the guest's clock does not notice.
 */
#ifndef VM_PLUGIN_PROTOCOL_H
#define VM_PLUGIN_PROTOCOL_H

#include <linux/types.h>

enum word_kind {
	WORD_RAN,
	WORD_ACCESS,
	WORD_CPU,
	WORD_DATA,
};

enum data_kind {
	DATA_HELLO,   /* QEMU has accepted the plugin */
	DATA_CODE,    /* a block's id and address, then the length and bytes of each instruction */
	DATA_MAILBOX, /* the used part of a struct mailbox */
};

#define WORD_KIND_MASK	     3
#define RAN_COUNT_SHIFT	     2
#define RAN_ID_SHIFT	     12
#define ACCESS_STORE_SHIFT   2
#define ACCESS_SIZE_SHIFT    3
#define ACCESS_INSN_SHIFT    6
#define ACCESS_ADDRESS_SHIFT 15
#define CPU_SHIFT	     2
#define DATA_KIND_SHIFT	     2
#define DATA_LEN_SHIFT	     4

#define GUEST_CPUS_MAX	64
#define BLOCK_INSNS_MAX 512 /* QEMU's own limit */
#define INSN_LEN_MAX	15

/* Until the first level above TRACE_OFF, the guest runs as fast as without the plugin. */
enum trace_level {
	TRACE_OFF,
	TRACE_KERNEL,
	TRACE_ALL,
};

/* Instructions that do nothing, and that no compiler makes: "nopl 0x21465042(%rax)" and "mov xzr". */
#define MARKER_X86_64 "\x0f\x1f\x80\x42\x50\x46\x21"
#define MARKER_ARM64  "\xff\xe1\x97\xd2"

#define MAILBOX_PAGE   4096
#define MAILBOX_OFFSET 64 /* in that page, past the marker's code */

/* A message of any length goes through it in pieces, and then its answer does. */
struct mailbox {
	__u32 len;
	__u8 more;     /* the message or the answer has a further piece */
	__u8 answered; /* without a plugin, it stays 0 */
	__u16 level;   /* in an answer: an enum trace_level, for the plugin */
	char piece[MAILBOX_PAGE - MAILBOX_OFFSET - 8];
};

/* The host writes the version of QEMU's interface over this number, in its copy of the plugin. */
#define PLUGIN_VERSION_PLACEHOLDER 0x56425250

#endif
