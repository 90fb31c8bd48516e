// SPDX-License-Identifier: GPL-2.0-only
/* Keeps test runs from changing the maps that real traffic depends on. */
#include "bench/live_progs.h"

#include "base/log.h"
#include "base/text.h"
#include "kernel/attach/attachments.h"
#include "kernel/reach.h"
#include "kernel/test_run.h"

/* The kernel does not tell which programs are on sockets and routes. */
static bool attaches_unseen(u32 id)
{
	__close int fd = prog__open(id);
	struct bpf_prog_info info = {};

	prog__info(fd, &info);
	return info.type == BPF_PROG_TYPE_SOCKET_FILTER ||
	       info.type == BPF_PROG_TYPE_SK_REUSEPORT || info.type == BPF_PROG_TYPE_LWT_IN ||
	       info.type == BPF_PROG_TYPE_LWT_OUT || info.type == BPF_PROG_TYPE_LWT_XMIT ||
	       info.type == BPF_PROG_TYPE_LWT_SEG6LOCAL;
}

/* Returns the end of a sentence, or NULL. A program in an array is in use only if its caller is. */
static char *describe_use(const struct attachments *attachments, u32 id)
{
	const struct attached *attached = attachments__of(attachments, id);

	vec__for_each(&attached->points, point) {
		if (!text__after(point->text, "tail call:"))
			return xasprintf("is attached to %s", point->text);
	}
	if (attaches_unseen(id))
		return xstrdup("may be attached to a socket or a route");
	if (!attached->points.nr && !attached->pins.nr && !attached->holders.nr)
		return xstrdup("may be attached in another namespace");
	return NULL;
}

/* Returns how the program @user, which is in use, would feel test runs of @prog; or NULL. */
static char *describe_overlap(const struct prog *prog, const struct reach *tested, u32 user)
{
	__cleanup(reach__exit) struct reach used = {};

	if (user == prog->subject->id)
		return xstrdup("it");
	reach__add(&used, user);
	if (reach__has_prog(&used, prog->subject->id))
		return xasprintf("it is called by program %u, which", user);
	vec__for_each(&tested->maps, map) {
		if (!(map->map_flags & BPF_F_RDONLY_PROG) && reach__find_map(&used, map->id))
			return xasprintf("it shares the map %s with program %u, which", map->name,
					 user);
	}
	return NULL;
}

static int check(const struct prog *prog, struct attachments *attachments)
{
	__cleanup(reach__exit) struct reach tested = {};

	reach__add(&tested, prog->subject->id);
	if (!reach__may_write(&tested))
		return 0;
	if (!attachments->progs.nr) {
		attachments__scan(attachments);
		attachments__scan_other_namespaces(attachments);
	}
	for (u32 id = 0; !prog__next_id(&id);) {
		__free char *use = describe_use(attachments, id);
		__free char *overlap = use ? describe_overlap(prog, &tested, id) : NULL;

		if (overlap)
			return pr_err(
				-EBUSY,
				"test runs of " PROG_FMT " could write to live maps: %s %s" HINT
				"'perf-bpf stat -b' measures its real runs, and 'perf-bpf capture' copies its maps for bench; --force runs it all the same",
				PROG_ARGS(prog), overlap, use);
	}
	return 0;
}

int progs__check_not_in_use(const struct progs *progs)
{
	__cleanup(attachments__exit) struct attachments attachments = {};
	int err = 0;

	vec__for_each(&progs->all, prog) {
		if (!err && prog_type_info__find((*prog)->type))
			err = check(*prog, &attachments);
	}
	return err;
}
