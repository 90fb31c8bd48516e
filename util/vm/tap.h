/* SPDX-License-Identifier: GPL-2.0-only */
/* The host's end of QEMU's plugin: all that the guest executes, and its calls, in their order. */
#ifndef VM_TAP_H
#define VM_TAP_H

#include "base/blob.h"
#include "base/hashmap.h"
#include "base/vec.h"
#include "format/json.h"
#include "model/block.h"
#include "vm/plugin/protocol.h"

#define QEMU_VERSIONS "QEMU 7.2 to 11.1, built with plugins"

/* Whoever wants the trace embeds a tap, sets its first three members and zeroes the rest. */
struct tap {
	void (*step)(struct tap *tap, const struct step *step);
	/*
	 * Answers mailbox__ask() in the guest. A string goes as its bytes, which may be any. It
	 * returns NULL after it has reported an error.
	 */
	json_t *(*answer)(struct tap *tap, const json_t *request);
	bool required; /* otherwise the guest boots without the plugin if QEMU refuses it */

	enum trace_level level; /* the owner's to set, while it answers */
	enum guest_arch arch;
	bool accepted; /* by QEMU */
	int fd;

	VEC(struct block *) blocks;
	struct hashmap blocks_by_id;
	u32 cpu;
	struct access *accesses; /* of the block that is yet to be reported */
	size_t nr_accesses;

	u64 *input;
	size_t input_len;
	struct blob request;
	struct blob reply; /* while pieces of it are left */
	size_t replied;
};

/* Returns the fd of the plugin as a file, in the form for that version of QEMU's interface. */
int tap__open_plugin(int api_version);

/* Returns the fd that the plugin is to get. Both report their errors. */
int tap__connect(struct tap *tap);
void tap__exit(struct tap *tap);

/* Waits for data, and takes it in. Returns 0 once QEMU has ended, 1 before, or a reported error. */
int tap__read(struct tap *tap);

#endif
