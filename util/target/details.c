// SPDX-License-Identifier: GPL-2.0-only
#include "target/details.h"

#include <bpf/bpf.h>

#include "base/clock.h"
#include "base/text.h"
#include "kernel/attach/attachments.h"

#define STALE_AFTER (15 * NSEC_PER_SEC)

/* Scans get this fraction of a CPU, and what was not spent for this long can be spent at once. */
#define BUDGET_ONE_IN 2000
#define SAVED_FOR     (30 * NSEC_PER_SEC)

#define MEMLOCK "\nmemlock:"

/* Many programs share a map or an owner, which is looked up once. */
struct describer {
	struct attachments attachments;
	struct hashmap map_positions;
	VEC(u64) map_bytes;
	struct subject *last_owner;
};

static u64 bytes_of_map(struct describer *describer, u32 id)
{
	u64 *bytes = hashmap__item(&describer->map_positions, &describer->map_bytes, id);

	if (!bytes) {
		__close int fd = bpf_map_get_fd_by_id(id);

		bytes = hashmap__push(&describer->map_positions, &describer->map_bytes, id);
		*bytes = fd < 0 ? 0 : fdinfo__number(0, fd, MEMLOCK);
	}
	return *bytes;
}

/* A program's own size never changes. */
static void read_memory(struct describer *describer, struct subject *prog)
{
	struct prog_details *details = &prog->details;
	__close int fd = details->bytes ? -1 : prog__open(prog->id);

	if (fd >= 0) {
		struct used_maps used = prog__used_maps(fd);

		details->bytes = fdinfo__number(0, fd, MEMLOCK);
		details->maps.nr = 0;
		for (u32 i = 0; i < used.nr; i++)
			vec__push(&details->maps)->id = used.ids[i];
	}
	vec__for_each(&details->maps, map)
		map->bytes = bytes_of_map(describer, map->id);
}

static void replace(char **text, const char *value)
{
	free(*text);
	*text = value ? xstrdup(value) : NULL;
}

/* The hook and device stay when it is detached, so that its last runs are filed as the others. */
static void set_places(struct prog_details *details, const struct attached *attached)
{
	const char *device = NULL;

	free(details->attached);
	details->attached = attached__describe(attached);
	if (!attached->points.nr)
		return;
	vec__for_each(&attached->points, point) {
		if (point->device)
			device = device && !streq(device, point->device) ? "*" : point->device;
	}
	replace(&details->hook, attached->points.items[0].hook);
	replace(&details->device, device);
}

static void set_owner(struct describer *describer, struct prog_details *details,
		      const struct attached *attached)
{
	u32 pid = attached->holders.nr ? attached->holders.items[0] : 0;

	if (!describer->last_owner || describer->last_owner->id != pid) {
		subject__put(describer->last_owner);
		describer->last_owner = owner__new((int)pid);
	}
	subject__put(take(details->owner, subject__get(describer->last_owner)));
}

static void describe(struct progs *progs, bool keep_owners)
{
	struct describer describer = {};

	attachments__scan(&describer.attachments);
	vec__for_each(&progs->all, prog) {
		struct subject *subject = (*prog)->subject;
		const struct attached *attached = attachments__of(&describer.attachments,
								  subject->id);
		const struct subject *owner = subject->details.owner;

		set_places(&subject->details, attached);
		if (!keep_owners || !owner || !owner->id)
			set_owner(&describer, &subject->details, attached);
		read_memory(&describer, subject);
	}
	attachments__exit(&describer.attachments);
	hashmap__exit(&describer.map_positions);
	vec__free(&describer.map_bytes);
	subject__put(describer.last_owner);
}

void progs__describe(struct progs *progs)
{
	describe(progs, false);
}

void details_cache__refresh(struct details_cache *cache, struct progs *progs,
			    enum details_need need)
{
	bool any_new = take(cache->nr_found, progs->nr_found) != progs->nr_found;
	bool at_once = need == DETAILS_AT_ONCE;
	u64 now = clock__now(), spent;

	if (need == DETAILS_NONE)
		return;
	/* A program may be seen between its loading and its attaching, so it gets two scans. */
	if (any_new)
		cache->scans_due = cache->scanned_at ? 2 : 1;
	if (!(at_once && any_new) && (cache->paid_until > now + SAVED_FOR ||
				      (!cache->scans_due && now - cache->scanned_at < STALE_AFTER)))
		return;

	spent = clock__read(CLOCK_THREAD_CPUTIME_ID);
	describe(progs, at_once);
	spent = clock__read(CLOCK_THREAD_CPUTIME_ID) - spent;
	cache->scans_due -= cache->scans_due > 0;
	cache->scanned_at = now;
	cache->paid_until = MAX(cache->paid_until, now) + spent * BUDGET_ONE_IN;
}
