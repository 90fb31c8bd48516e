/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A suite is read against an object file. For programs that a loader has left in the kernel, that is
 * an outline: an object with their names, types, maps and variables, and without their code.
 * It is never loaded.
 */
#ifndef BENCH_LOADER_OUTLINE_H
#define BENCH_LOADER_OUTLINE_H

#include "base/blob.h"
#include "bench/loader/findings.h"

/* It adds to the findings' BTF. */
struct blob outline__write(struct findings *findings);

#endif
