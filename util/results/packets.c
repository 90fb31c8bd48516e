// SPDX-License-Identifier: GPL-2.0-only
#include "results/packets.h"

#include "base/text.h"
#include "model/hist.h"

/* A packet has grown much if it has grown by both. */
#define GROWTH_FRACTION	    0.5
#define GROWTH_INSTRUCTIONS 100

static u64 next_number(const struct packet_costs *packets, size_t at)
{
	return at ? packets->each.items[at - 1].first + packets->each.items[at - 1].nr : 1;
}

void packet_costs__append(struct packet_costs *packets, struct packet_cost packet)
{
	size_t nr = packets->each.nr;

	if (packets->cut)
		return;
	if (nr && packet.number == next_number(packets, nr) &&
	    packet.cost == packets->each.items[nr - 1].cost)
		packets->each.items[nr - 1].nr++;
	else if (nr < PACKET_RANGES_MAX)
		*vec__push(&packets->each) = (struct packet_range){ packet.number, 1, packet.cost };
	else
		packets->cut = true;
}

void packet_costs__exit(struct packet_costs *packets)
{
	free(packets->hist);
	vec__free(&packets->each);
}

static bool has_grown(u64 old, u64 new, const struct limit *limit)
{
	double growth = (double)new - (double)old;

	return growth >= MAX(GROWTH_FRACTION * (double)old, GROWTH_INSTRUCTIONS) &&
	       growth > limit__allowance(limit, (double)old, 1);
}

struct packet_growth packet_costs__find_growth(const struct packet_costs *old,
					       const struct packet_costs *new,
					       const struct limit *limit)
{
	struct packet_growth most = {};
	u64 old_done = 0, new_done = 0; /* packets of the two ranges at hand */

	for (size_t i = 0, j = 0; i < old->each.nr && j < new->each.nr;) {
		const struct packet_range *was = &old->each.items[i], *now = &new->each.items[j];
		u64 number = now->first + new_done;
		u64 nr = MIN(was->nr - old_done, now->nr - new_done);

		if (number == was->first + old_done && has_grown(was->cost, now->cost, limit) &&
		    now->cost - was->cost > most.packet.cost - most.old_cost)
			most = (struct packet_growth){ { number, now->cost }, true, was->cost };
		old_done = (old_done + nr) % was->nr;
		new_done = (new_done + nr) % now->nr;
		i += !old_done;
		j += !new_done;
	}
	return most;
}

json_t *json__packet_cost(const struct packet_cost *packet)
{
	return json_pack("{sI sI}", "packet", (json_int_t)packet->number, "cost",
			 (json_int_t)packet->cost);
}

static json_t *hist_to_json(const struct hist *hist)
{
	json_t *buckets = json_array();

	for (int i = 0; i < HIST_BUCKETS; i++) {
		if (hist->buckets[i].count)
			json_array_append_new(buckets,
					      json_pack("[II]", (json_int_t)hist->buckets[i].count,
							(json_int_t)hist->buckets[i].sum));
	}
	return json_pack("{sI sI so}", "min", (json_int_t)hist->min, "max", (json_int_t)hist->max,
			 "buckets", buckets);
}

/* A word for each range: "[NUMBER:]COST[*COUNT]". A list would take a line for each number. */
static json_t *each_to_json(const struct packet_costs *packets)
{
	__free char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	if (!out)
		return NULL;
	for (size_t i = 0; i < packets->each.nr; i++) {
		const struct packet_range *range = &packets->each.items[i];

		fputs(i ? " " : "", out);
		if (range->first != next_number(packets, i))
			fprintf(out, "%llu:", range->first);
		fprintf(out, "%llu", range->cost);
		if (range->nr > 1)
			fprintf(out, "*%llu", range->nr);
	}
	fclose(out);
	return json_string(text);
}

json_t *packet_costs__to_json(const struct packet_costs *packets)
{
	json_t *json, *costliest;

	if (!packets->hist && !packets->nr)
		return NULL;
	json = packets->hist ? hist_to_json(packets->hist) : json_object();
	costliest = json__array(i, packets->nr,
				json_pack("[II]", (json_int_t)packets->costliest[i].number,
					  (json_int_t)packets->costliest[i].cost));
	json_object_set_new(json, "most-expensive", costliest);
	if (packets->each.nr)
		json_object_set_new(json, "each", each_to_json(packets));
	if (packets->cut)
		json_object_set_new(json, "cut", json_true());
	return json;
}

static bool read_pair(json_t *pair, u64 *first, u64 *second)
{
	json_int_t a = -1, b = -1;

	json_unpack(pair, "[II]", &a, &b);
	*first = a;
	*second = b;
	return a > 0 && b >= 0;
}

static const char *read_hist(struct hist *hist, const json_t *json)
{
	json_t *buckets;
	json_int_t min, max;

	if (json_unpack((json_t *)json, "{sI sI so}", "min", &min, "max", &max, "buckets",
			&buckets) ||
	    min < 0 || min > max)
		return "packets";
	hist->min = min;
	hist->max = max;
	json__for_each(buckets, item) {
		u64 count, sum, bucket;

		if (!read_pair(item, &count, &sum))
			return "packets";
		bucket = hist__bucket(MIN(sum / count, HIST_VALUE_MAX));
		hist->count += count;
		hist->buckets[bucket].count += count;
		hist->buckets[bucket].sum += sum;
	}
	return NULL;
}

static bool read_range(struct packet_costs *packets, char *word)
{
	struct packet_range range = { next_number(packets, packets->each.nr), .nr = 1 };
	const char *number = strchr(word, ':') ? strsep(&word, ":") : NULL;
	const char *cost = strsep(&word, "*");

	if (number && text__to_u64(number, 10, &range.first))
		return false;
	if (word && text__to_u64(word, 10, &range.nr))
		return false;
	if (text__to_u64(cost, 10, &range.cost) || !range.first || !range.nr ||
	    (range.first | range.nr) > UINT_MAX)
		return false;
	*vec__push(&packets->each) = range;
	return packets->each.nr <= PACKET_RANGES_MAX;
}

static bool read_each(struct packet_costs *packets, const json_t *json)
{
	if (!json)
		return true;
	for_each_word(word, json_string_value(json) ?: "", " ") {
		if (!read_range(packets, word))
			return false;
	}
	return true;
}

const char *packet_costs__from_json(struct packet_costs *packets, const json_t *json)
{
	json_t *costliest = json_object_get(json, "most-expensive");

	if ((json && !json_is_object(json)) || json_array_size(costliest) > COSTLIEST_PACKETS)
		return "packets";
	json__for_each(costliest, item) {
		struct packet_cost *cost = &packets->costliest[packets->nr++];

		if (!read_pair(item, &cost->number, &cost->cost))
			return "packets";
	}
	if (!read_each(packets, json_object_get(json, "each")))
		return "each";
	packets->cut = json_is_true(json_object_get(json, "cut"));
	if (!json_object_get(json, "buckets"))
		return NULL;
	packets->hist = xcalloc(1, sizeof(*packets->hist));
	return read_hist(packets->hist, json);
}
