/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether loaded programs can change their maps. */
#ifndef KERNEL_DATAFLOW_MAP_WRITES_H
#define KERNEL_DATAFLOW_MAP_WRITES_H

#include "kernel/reach.h"

/* It is false only if their instructions show that none can. */
bool reach__may_write(const struct reach *reach);

#endif
