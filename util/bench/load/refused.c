// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the programs that keep a request from loading, so that the others can do without them.
 *
 * libbpf stops at the first program that the kernel refuses, so it takes a load to find each.
 */
#include "bench/load/loaded.h"

#include "bench/verifier/verification.h"
#include "kernel/reach.h"

bool load_request__has_progs(const struct load_request *request)
{
	return vec__any(&request->progs, name, !refusals__find(&request->refused, NULL, *name));
}

static bool uses(const struct objects *objects, const struct bpf_program *prog, const char *name)
{
	const struct bpf_map *map = objects__find_map(objects, name, NULL, NULL);
	__cleanup(reach__exit) struct reach reach = {};
	struct bpf_map_info info = {};

	if (bpf_program__fd(prog) < 0 || map__info(bpf_map__fd(map), &info))
		return false;
	reach__add(&reach, prog__id_of_fd(0, bpf_program__fd(prog)));
	return reach__find_map(&reach, info.id);
}

/* Whether or not any input comes to the tail call, no loader could put these programs together. */
static void add_callers(struct load_request *request, const struct objects *objects,
			const struct map_entries *entries)
{
	vec__for_each(&entries->refs, ref) {
		const struct refusal *callee = refusals__find(&request->refused, NULL,
							      ref->name ?: "");
		__free char *reason = NULL;

		if (!callee)
			continue;
		reason = xasprintf("in its tail call %s, %s", callee->prog, callee->reason);
		vec__for_each(&objects->progs, prog) {
			if (uses(objects, *prog, entries->map))
				refusals__add(&request->refused, NULL, bpf_program__name(*prog),
					      reason);
		}
	}
}

/* Returns 1 if it has found more, 0 if not, or an error. */
static int find_next(struct load_request *request)
{
	struct load_request plain = *request;
	__cleanup(loaded__exit) struct loaded loaded = {};
	const struct objects *objects = &loaded.objects;
	size_t known = request->refused.nr;
	int err;

	plain.shims = SHIMS_NONE;
	plain.unfilled = plain.quiet = true;
	err = loaded__init(&loaded, &plain);
	if (err && err != -ENOEXEC)
		return err;
	if (!err) {
		struct layers layers = suite__layers(request->suite, request->scenario);

		layers__for_each(&layers, maps, entries)
			add_callers(request, objects, *entries);
	} else if (*objects->rejected) {
		__free char *reason = verifier__explain(&loaded, &plain);

		refusals__add(&request->refused, NULL, objects->rejected, reason ?: objects->cause);
	} else if (objects->unsupported) {
		/* A map or a kfunc that the kernel lacks fails all programs, with any loader. */
		vec__for_each(&request->progs, name)
			refusals__add(&request->refused, NULL, *name, objects->cause);
	}
	return request->refused.nr > known;
}

int load_request__find_refused(struct load_request *request)
{
	int found = 1;

	while (found > 0 && load_request__has_progs(request))
		found = find_next(request);
	return MIN(found, 0);
}
