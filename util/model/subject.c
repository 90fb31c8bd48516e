// SPDX-License-Identifier: GPL-2.0-only
#include "model/subject.h"

#include "base/text.h"

struct subject *subject__new(enum subject_kind kind, u32 id, const char *name)
{
	struct subject subject = { .kind = kind, .id = id, .name = xstrdup(name), .refs = 1 };

	return xmemdup(&subject, sizeof(subject));
}

struct subject *subject__get(struct subject *subject)
{
	subject->refs++;
	return subject;
}

void subject__put(struct subject *subject)
{
	if (!subject || --subject->refs)
		return;
	free(subject->details.attached);
	free(subject->details.hook);
	free(subject->details.device);
	subject__put(subject->details.owner);
	vec__free(&subject->details.maps);
	free(subject->name);
	free(subject);
}

int subject__compare(const struct subject *a, const struct subject *b)
{
	if (a->kind != b->kind || a->kind == SUBJECT_WHOLE)
		return compare(a->kind, b->kind);
	return compare(a->id, b->id);
}

void memory_sum__add(struct memory_sum *sum, const struct subject *prog)
{
	sum->progs += prog->details.bytes;
	vec__for_each(&prog->details.maps, map) {
		if (hashmap__mark(&sum->counted, map->id))
			sum->maps += map->bytes;
	}
}

void memory_sum__exit(struct memory_sum *sum)
{
	hashmap__exit(&sum->counted);
	*sum = (struct memory_sum){};
}

const char *prog_details__owner(const struct prog_details *details, char *buf)
{
	if (!details->owner || !details->owner->id)
		return "";
	snprintf(buf, NUMBER_MAX, "%.48s(%u)", details->owner->name, details->owner->id);
	return buf;
}

u64 subject__memory(const struct subject *prog)
{
	u64 bytes = prog->details.bytes;

	vec__for_each(&prog->details.maps, map)
		bytes += map->bytes;
	return bytes;
}
