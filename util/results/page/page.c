// SPDX-License-Identifier: GPL-2.0-only
/*
 * The page is constant text around one JSON document, which assets/data.js describes. The document
 * is compressed, since scenarios repeat one another, and is then written in base64. So no untrusted
 * byte meets the browser's parser of HTML.
 */
#include "results/page/page.h"

#include <zlib.h>

#include "results/diff.h"
#include "results/kernels/list.h"

#define ASSET(name) ".incbin \"util/results/page/assets/" name "\"\n"

/* clang-format off */
asm(".section .rodata\n"
    "page_start:\n"
    ASSET("page.html")
    ".ascii \"<style>\"\n"
    ASSET("page.css")
    ".ascii \"</style><script type=module>\"\n"
    ASSET("data.js") ASSET("elements.js") ASSET("flame.js") ASSET("source.js") ASSET("main.js")
    ".asciz \"</script><script id=data type=text/plain>\"\n"
    ".previous");
/* clang-format on */
extern const char page_start[] __attribute__((visibility("hidden")));

static void print_base64(FILE *out, const u8 *bytes, size_t len)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	/* Browsers need no padding. */
	for (size_t bit = 0; bit < 8 * len; bit += 6) {
		size_t at = bit / 8;
		u32 pair = bytes[at] << 8 | (at + 1 < len ? bytes[at + 1] : 0);

		fputc(digits[pair >> (10 - bit % 8) & 63], out);
	}
}

static void print_packed(FILE *out, const json_t *json)
{
	__free char *text = json_dumps(json, JSON_COMPACT);
	uLongf len = compressBound(text ? strlen(text) : 0);
	__free u8 *packed = xcalloc(len, 1);

	/* Both fail only for lack of memory. */
	if (!text || compress(packed, &len, (const u8 *)text, strlen(text)) != Z_OK)
		abort();
	print_base64(out, packed, len);
}

/* Gives a report the table of a comparison in which there is nothing old. */
static void list_costs(struct comparison *list, const struct results *kernel, const char *release,
		       const struct rules *rules)
{
	size_t first = list->changes.nr;

	vec__for_each(&kernel->progs, result) {
		if (!result__is_wanted(result, rules))
			continue;
		vec__for_each(&result->events, cost)
			*vec__push(&list->changes) = (struct change){
				.scenario = result__scenario_name(result),
				.prog = result->name,
				.event = cost->event,
				.new = cost,
				.doubts = &result->doubts,
			};
	}
	vec__for_each(&kernel->refusals, refusal)
		*vec__push(&list->changes) = change__of_refusal(refusal);
	comparison__judge_coverage(list, &kernel->profiles, rules);
	for (size_t i = first; i < list->changes.nr; i++)
		list->changes.items[i].kernel = release;
}

static json_t *table_to_json(const struct page *page)
{
	__cleanup(comparison__exit) struct comparison list = {};

	if (page->comparison)
		return diff__table_to_json(page->comparison);
	results__for_each_kernel(page->new, kernel)
		list_costs(&list, kernel, page->new->next ? results__release(kernel) : NULL,
			   page->rules);
	comparison__count_outcomes(&list);
	return diff__table_to_json(&list);
}

static json_t *kernels_to_json(const struct page *page)
{
	const struct comparison *part = page->comparison;
	json_t *list = json_array();

	if (part && part->parts.nr)
		part = part->parts.items;
	results__for_each_kernel(page->new, kernel) {
		const struct results *old = results__pair_kernel(page->old, page->new, kernel);

		json_array_append_new(list, page__kernel_to_json(old, kernel, part));
		if (part)
			part++;
	}
	return list;
}

void page__print(FILE *out, const struct page *page)
{
	/* clang-format off */
	json_t *json = json_pack("{sb so so so}",
				 "compared", !!page->comparison,
				 "event", json__text_or_null(page->event),
				 "table", table_to_json(page),
				 "kernels", kernels_to_json(page));
	/* clang-format on */

	fputs(page_start, out);
	print_packed(out, json);
	fputs("</script>\n", out);
	json_decref(json);
}
