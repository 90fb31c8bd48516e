/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs a perf-bpf command line inside QEMU, whose -icount makes the guest's clock count
 * instructions. The guest's root file system holds the caller's files and this program, as its init.
 */
#ifndef VM_VM_H
#define VM_VM_H

#include "format/json.h"
#include "os/progress.h"
#include "vm/initramfs.h"
#include "vm/kernel_image.h"
#include "vm/qemu.h"

struct vm_config {
	str_list_t kernels;	 /* all that --kernel has named */
	const char *kernel;	 /* the one of them to boot; NULL to look in /boot */
	long timeout;		 /* seconds for which the guest may be silent */
	long memory;		 /* MiB beyond what its files take */
	long cpus;		 /* 0 for one */
	const char *description; /* the file of --machine, which is for the model; or NULL */
};

struct vm {
	const struct vm_config *config;
	const struct machine *machine;
	const char *cpu;   /* the machine's, unless the caller names another before vm__run() */
	bool needs_hooks;  /* the caller sets it if the guest attaches programs or loads modules */
	bool needs_timers; /* likewise, if its timers are to expire between ticks */
	struct kernel_image kernel;
	struct initramfs files; /* the caller adds its own between vm__init() and vm__run() */
};

/* Receives what the guest sends. The guest's log messages are printed as our own. */
struct vm_client {
	struct watcher *watcher; /* NULL if the guest sends no progress */
	int (*receive)(struct vm_client *client, json_t *data); /* what init__send() was given */
	struct tap *tap;	  /* NULL for a guest without the plugin */
	const char *silence_hint; /* the way out of a timeout; may be NULL */
	bool rehearsal; /* it has room for more files, and is silent on a failure, which is -EIO */
	int status;	/* of the guest's command, once it has ended */
};

/* Both report their errors, except -EINTR. A guest can be run again. Exit it after a failure too. */
int vm__init(struct vm *vm, const struct vm_config *config);
int vm__run(struct vm *vm, const char *const *argv, struct vm_client *client);
void vm__exit(struct vm *vm);

#endif
