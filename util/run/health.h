/* SPDX-License-Identifier: GPL-2.0-only */
/* What works on this machine, found by trying it. Nothing stays changed. */
#ifndef RUN_HEALTH_H
#define RUN_HEALTH_H

#include "base/base.h"

struct finding {
	const char *detail;
	const char *remedy; /* NULL if all is well */
};

struct health_check {
	const char *name; /* NULL ends the list */
	struct finding (*run)(void);
};

extern const struct health_check health_checks[];

#endif
