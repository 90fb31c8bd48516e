/* SPDX-License-Identifier: GPL-2.0-only */
/* How much of each program the scenarios have run. */
#ifndef PROFILE_COVERAGE_H
#define PROFILE_COVERAGE_H

#include "model/rules.h"
#include "profile/profile.h"

/* Parses "80%" or "80" into a double. Logs its errors. */
int coverage__parse_minimum(const char *arg, void *percent);

/* Logs that a file has no coverage for only some of its scenarios, and returns -EINVAL. */
int coverage__refuse_scenarios(void);

/* Rounded down to one decimal, so that 100% means all. */
double coverage__percent(const struct coverage *coverage);

/* Whether it is of a program that @rules want, or of one of its tail calls. */
bool coverage__is_wanted(const struct coverage *coverage, const struct profiles *profiles,
			 const struct rules *rules);

/* With @lines, those that never ran are listed too. JSON always has them. */
void coverage__print_table(FILE *out, const struct profiles *profiles, bool lines);
void coverage__print_json(FILE *out, const struct profiles *profiles);

/* Keeps only the profiles and the coverage of the programs and scenarios that @rules want. */
void profiles__select(struct profiles *profiles, const struct rules *rules);

#endif
