// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/attach/attachments.h"

#include "base/text.h"
#include "kernel/ksyms.h"

/* A program can be on thousands of devices or cgroups. */
#define MAX_SHOWN 8

static size_t position_of(const struct attachments *attachments, u32 prog_id)
{
	return vec__bisect(&attachments->progs, prog, prog->prog_id < prog_id);
}

const struct attached *attachments__of(const struct attachments *attachments, u32 prog_id)
{
	static const struct attached nowhere;
	size_t at = position_of(attachments, prog_id);

	if (at == attachments->progs.nr || attachments->progs.items[at].prog_id != prog_id)
		return &nowhere;
	return &attachments->progs.items[at];
}

static struct attached *find_or_add(struct attachments *attachments, u32 prog_id)
{
	size_t at = position_of(attachments, prog_id);

	if (at == attachments->progs.nr || attachments->progs.items[at].prog_id != prog_id)
		vec__insert(&attachments->progs, at)->prog_id = prog_id;
	return &attachments->progs.items[at];
}

void attachments__add(struct attachments *attachments, u32 prog_id, const char *kind,
		      enum place_kind place_kind, const char *place_fmt, ...)
{
	__free char *text = NULL;
	__free char *key = NULL;
	struct attach_point *point;
	struct attached *attached;
	char place[512];

	text__format_args(place, place_fmt);
	text = xasprintf("%s:%s", kind, place);
	key = xasprintf("%u %s", prog_id, text);
	if (!keymap__add(&attachments->known_points, TEXT_KEY(key), 0))
		return;

	attached = find_or_add(attachments, prog_id);
	point = vec__push(&attached->points);
	point->hook = xstrdup(place_kind == PLACE_HOOK ? text : kind);
	point->device = place_kind == PLACE_DEVICE ? xstrdup(place) : NULL;
	point->text = take_ptr(text);
}

void attachments__add_pin(struct attachments *attachments, u32 prog_id, const char *path)
{
	struct attached *attached = find_or_add(attachments, prog_id);

	*vec__push(&attached->pins) = xstrdup(path);
}

void attachments__add_holder(struct attachments *attachments, u32 prog_id, int pid)
{
	struct attached *attached = find_or_add(attachments, prog_id);

	if (!attached->holders.nr || attached->holders.items[attached->holders.nr - 1] != pid)
		*vec__push(&attached->holders) = pid;
}

char *attached__describe(const struct attached *attached)
{
	size_t nr = attached->points.nr + attached->pins.nr;
	char *text = NULL;

	for (size_t i = 0; i < MIN(nr, MAX_SHOWN); i++) {
		if (i < attached->points.nr)
			text__append(&text, ", ", "%s", attached->points.items[i].text);
		else
			text__append(&text, ", ", "pinned:%s",
				     attached->pins.items[i - attached->points.nr]);
	}
	if (nr > MAX_SHOWN)
		text__append(&text, ", ", "... (%zu in all)", nr);
	return text;
}

char *scan__kernel_symbol(struct scan *scan, u64 address)
{
	if (!scan->ksyms) {
		scan->ksyms = xcalloc(1, sizeof(*scan->ksyms));
		ksyms__open(scan->ksyms);
	}
	return ksyms__name(scan->ksyms, address) ?: xasprintf("%#llx", address);
}

/* Links come last: one that says little is shown only if nothing else has named the place. */
void attachments__scan(struct attachments *attachments)
{
	struct scan scan = { .attachments = attachments };

	scan__points(&scan);
	scan__owners(&scan);
	if (scan.has_perf_events)
		scan__perf_events(&scan);
	scan__links(&scan);
	kernel_types__exit(&scan.types);
	if (scan.ksyms)
		ksyms__exit(scan.ksyms);
	free(scan.ksyms);
}

void attachments__exit(struct attachments *attachments)
{
	vec__for_each(&attachments->progs, attached) {
		vec__for_each(&attached->points, point) {
			free(point->text);
			free(point->hook);
			free(point->device);
		}
		vec__free(&attached->points);
		vec__free_all(&attached->pins, free);
		vec__free(&attached->holders);
	}
	vec__free(&attachments->progs);
	keymap__exit(&attachments->known_points);
}
