/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs that a kernel does not load. */
#ifndef RESULTS_KERNELS_REFUSALS_H
#define RESULTS_KERNELS_REFUSALS_H

#include "base/vec.h"
#include "format/json.h"

/* Its texts are untrusted, but UTF-8. */
struct refusal {
	char *scenario; /* NULL without a suite */
	char *prog, *reason;
};

typedef VEC(struct refusal) refusals_t;

/* Adding one twice does nothing. */
void refusals__add(refusals_t *refusals, const char *scenario, const char *prog,
		   const char *reason);
const struct refusal *refusals__find(const refusals_t *refusals, const char *scenario,
				     const char *prog);
void refusals__exit(refusals_t *refusals);

/* NULL stands for none. The second returns whether @json is valid. */
json_t *refusals__to_json(const refusals_t *refusals);
bool refusals__from_json(refusals_t *refusals, json_t *json);

#endif
