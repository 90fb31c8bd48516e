/* SPDX-License-Identifier: GPL-2.0-only */
/* A sink that turns stat's reports into results. Each repeat gives a sample. */
#ifndef RESULTS_COLLECTOR_H
#define RESULTS_COLLECTOR_H

#include "report/report.h"
#include "results/results.h"

struct collector {
	struct sink sink;
	struct results *results;
	const char *func; /* of --func, which becomes part of the names; or NULL */
	bool scaled;	  /* some counts come from a part of the runs */
	bool complete;	  /* the measurement has come to its end */
};

void collector__init(struct collector *collector, struct results *results, const char *func);

#endif
