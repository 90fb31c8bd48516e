/* SPDX-License-Identifier: GPL-2.0-only */
/* One measurement on each of several kernels, whose guests run side by side. */
#ifndef SESSION_KERNELS_H
#define SESSION_KERNELS_H

#include "report/print/printer.h"
#include "results/results.h"
#include "vm/vm.h"

struct kernel_job {
	struct vm_config *vm;
	struct printer *printer;

	/*
	 * Measures on ->vm->kernel, prints to ->printer, and returns a command's exit status. It
	 * leaves at least ENV_KERNEL in @results, unless it has no results to give.
	 */
	int (*measure)(const struct kernel_job *job, struct results *results);
	void *opts;
};

/*
 * Calls ->measure for each kernel of ->vm, and returns the first status that is not 0. @results
 * gets those of all kernels, or stays empty if one has none. With fewer than two, it is a plain call.
 */
int kernel_job__run(const struct kernel_job *job, struct results *results);

#endif
