/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile of bench's runs. The guest's clock has counted them too, and checks the trace. */
#ifndef TRACE_TEST_RUNS_H
#define TRACE_TEST_RUNS_H

#include "format/json.h"
#include "profile/profile.h"
#include "trace/accounts.h"
#include "trace/guest_code.h"

/* What the guest knows of the runs that it has made while they were measured. */
struct test_runs {
	const char *prog, *scenario;
	u32 id, empty_id;
	u64 runs;
	u64 shims;	  /* the instructions that bench has inserted, in all runs */
	double cost;	  /* of all runs by the clock, beyond those and beyond empty programs */
	bool ticked;	  /* so that is an estimate */
	double figure;	  /* the cost of a run, from earlier ones */
	double tolerance; /* by which these may differ from that for no reason of the program's */
};

json_t *test_runs__to_json(const struct test_runs *runs);

/*
 * Adds the profile, or says why there is none. All measured runs are then forgotten. Returns the
 * line_col of each line record that they have run, once; or null if some of their code has none.
 */
json_t *test_runs__add_profile(struct profiles *profiles, struct prog_accounts *accounts,
			       struct guest_code *code, json_t *json);

#endif
