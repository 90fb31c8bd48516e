// SPDX-License-Identifier: GPL-2.0-only
#define ADDS 140
#include "loader_legacy.bpf.c" /* NOLINT(bugprone-suspicious-include) */
