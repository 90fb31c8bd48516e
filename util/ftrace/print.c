// SPDX-License-Identifier: GPL-2.0-only
#include "base/clock.h"
#include "base/text.h"
#include "format/csv.h"
#include "format/json.h"
#include "ftrace/latency.h"

#define BAR_WIDTH 46

static double usecs(double nsecs)
{
	return nsecs / NSEC_PER_USEC;
}

static void func_as_table(FILE *out, const struct func_sums *func,
			  const struct ftrace_format *format)
{
	__free char *name = text__printable(func->name);

	fprintf(out, "%12.3f %10.3f %10.3f %10llu", usecs(func->total), usecs(func_sums__avg(func)),
		usecs(func->max), func->count);
	if (format->self)
		fprintf(out, " %12.3f", usecs(func->self));
	fprintf(out, "   %s\n", name);
}

/* Prints a field and the separator after it. */
static void csv_number(FILE *out, const char *separator, double value, int decimals)
{
	char text[NUMBER_MAX];

	csv__field(out, separator, text__number(text, value, decimals, false), false);
	fputs(separator, out);
}

static void func_as_csv(FILE *out, const struct func_sums *func, const struct ftrace_format *format)
{
	csv_number(out, format->separator, usecs(func->total), 3);
	csv_number(out, format->separator, usecs(func_sums__avg(func)), 3);
	csv_number(out, format->separator, usecs(func->max), 3);
	csv_number(out, format->separator, func->count, 0);
	if (format->self)
		csv_number(out, format->separator, usecs(func->self), 3);
	csv__field(out, format->separator, func->name, true);
	fputc('\n', out);
}

static void func_as_json(FILE *out, const struct func_sums *func,
			 const struct ftrace_format *format)
{
	json__write(out,
		    json_pack("{s:o, s:I, s:o, s:o, s:o, s:o*, s:I}", "function",
			      json__text(func->name), "count", (json_int_t)func->count, "total-us",
			      json__rounded(usecs(func->total), 3), "avg-us",
			      json__rounded(usecs(func_sums__avg(func)), 3), "max-us",
			      json__rounded(usecs(func->max), 3), "self-us",
			      format->self ? json__rounded(usecs(func->self), 3) : NULL,
			      "lost-events", (json_int_t)format->lost),
		    false);
}

void func_profile__print(FILE *out, const struct func_profile *profile,
			 const struct ftrace_format *format)
{
	if (!format->json && !format->separator)
		fprintf(out, "# Total (us)   Avg (us)   Max (us)      Count%s   Function\n",
			format->self ? "    Self (us)" : "");
	vec__for_each(&profile->funcs, func) {
		if (format->json)
			func_as_json(out, func, format);
		else if (format->separator)
			func_as_csv(out, func, format);
		else
			func_as_table(out, func, format);
	}
}

static char *name_frame(u32 frame, const void *ctx)
{
	const struct func_profile *profile = ctx;

	return xstrdup(frame < profile->funcs.nr ? profile->funcs.items[frame].name : "[unknown]");
}

void func_profile__print_folded(FILE *out, const struct func_profile *profile)
{
	stacks__print_folded(out, &profile->stacks, name_frame, profile);
}

struct bucket {
	u64 from, to; /* in the histogram's unit; ->to is 0 for the last */
	u64 count;
};

static int bound_width(const struct latency *latency)
{
	return MAX(snprintf(NULL, 0, "%ld", latency->max), 4);
}

static void bucket_as_table(FILE *out, const struct latency *latency, struct bucket bucket,
			    u64 total)
{
	static const char *const units[] = { "ns", "us", "ms", " s" };
	int unit = latency->unit > 1, len = (int)(bucket.count * BAR_WIDTH / total);
	char end[NUMBER_MAX] = "...", bar[BAR_WIDTH];
	int width = bound_width(latency);

	/* As in perf, 1024 of one unit pass for one of the next. */
	for (; !latency->range && bucket.from >= 1024 && unit < (int)ARRAY_SIZE(units) - 1;
	     unit++) {
		bucket.from /= 1024;
		bucket.to /= 1024;
	}
	if (bucket.to)
		snprintf(end, sizeof(end), "%llu", bucket.to);
	memset(bar, '#', sizeof(bar));
	fprintf(out, "  %*llu - %-*s %s | %10llu | %-*.*s |\n", width, bucket.from, width, end,
		units[unit], bucket.count, BAR_WIDTH, len, bar);
}

static void bucket_as_csv(FILE *out, struct bucket bucket, u64 unit, const char *separator)
{
	char count[NUMBER_MAX];

	csv_number(out, separator, bucket.from * unit, 0);
	if (bucket.to)
		csv_number(out, separator, bucket.to * unit, 0);
	else
		fputs(separator, out);
	csv__field(out, separator, text__number(count, bucket.count, 0, false), false);
	fputc('\n', out);
}

static void bucket_as_json(FILE *out, struct bucket bucket, u64 unit, u64 lost)
{
	json_int_t from = bucket.from * unit, to = bucket.to * unit;

	json__write(out,
		    json_pack("{s:I, s:o?, s:I, s:I}", "from-ns", from, "to-ns",
			      to ? json_integer(to) : NULL, "count", (json_int_t)bucket.count,
			      "lost-events", (json_int_t)lost),
		    false);
}

void latency__print(FILE *out, const struct latency *latency, const struct ftrace_format *format)
{
	u64 total = 0;

	for (int i = 0; i < latency->nr_buckets; i++)
		total += latency->buckets[i];
	if (!format->json && !format->separator)
		fprintf(out, "#   %-*s |      COUNT | %-*s |\n", 2 * bound_width(latency) + 4,
			"DURATION", BAR_WIDTH, "GRAPH");

	for (int i = 0; i < latency->nr_buckets; i++) {
		struct bucket bucket = {
			.from = latency__bucket_start(latency, i),
			.to = i + 1 < latency->nr_buckets ? latency__bucket_start(latency, i + 1) :
							    0,
			.count = latency->buckets[i],
		};

		if (latency->hide_empty && !bucket.count)
			continue;
		if (format->json)
			bucket_as_json(out, bucket, latency->unit, format->lost);
		else if (format->separator)
			bucket_as_csv(out, bucket, latency->unit, format->separator);
		else
			bucket_as_table(out, latency, bucket, total ?: 1);
	}
}
