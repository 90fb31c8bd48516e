/* SPDX-License-Identifier: GPL-2.0-only */
/* The host's part of stat, record and overhead under --emulate. Their sessions run in the guest. */
#ifndef SESSION_GUEST_H
#define SESSION_GUEST_H

#include "results/gate.h"
#include "trace/observer.h"
#include "vm/command.h"

/* To start, set ->command as for vm_command__run(), and zero the rest. */
struct guest_session {
	struct vm_command command;
	struct observer observer;
};

/* It logs its errors. Exit the session also after a failure. */
int guest_session__run(struct guest_session *guest);
void guest_session__exit(struct guest_session *guest);

/* In the guest, this has the results saved for the host, which judges them. Elsewhere it does nothing. */
void gate_config__divert(struct gate_config *config);

/* If there are several kernels, this tells @results which one the guest had. */
void guest_session__name_kernel(const struct guest_session *guest, struct results *results);

bool guest_session__has_results(const struct guest_session *guest);

/* Reads those, and adds what only the host knows of them: their profiles, and how sure they are. */
int guest_session__results(struct guest_session *guest, struct results *results);

#endif
