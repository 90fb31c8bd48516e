// SPDX-License-Identifier: GPL-2.0-only
#include "profile/coverage.h"

#include <math.h>

#include "base/log.h"
#include "profile/print.h"

int coverage__parse_minimum(const char *arg, void *percent)
{
	size_t len = strlen(arg);
	__free char *number = xstrndup(arg, len - (len && arg[len - 1] == '%'));

	if (text__to_double(number, percent) || !*(double *)percent || *(double *)percent > 100)
		return pr_err(-EINVAL,
			      "--min-coverage takes a share above 0 and up to 100%%, not '%s'",
			      arg);
	return 0;
}

int coverage__refuse_scenarios(void)
{
	return pr_err(-EINVAL, "the coverage in a file is that of all its scenarios together" HINT
			       "for that of some, give --scenario to 'bench --profile'");
}

static double percent_of(const struct coverage *coverage)
{
	return coverage->insns ? 100.0 * coverage->ran / coverage->insns : 100;
}

double coverage__percent(const struct coverage *coverage)
{
	return floor(percent_of(coverage) * 10 + 1e-9) / 10;
}

void coverage__print_table(FILE *out, const struct profiles *profiles, bool lines)
{
	fprintf(out, "%14s %11s %7s  %s\n", "instructions", "ran", "%", "coverage of");
	vec__for_each(&profiles->coverage, coverage) {
		if (coverage->insns)
			fprintf(out, "%14u %11u %6.1f%%", coverage->insns, coverage->ran,
				coverage__percent(coverage));
		else
			fprintf(out, "%34s", "<not known>");
		print_untrusted(out, "  ", coverage->prog, "\n");
		vec__for_each(&coverage->lines, line) {
			struct profile_row row = { .frame = profiles__frame(profiles,
									    line->frame) };
			__free char *name = NULL;

			if (!lines || line->ran == line->insns)
				continue;
			name = profile_row__describe(&row, BY_LINE);
			fprintf(out, "%14u %11u %7s", line->insns, line->ran, "");
			print_untrusted(out, "    ", name, "\n");
		}
	}
}

void coverage__print_json(FILE *out, const struct profiles *profiles)
{
	vec__for_each(&profiles->coverage, coverage) {
		json_t *lines = json_array();

		vec__for_each(&coverage->lines, line) {
			const struct frame *frame = profiles__frame(profiles, line->frame);

			if (line->ran < line->insns)
				json_array_append_new(lines,
						      json_pack("{so so si si si}", "name",
								json__text(frame->name), "file",
								json__text(frame->file), "line",
								frame->line, "insns", line->insns,
								"ran", line->ran));
		}
		json__write(out,
			    json_pack("{so si si so so}", "prog-name", json__text(coverage->prog),
				      "insns", coverage->insns, "ran", coverage->ran, "percent",
				      coverage->insns ? json__rounded(percent_of(coverage), 2) :
							json_null(),
				      "lines", lines),
			    false);
	}
}

bool coverage__is_wanted(const struct coverage *coverage, const struct profiles *profiles,
			 const struct rules *rules)
{
	if (rules__want_prog(rules, coverage->prog))
		return true;
	return vec__any(&profiles->all, profile,
			rules__want_prog(rules, profile->prog) &&
				profile__reaches(profiles, profile, coverage->prog));
}

void profiles__select(struct profiles *profiles, const struct rules *rules)
{
	vec__remove_if(&profiles->all, profile,
		       !rules__want_prog(rules, profile->prog) ||
			       !rules__want_scenario(rules, profile->scenario),
		       profile__exit(profile));
	vec__remove_if(&profiles->coverage, coverage,
		       !coverage__is_wanted(coverage, profiles, rules), coverage__exit(coverage));
}
