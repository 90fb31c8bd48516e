/* SPDX-License-Identifier: GPL-2.0-only */
/* The host's side of counting in the emulator: it follows the guest, and answers its requests. */
#ifndef TRACE_OBSERVER_H
#define TRACE_OBSERVER_H

#include "profile/profile.h"
#include "trace/guest_code.h"
#include "trace/tracker/tracker.h"
#include "vm/tap.h"

struct observer {
	struct tap tap; /* for the vm_client */
	struct tracker tracker;
	struct guest_code code;
	VEC(struct task_group *) groups;
	struct profiles *profiles; /* gets those that bench's guest asks for; may be NULL */
	u32 estimates;		   /* the set of those that it is to ask for */
};

/*
 * With @required, a QEMU that refuses the plugin is an error. @machine is the file of --machine, or
 * NULL. It logs its errors; exit the observer also then.
 */
int observer__init(struct observer *observer, bool required, const char *machine);
void observer__exit(struct observer *observer);

/* What the estimates depend on, for saved results. */
char *observer__describe_model(const struct observer *observer);

#endif
