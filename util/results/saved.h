/* SPDX-License-Identifier: GPL-2.0-only */
/* Results as one JSON document; Documentation/formats.md describes it. */
#ifndef RESULTS_SAVED_H
#define RESULTS_SAVED_H

#include "base/blob.h"
#include "format/json.h"
#include "results/results.h"

#define SAVED_FORMAT   "perf-bpf-results"
#define SAVED_VERSION  2 /* only for results that have scenarios, which version 1 lacks */
#define SAVED_KERNELS  3 /* the version of a list of such documents, one for each kernel */
#define SAVED_MAX_SIZE (32 * MIB)

/* These report their errors, with @path in them. Exit the results also on failure. */
int results__save(const struct results *results, const char *path);
int results__load(struct results *results, const char *path);
int results__parse(struct results *results, struct blob *text, const char *path);

/* Of one kernel. */
json_t *results__to_json(const struct results *results);

/* Returns a list of strings, which may be empty. */
json_t *json__doubts(const struct doubts *doubts);

/* Adds the programs of @json to those that @results has. */
int results__from_json(struct results *results, json_t *json, const char *path);

/*
 * update.c: saves @new, with what it leaves out of @old by the choice of @rules or of -e. It
 * refuses to mix results that were measured in different ways. Logs its errors.
 */
int results__update(const struct results *old, const struct results *new, const struct rules *rules,
		    const char *path);

#endif
