/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * This program as the init of a guest. It talks to the host on the serial console, which every
 * kernel has built in. Each message is a line with MESSAGE_MARK and a JSON array:
 *
 *	["log", level, text, hint]
 *	["progress", name, fraction]
 *	["data", value]
 *	["done", exit status]
 */
#ifndef VM_INIT_H
#define VM_INIT_H

#include "format/json.h"
#include "os/progress.h"

#define MESSAGE_MARK   "@perf-bpf "
#define GUEST_VARIABLE "PERF_BPF_IN_GUEST" /* in init's environment; its value is the verbosity */
#define GUEST_CONFIG   "/boot/config"	   /* the kernel's, if the host has found it */
#define GUEST_ARG_FMT  "/arg.%d" /* each word of the command line is a file, and needs no quoting */

bool init__is_us(void);

/* Sets the guest up, calls @run with the host's command line, and tells the host what it returns. */
int init__run(int (*run)(int argc, char **argv));

/* Sends @data to the host's vm_client, and drops the caller's reference to it. */
void init__send(json_t *data);

/* Passes progress on to the host, which takes a silent guest for a hung one. */
extern struct watcher init_watcher;

#endif
