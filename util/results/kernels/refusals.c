// SPDX-License-Identifier: GPL-2.0-only
#include "results/kernels/refusals.h"

#include "base/text.h"

#define REFUSALS_MAX 10000

void refusals__add(refusals_t *refusals, const char *scenario, const char *prog, const char *reason)
{
	if (!refusals__find(refusals, scenario, prog))
		*vec__push(refusals) = (struct refusal){ scenario ? text__utf8(scenario) : NULL,
							 text__utf8(prog), text__utf8(reason) };
}

const struct refusal *refusals__find(const refusals_t *refusals, const char *scenario,
				     const char *prog)
{
	return vec__find(refusals, refusal,
			 streq(refusal->prog, prog) &&
				 streq(refusal->scenario ?: "", scenario ?: ""));
}

void refusals__exit(refusals_t *refusals)
{
	vec__for_each(refusals, refusal) {
		free(refusal->scenario);
		free(refusal->prog);
		free(refusal->reason);
	}
	vec__free(refusals);
}

json_t *refusals__to_json(const refusals_t *refusals)
{
	if (!refusals->nr)
		return NULL;
	return json__array_of(refusals, refusal,
			      json_pack("{ss* ss ss}", "scenario", refusal->scenario, "program",
					refusal->prog, "reason", refusal->reason));
}

bool refusals__from_json(refusals_t *refusals, json_t *json)
{
	if ((json && !json_is_array(json)) || json_array_size(json) > REFUSALS_MAX)
		return false;
	json__for_each(json, item) {
		const char *scenario = NULL, *prog, *reason;

		if (json_unpack(item, "{s?s ss ss}", "scenario", &scenario, "program", &prog,
				"reason", &reason))
			return false;
		refusals__add(refusals, scenario, prog, reason);
	}
	return true;
}
