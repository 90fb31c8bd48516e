// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each field of each packet gets a number: the hash of what the run has left there, less the hash
 * of what it found. That is 0 where the program writes nothing, so such fields leave no trace. The
 * hashes have a key that is made of the whole input, without which no guess can be tested.
 *
 * These numbers are too many to save, so only their sums along both sides of the table are. Six
 * bits of each packet's sum tell which packets differ. Each field's sum tells where they do, and is
 * kept for blocks of packets that grow with their numbers, so that the first difference has few
 * others beside it. One time in 64, a packet's six bits stay the same. Its block's sums still
 * differ, and the one that is weighted by the packets' places tells which it was.
 */
#include "results/output/digest.h"

#include "base/hash.h"
#include "base/text.h"

#define DIGITS	  "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define BASE	  64
#define NOT_RUN	  '-'
#define SUM_WIDTH 3
#define MODULUS	  262139 /* the largest prime of so many digits */

#define PACKETS_MAX (1UL << 26)

/* Returns the end of the block that starts with the packet at @start. Both count from 0. */
static size_t block_end(size_t start)
{
	return start + 1 + start / 2;
}

static u32 add(u64 a, u64 b)
{
	return (a + b) % MODULUS;
}

static u32 subtract(u64 a, u64 b)
{
	return add(a % MODULUS, MODULUS - b % MODULUS);
}

void output_digest__add(struct output_digest *digest, size_t number, u32 verdict,
			struct frame_bytes in, struct frame_bytes out)
{
	u64 before[NR_FIELDS], after[NR_FIELDS], key = hash__pair(digest->key, number);
	size_t start = 0, index = 0;
	struct digest_block *block;
	u32 sum = 0;

	for (; block_end(start) < number; index++)
		start = block_end(start);
	block = vec__extend_to(&digest->blocks, index);
	if (in.len != out.len || memcmp(in.data, out.data, in.len) != 0) {
		frame__hash_fields(in.data, in.len, key, before);
		frame__hash_fields(out.data, out.len, key, after);
		for (int field = 0; field < NR_FIELDS; field++) {
			u32 change = subtract(after[field], before[field]);

			block->fields[field] = add(block->fields[field], change);
			sum = add(sum, change);
		}
	}
	block->weighted = add(block->weighted, sum * (number - start));
	while (digest->verdicts.nr < number) {
		*vec__push(&digest->verdicts) = NOT_RUN;
		*vec__push(&digest->sums) = DIGITS[0];
	}
	digest->verdicts.items[number - 1] = DIGITS[verdict % BASE];
	digest->sums.items[number - 1] = DIGITS[sum % BASE];
}

/* The last character of a saved text stands for all that would follow it. */
static json_t *text_to_json(const char *text, size_t len)
{
	while (len > 1 && text[len - 1] == text[len - 2])
		len--;
	return json_stringn(text, len);
}

static char char_at(const json_t *text, size_t at)
{
	return json_string_value(text)[MIN(at, json_string_length(text) - 1)];
}

static json_t *block_to_json(const struct digest_block *block)
{
	char text[(1 + NR_FIELDS) * SUM_WIDTH];
	size_t len = 0;

	for (int i = 0; i <= NR_FIELDS; i++) {
		u32 sum = i ? block->fields[i - 1] : block->weighted;

		for (int digit = 0; digit < SUM_WIDTH; digit++, sum /= BASE)
			text[len++] = DIGITS[sum % BASE];
	}
	return text_to_json(text, len);
}

/* Returns the sum of a field in a saved block, or the weighted sum for -1. */
static u32 sum_at(const json_t *block, int field)
{
	u32 sum = 0;

	for (int digit = SUM_WIDTH - 1; digit >= 0; digit--) {
		char c = char_at(block, (field + 1) * SUM_WIDTH + digit);

		sum = sum * BASE + strcspn(DIGITS, (char[]){ c, '\0' });
	}
	return sum;
}

json_t *output_digest__finish(struct output_digest *digest)
{
	size_t nr = digest->verdicts.nr;
	json_t *json = NULL;

	if (nr)
		json = json_pack("{sI sI so so s[]}", "input",
				 (json_int_t)(hash__mix(digest->key) >> 32), "packets",
				 (json_int_t)nr, "verdicts",
				 text_to_json(digest->verdicts.items, nr), "sums",
				 text_to_json(digest->sums.items, nr), "blocks");
	vec__for_each(&digest->blocks, block)
		json_array_append_new(json_object_get(json, "blocks"), block_to_json(block));
	vec__free(&digest->verdicts);
	vec__free(&digest->sums);
	vec__free(&digest->blocks);
	return json;
}

struct saved_digest {
	json_int_t input, packets;
	json_t *verdicts, *sums, *blocks;
};

static bool unpack(const json_t *json, struct saved_digest *saved)
{
	return !json_unpack((json_t *)json, "{sI sI so so so}", "input", &saved->input, "packets",
			    &saved->packets, "verdicts", &saved->verdicts, "sums", &saved->sums,
			    "blocks", &saved->blocks);
}

bool output_digest__is_valid(const json_t *json)
{
	struct saved_digest saved;
	size_t index = 0;

	if (!unpack(json, &saved) || (size_t)saved.packets > PACKETS_MAX)
		return false;
	for (size_t start = 0; start < (size_t)saved.packets; start = block_end(start)) {
		if (!json_string_length(json_array_get(saved.blocks, index++)))
			return false;
	}
	return json_string_length(saved.verdicts) && json_string_length(saved.sums);
}

/* Two digests of one input, and how they differ. */
struct difference {
	struct saved_digest old, new;
	size_t first;  /* the number of the first packet that differs, or 0 */
	size_t nr;     /* of those that do, at least */
	size_t packet; /* the first of them whose field can be told, or 0 */
	int field;
};

/* Returns the number of the one packet that would make the sums of a block differ so. */
static size_t find_by_weight(const json_t *old, const json_t *new, size_t start, size_t end)
{
	u32 weighted = subtract(sum_at(new, -1), sum_at(old, -1)), sum = 0;

	for (int field = 0; field < NR_FIELDS; field++)
		sum = add(sum, subtract(sum_at(new, field), sum_at(old, field)));
	for (size_t number = start + 1; number < end; number++) {
		if (sum * (number - start) % MODULUS == weighted)
			return number;
	}
	return end;
}

static void compare_block(struct difference *diff, size_t index, size_t start, size_t end)
{
	const json_t *old = json_array_get(diff->old.blocks, index);
	const json_t *new = json_array_get(diff->new.blocks, index);
	bool same_verdicts = true;
	size_t first = 0;
	int field = 0;

	for (size_t at = start; at < end; at++) {
		if (char_at(diff->old.verdicts, at) != char_at(diff->new.verdicts, at)) {
			same_verdicts = false;
		} else if (char_at(diff->old.sums, at) != char_at(diff->new.sums, at)) {
			first = first ?: at + 1;
			diff->nr++;
		}
	}
	while (field < NR_FIELDS && sum_at(old, field) == sum_at(new, field))
		field++;
	/* A packet with another verdict may well have other bytes, and those are in the sums too. */
	if (same_verdicts && field < NR_FIELDS && !diff->packet) {
		diff->nr += !first;
		diff->packet = first = first ?: find_by_weight(old, new, start, end);
		diff->field = field;
	}
	diff->first = diff->first ?: first;
}

void output_digest__compare(const json_t *old, const json_t *new, const char *prog,
			    struct doubts *doubts)
{
	struct difference diff = {};
	__free char *field = NULL;
	__free char *text = NULL;
	size_t nr, index = 0;

	if (!unpack(old, &diff.old) || !unpack(new, &diff.new))
		return;
	if (diff.old.input != diff.new.input) {
		doubts__add(doubts, DOUBT_OUTPUT,
			    "the set-up leaves other bytes in the packets that it feeds to %s",
			    prog);
		return;
	}
	nr = MIN(diff.old.packets, diff.new.packets);
	for (size_t start = 0; start < nr; start = block_end(start))
		compare_block(&diff, index++, start, MIN(block_end(start), nr));
	if (!diff.first)
		return;
	text = xasprintf("packet %zu", diff.packet ?: diff.first);
	if (diff.packet) {
		field = field__name(diff.field);
		text__append(&text, ", ", "first in %s", field);
	}
	if (diff.nr > 1)
		text__append(&text, "; ", "at least %zu of the %zu packets differ", diff.nr, nr);
	doubts__add(doubts, DOUBT_OUTPUT, "%s gives the same verdict, and leaves other bytes in %s",
		    prog, text);
}
