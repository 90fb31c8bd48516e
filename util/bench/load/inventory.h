/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the inventory of object files, as they were compiled. It needs no kernel. */
#ifndef BENCH_LOAD_INVENTORY_H
#define BENCH_LOAD_INVENTORY_H

#include "results/inventory/inventory.h"
#include "suite/suite.h"

/* Returns NULL if there are no files, or after reporting that one cannot be opened. */
json_t *inventory__take(const object_files_t *files);

#endif
