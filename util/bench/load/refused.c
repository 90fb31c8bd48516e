// SPDX-License-Identifier: GPL-2.0-only
/* libbpf stops at the first program that the kernel refuses, so it takes a load to find each. */
#include "bench/load/refused.h"

#include "bench/verifier/verification.h"

bool load_request__has_progs(const struct load_request *request)
{
	return vec__any(&request->progs, name, !refusals__find(&request->refused, NULL, *name));
}

/* Returns 1 if it has found more, 0 if not, or an error. */
static int find_next(struct load_request *request, struct watcher *watcher)
{
	struct load_request plain = *request;
	__cleanup(loaded__exit) struct loaded loaded = {};
	const struct objects *objects = &loaded.objects;
	size_t known = request->refused.nr;
	int err;

	plain.shims = SHIMS_NONE;
	plain.unfilled = plain.quiet = true;
	err = watcher->progress(watcher, "(loading)", 0) ?: loaded__init(&loaded, &plain);
	if (err != -ENOEXEC)
		return err;
	if (*objects->rejected) {
		__free char *reason = verifier__explain(&loaded, &plain, watcher);

		refusals__add(&request->refused, NULL, objects->rejected, reason ?: objects->cause);
	} else if (objects->unsupported) {
		/* A map or a kfunc that the kernel lacks fails all programs, with any loader. */
		vec__for_each(&request->progs, name)
			refusals__add(&request->refused, NULL, *name, objects->cause);
	}
	return request->refused.nr > known;
}

int load_request__find_refused(struct load_request *request, struct watcher *watcher)
{
	int found = 1;

	while (found > 0 && load_request__has_progs(request))
		found = find_next(request, watcher);
	return MIN(found, 0);
}
