// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf doctor: what works here, what to do about the rest, and who shares counters. */
#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "format/json.h"
#include "run/health.h"

#define SHARING	      "shared counters"
#define DETAIL_COLUMN 21

struct doctor_opts {
	bool json;
	const char *registry;
};

static const struct opt doctor_opts[] = {
	OPT_FLAG('j', "json", struct doctor_opts, json, "print JSON"),
	OPT_STRING(0, "bpf-attr-map", struct doctor_opts, registry, "PATH",
		   "where sessions that share counters meet"),
	OPT_END(),
};

static void print_finding(const char *name, struct finding finding)
{
	__free char *detail = text__printable(finding.detail);

	printf("%-4s%-*s%s\n", finding.remedy ? "no" : "ok", DETAIL_COLUMN - 4, name, detail);
	if (finding.remedy)
		printf("%*shint: %s\n", DETAIL_COLUMN, "", finding.remedy);
}

static void print_leader(const struct survey_leader *leader)
{
	__free char *event = text__printable(leader->event);

	printf("%*sleader of %s, program %u, on CPUs %s\n", DETAIL_COLUMN, "", event,
	       leader->prog_id, *leader->cpus ? leader->cpus : "none");
	vec__for_each(&leader->followers, follower) {
		__free char *watches = text__printable(follower->watches);
		__free char *who = follower->pid ? xasprintf("pid %d", follower->pid) :
						   xstrdup("a session in another pid namespace");

		printf("%*s  followed by %s: %s\n", DETAIL_COLUMN, "", who, watches);
	}
}

static void print_text(const struct survey *survey, struct finding sharing)
{
	for (const struct health_check *check = health_checks; check->name; check++)
		print_finding(check->name, check->run());
	print_finding(SHARING, sharing);
	vec__for_each(&survey->leaders, leader)
		print_leader(leader);
}

static json_t *finding_to_json(const char *name, struct finding finding)
{
	return json_pack("{ss sb so ss?}", "check", name, "ok", !finding.remedy, "detail",
			 json__text(finding.detail), "hint", finding.remedy);
}

static json_t *leader_to_json(const struct survey_leader *leader)
{
	json_t *followers = json_array();

	vec__for_each(&leader->followers, follower)
		json_array_append_new(followers,
				      json_pack("{si so}", "pid", follower->pid, "watches",
						json__text(follower->watches)));
	return json_pack("{so sI ss so}", "event", json__text(leader->event), "prog-id",
			 (json_int_t)leader->prog_id, "cpus", leader->cpus, "followers", followers);
}

static void print_json(const struct survey *survey, struct finding sharing)
{
	json_t *checks = json_array(), *leaders = json_array();

	for (const struct health_check *check = health_checks; check->name; check++)
		json_array_append_new(checks, finding_to_json(check->name, check->run()));
	json_array_append_new(checks, finding_to_json(SHARING, sharing));
	vec__for_each(&survey->leaders, leader)
		json_array_append_new(leaders, leader_to_json(leader));
	json__write(stdout, json_pack("{so so}", "checks", checks, "leaders", leaders), false);
}

static int cmd_doctor(int argc, char **argv)
{
	__cleanup(survey__exit) struct survey survey = {};
	struct doctor_opts opts = {};
	int nr = command__parse(&doctor_command, argc, argv, &opts);
	struct finding sharing;

	if (nr)
		return nr < 0 ? STATUS_USAGE :
				pr_err(STATUS_USAGE, "doctor takes no '%s'", argv[0]);
	sharing = health__of_sharing(&survey, survey__take(&survey, opts.registry));
	if (opts.json)
		print_json(&survey, sharing);
	else
		print_text(&survey, sharing);
	return STATUS_OK;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Show what works on this machine, and how to mend the rest",
	.usage = "[OPTIONS]",
	.opts = doctor_opts,
	.run = cmd_doctor,
};
