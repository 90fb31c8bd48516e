/* SPDX-License-Identifier: GPL-2.0-only */
/* The guest's end of QEMU's plugin; vm/plugin/protocol.h has the mechanism. */
#ifndef VM_MAILBOX_H
#define VM_MAILBOX_H

#include "base/blob.h"
#include "format/json.h"

/*
 * Returns what the host's tap answers, or NULL if QEMU runs without the plugin. It drops the
 * caller's reference to @request. Only one thread of the guest may be in here at a time.
 */
json_t *mailbox__ask(json_t *request);

/* The same for a request that the tap answers with a string. */
struct blob mailbox__ask_bytes(json_t *request);

#endif
