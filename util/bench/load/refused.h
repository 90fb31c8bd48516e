/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the programs that keep a request from loading, so that the others can do without them. */
#ifndef BENCH_LOAD_REFUSED_H
#define BENCH_LOAD_REFUSED_H

#include "bench/load/loaded.h"
#include "os/progress.h"

/* Adds them to ->refused. A failure that is not the kernel's doing is left for the load to report. */
int load_request__find_refused(struct load_request *request, struct watcher *watcher);

/* Whether any of its programs is not refused. */
bool load_request__has_progs(const struct load_request *request);

#endif
