/* SPDX-License-Identifier: GPL-2.0-only */
/* The QEMU process that runs a guest. */
#ifndef VM_QEMU_H
#define VM_QEMU_H

#include "os/workload.h"
#include "vm/kernel_image.h"
#include "vm/tap.h"

/* A zeroed struct qemu is not running. */
struct qemu {
	struct workload process;
	int output;	 /* the guest's console, and QEMU's own errors */
	struct tap *tap; /* while it has the plugin */
};

struct qemu_guest {
	const struct machine *machine;
	const char *cpu, *kernel;
	bool needs_hooks; /* without them it starts sooner */
	bool needs_timers;
	int initramfs_fd;
	long nr_cpus;
	size_t memory; /* in MiB */
	long timeout;  /* seconds for which it may be silent */
};

/* QEMU ends when we do, even if we are killed. It logs its errors. Without @tap it has no plugin. */
int qemu__start(struct qemu *qemu, const struct qemu_guest *guest, struct tap *tap);
void qemu__stop(struct qemu *qemu);

#endif
