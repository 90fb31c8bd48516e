/* SPDX-License-Identifier: GPL-2.0-only */
/* The objects of a suite in the kernel. Scenarios with the same constants and sizes share them. */
#ifndef BENCH_LOAD_LOADED_H
#define BENCH_LOAD_LOADED_H

#include "bench/load/shims.h"
#include "bench/load/live_map.h"
#include "bench/load/ringbuf.h"
#include "bench/loader/adopted.h"
#include "os/progress.h"
#include "results/kernels/refusals.h"

/* Asks for the verifier's log of each program that a request names, in their order. */
struct log_request {
	u32 level;
	char *buffers; /* one after the other */
	size_t size;   /* of each */
};

struct load_request {
	const struct suite *suite;
	const struct scenario *scenario; /* any of those that it is for */
	str_list_t progs;		 /* besides those that tail calls may need */
	refusals_t refused;		 /* these are not loaded, whatever names them */
	enum shim_level shims;
	bool will_reset; /* it is started more than once, or is cold */
	bool unfilled;	 /* nothing will be run, so the maps stay empty */
	bool quiet;	 /* a refusal of the kernel is not reported, and gives -ENOEXEC */
	bool alone;	 /* no other program is loaded, even if the object then fails */
	struct log_request log;
	struct watcher *watcher; /* hears of each load, and can stop it; may be NULL */
};

/* What the inner maps of a map of maps are made from. */
struct inner_pattern {
	struct bpf_map_info info;
	const struct bpf_object *typed_by; /* if they have kernel fields; otherwise NULL */
};

struct loaded_map {
	struct live_map live;
	const struct bpf_map *map; /* NULL for an inner map that we have made */
	struct inner_pattern inner;
	struct map_copy base, mark;
};

/* A zeroed one can be exited. */
struct loaded {
	const struct suite *suite;
	struct objects objects;
	VEC(struct loaded_map) maps; /* each once, and without the constants */
	struct adopted adopted;	     /* if the object is an outline */
	struct ringbufs ringbufs;
	struct doubts doubts; /* from loading and filling, for every scenario */
	bool started;
	const char *one_way; /* the name of a map that cannot be put back, or NULL */
};

/* All of these report their errors. A program that the kernel is too old for gets no fd. */
int loaded__init(struct loaded *loaded, const struct load_request *request);
void loaded__exit(struct loaded *loaded);

/* state.c: these two are the last steps of a load. The first takes @fd over. */
int loaded__add_map(struct loaded *loaded, struct loaded_map map, const char *name, int fd);
int loaded__fill(struct loaded *loaded, const struct load_request *request);

/* Gives the variables and maps the state that @scenario starts from. */
int loaded__start(struct loaded *loaded, const struct scenario *scenario, struct doubts *doubts);

/* Whether it has been started, and starting @scenario would be as good as a new load. */
bool loaded__can_restart(const struct loaded *loaded, const struct scenario *scenario);

/* The second puts back what they held at the first. */
int loaded__mark(struct loaded *loaded);
int loaded__rewind(struct loaded *loaded);

/*
 * refused.c: adds the programs that keep it from loading to ->refused. A failure that is not the
 * kernel's doing is left for the load to report.
 */
int load_request__find_refused(struct load_request *request);

/* Whether any of its programs is not refused. */
bool load_request__has_progs(const struct load_request *request);

#endif
