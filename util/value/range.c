// SPDX-License-Identifier: GPL-2.0-only
#include "value/range.h"

#include <arpa/inet.h>

#include "base/text.h"
#include "value/value.h"

#define BOUND_MAX (INET6_ADDRSTRLEN + sizeof("/128"))

static int address_bits(int family)
{
	return family == AF_INET ? 32 : 128;
}

/* Sets ->family, ->prefix_len and ->first. */
static bool parse_bound(const char *text, size_t len, struct range *bound)
{
	__free char *copy = xstrndup(text, len);
	char *prefix = copy, *address = strsep(&prefix, "/");
	u8 bytes[sizeof(struct in6_addr)];
	u64 number;

	*bound = (struct range){ .prefix_len = -1 };
	if (!prefix && !text__to_u64(address, 0, &number)) {
		bound->first = number;
		return true;
	}
	bound->family = strchr(address, ':') ? AF_INET6 : AF_INET;
	if (inet_pton(bound->family, address, bytes) != 1)
		return false;
	for (int i = 0; i < address_bits(bound->family) / 8; i++)
		bound->first = bound->first << 8 | bytes[i];
	if (!prefix)
		return true;
	if (text__to_u64(prefix, 10, &number) || !number ||
	    number > (u64)address_bits(bound->family))
		return false;
	bound->prefix_len = (int)number;
	bound->step_bits = address_bits(bound->family) - bound->prefix_len;
	return true;
}

/* Text that only has two dots in it, such as a path, is no range and no error. */
static int add_range(struct ranges *ranges, struct node *node, const char *dots)
{
	const char *start = dots, *right = value__skip_type(dots + 2);
	const char *end = right + strcspn(right, " \t");
	struct range range, last;
	unsigned __int128 steps;

	while (start > node->text && !strchr(" \t", start[-1]))
		start--;
	start = value__skip_type(start);
	if (!parse_bound(start, dots - start, &range) || !parse_bound(right, end - right, &last))
		return 0;
	log__at_node(node);
	if (last.family != range.family || last.prefix_len != range.prefix_len ||
	    last.first < range.first)
		return pr_err(-EINVAL,
			      "the range '%.128s' has to go up, between two values of one kind",
			      node->text);
	steps = (last.first - range.first) >> range.step_bits;
	if (steps >= RANGES_MAX_COUNT || (steps + 1) * ranges->count > RANGES_MAX_COUNT)
		return pr_err(-E2BIG,
			      "'%.128s' makes too many combinations of ranges: the limit is %llu",
			      node->text, RANGES_MAX_COUNT);
	range.node = node;
	range.text = node->text;
	range.start = start - node->text;
	range.end = end - node->text;
	range.count = (u64)steps + 1;
	ranges->count *= range.count;
	/* While the node has no range in it, an alias cannot bring us to it again. */
	node->text = xcalloc(strlen(range.text) + BOUND_MAX, 1);
	*vec__push(&ranges->all) = range;
	return 0;
}

static int find_ranges(struct ranges *ranges, struct node *node)
{
	const char *dots = node->text ? strstr(node->text, "..") : NULL;
	int err = dots ? add_range(ranges, node, dots) : 0;

	vec__for_each(&node->items, item)
		err = err ?: find_ranges(ranges, item->value);
	return err;
}

int ranges__init(struct ranges *ranges, struct node *node)
{
	*ranges = (struct ranges){ .count = 1 };
	return find_ranges(ranges, node);
}

static void select_value(const struct range *range, u64 index)
{
	unsigned __int128 value = range->first + ((unsigned __int128)index << range->step_bits);
	char *out = mempcpy(range->node->text, range->text, range->start);
	u8 bytes[sizeof(struct in6_addr)];

	if (range->family == AF_UNSPEC) {
		out += snprintf(out, BOUND_MAX, "%llu", (u64)value);
	} else {
		for (int i = address_bits(range->family) / 8; i--; value >>= 8)
			bytes[i] = (u8)value;
		out += strlen(inet_ntop(range->family, bytes, out, INET6_ADDRSTRLEN));
	}
	if (range->prefix_len >= 0)
		out += snprintf(out, sizeof("/128"), "/%u", (u8)range->prefix_len);
	memcpy(out, range->text + range->end, strlen(range->text + range->end) + 1);
}

void ranges__select(const struct ranges *ranges, u64 index)
{
	for (size_t i = ranges->all.nr; i--; index /= ranges->all.items[i].count)
		select_value(&ranges->all.items[i], index % ranges->all.items[i].count);
}

void ranges__exit(struct ranges *ranges)
{
	vec__for_each(&ranges->all, range)
		free(take(range->node->text, range->text));
	vec__free(&ranges->all);
}
