/* SPDX-License-Identifier: GPL-2.0-only */
/* In the guest, which boots on one CPU: starts the others. */
#ifndef VM_HOTPLUG_H
#define VM_HOTPLUG_H

#include "base/base.h"

/* @cpus has a bit for each, and may name more than there are. It logs its errors. */
int hotplug__start_cpus(u64 cpus);

#endif
