/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a call tree, which has addresses, into the stacks of a profile, which have names. */
#ifndef TRACE_ATTRIBUTE_H
#define TRACE_ATTRIBUTE_H

#include "profile/profile.h"
#include "trace/accounts.h"
#include "trace/guest_code.h"

/* Starts exact profiles with the emulated events that have a bit in @events. */
void profiles__init_emulated(struct profiles *profiles, u32 events);

/* Adds to the values of a stack, or of an empty program, in the order that @profiles has them. */
void profiles__add_costs(const struct profiles *profiles, u64 *values, const struct costs *costs);

/*
 * Adds the measured runs of @account to @profile, and notes in @code which of the objects'
 * instructions they ran. Returns how many instructions it has left out as ones that bench inserted.
 */
u64 attribute_runs(struct profiles *profiles, struct profile *profile,
		   const struct prog_account *account, struct guest_code *code);

#endif
