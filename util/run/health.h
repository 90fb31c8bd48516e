/* SPDX-License-Identifier: GPL-2.0-only */
/* What works on this machine, found by trying it. Nothing stays changed. */
#ifndef RUN_HEALTH_H
#define RUN_HEALTH_H

#include "counter/shared/survey.h"

struct finding {
	const char *detail;
	const char *remedy; /* NULL if all is well */
};

struct health_check {
	const char *name; /* NULL ends the list */
	struct finding (*run)(void);
};

extern const struct health_check health_checks[];

/* Whether counters can be shared, from what survey__take() gave. It points into @survey. */
struct finding health__of_sharing(const struct survey *survey, enum registry_status status);

#endif
