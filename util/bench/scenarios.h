/* SPDX-License-Identifier: GPL-2.0-only */
/* Goes through a suite: loads its objects, gives each scenario its state, and runs the trials. */
#ifndef BENCH_SCENARIOS_H
#define BENCH_SCENARIOS_H

#include "bench/trial.h"

/* Logs its errors, but not -EINTR. */
int scenarios__measure(struct bench *bench);

/* Call it after that. Gives @outputs the results of output__record(), if the suite wants them. */
int scenarios__record_outputs(const struct bench *bench, struct results *outputs);

#endif
