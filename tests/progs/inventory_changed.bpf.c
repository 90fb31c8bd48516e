// SPDX-License-Identifier: GPL-2.0-only
/* The same object after its changes. */
#define CHANGED 1
#include "inventory.bpf.c" /* NOLINT(bugprone-suspicious-include) */
