// SPDX-License-Identifier: GPL-2.0-only
/* Two members have changed places, and a variable has another default. */
#define CHANGED 1
#include "capture_layout.bpf.c" /* NOLINT(bugprone-suspicious-include) */
