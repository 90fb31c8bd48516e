/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the user why probes are missing, and which runs they did not measure. */
#ifndef PROFILER_EXPLAIN_H
#define PROFILER_EXPLAIN_H

#include "counter/profiler/watch.h"

/* The template failed to load with @err. */
void explain__no_probes(int err);

/* Probes on @prog, or on its function @func, failed with @err. */
void explain__unprobed(const struct prog *prog, const char *func, int err);

void explain__losses(const struct watch *watch, const struct plan *plan, bool by_cpu);

#endif
