// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for programs: JSON lines and JUnit's XML. */
#include <math.h>

#include "format/json.h"
#include "format/markup.h"
#include "results/diff.h"
#include "results/kernels/compare.h"
#include "results/saved.h"

const char *const outcome_names[NR_OUTCOMES] = { "not-gated", "ok", "cannot-judge", "regression" };

static json_t *number_if(bool known, double value)
{
	return known && isfinite(value) ? json__rounded(value, 6) : json_null();
}

static json_t *value_of(const struct event_result *cost)
{
	return is_counted(cost) ? json__rounded(cost->value, 6) : json_null();
}

static json_t *spread_of(const struct event_result *cost)
{
	return is_counted(cost) ? number_if(true, event_result__spread_percent(cost)) : json_null();
}

static json_t *packet_of(const struct change *change)
{
	json_t *json;

	if (!change->packet.packet.number)
		return json_null();
	json = json__packet_cost(&change->packet.packet);
	if (change->packet.has_grown)
		json_object_set_new(json, "old", json__u64(change->packet.old_cost));
	return json;
}

static json_t *change_to_json(const struct change *change)
{
	__free char *limit = change->limit ? limit__describe(change->limit) : NULL;
	const struct event_result *either = change->new ?: change->old;

	/* clang-format off */
	return json_pack("{so so so so so so so so so so so sb sb ss? ss ss? ss? so so so ss* ss*}",
			 "prog-name", json__text(change->prog), "event", json__text(change->event),
			 "unit", json__text(either ? either->unit : ""),
			 "old", value_of(change->old), "new", value_of(change->new),
			 "old-spread", spread_of(change->old), "new-spread", spread_of(change->new),
			 "change", number_if(change->compared, change->delta),
			 "change-percent", number_if(change->compared, change->percent),
			 "drift", number_if(change->compared, change->drift),
			 "p-value", number_if(change->tested, change->p_value),
			 "significant", change->significant,
			 "estimated", change__is_estimate(change), "limit", limit,
			 "result", outcome_names[change->outcome], "remark", change->remark,
			 "scenario", change->scenario,
			 "max", number_if(change->budget, change->budget ? change->budget->amount : 0),
			 "packet", packet_of(change),
			 "doubts", json__doubts(change->doubts),
			 "kernel", change->kernel, "refusal", change->refusal);
	/* clang-format on */
}

static void print_untested(FILE *out, const struct comparison *part, enum diff_style style,
			   const void *ctx __maybe_unused)
{
	profile_diff__print_untested(out, &part->profiles, style);
}

void diff__print_json(FILE *out, const struct comparison *comparison)
{
	vec__for_each(&comparison->changes, change)
		json__write(out, change_to_json(change), false);
	differences__print_json(out, &comparison->differences);
	comparison__print_parts(out, comparison, DIFF_JSON, print_untested, NULL);
}

static void print_test_case(FILE *out, const struct change *change)
{
	static const char *const openings[NR_OUTCOMES] = {
		[OUTCOME_UNGATED] = "      <skipped message=\"",
		[OUTCOME_UNJUDGED] = "      <error message=\"",
		[OUTCOME_REGRESSED] = "      <failure message=\"",
	};
	__free char *text = change__describe(change);

	xml__put(out, "    <testcase classname=\"", change->kernel ?: "",
		 change->kernel ? "." : "");
	xml__put(out, "", change->scenario ?: "", change->scenario ? "." : "");
	xml__put(out, "", change->prog, "\"");
	xml__put(out, " name=\"", change->event, "\">\n");
	if (openings[change->outcome])
		xml__put(out, openings[change->outcome], text, "\"/>\n");
	xml__put(out, "      <system-out>", text, "");
	vec__for_each(&change->doubts->all, doubt)
		xml__put(out, "\ndoubt: ", doubt->text, "");
	fputs("</system-out>\n    </testcase>\n", out);
}

void diff__print_junit(FILE *out, void *ctx)
{
	const struct comparison *comparison = ctx;
	const size_t *outcomes = comparison->outcomes;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
	fprintf(out,
		"  <testsuite name=\"perf-bpf\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
		comparison->changes.nr, outcomes[OUTCOME_REGRESSED], outcomes[OUTCOME_UNJUDGED],
		outcomes[OUTCOME_UNGATED]);
	vec__for_each(&comparison->changes, change)
		print_test_case(out, change);
	if (comparison->warnings.nr) {
		fputs("    <system-err>", out);
		vec__for_each(&comparison->warnings, warning)
			xml__put(out, "warning: ", *warning, "\n");
		fputs("</system-err>\n", out);
	}
	fputs("  </testsuite>\n</testsuites>\n", out);
}
