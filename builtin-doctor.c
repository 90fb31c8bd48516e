// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf doctor: what works here, and what to do about the rest. */
#include "base/log.h"
#include "builtin.h"
#include "format/json.h"
#include "run/health.h"

struct doctor_opts {
	bool json;
};

static const struct opt doctor_opts[] = {
	OPT_FLAG('j', "json", struct doctor_opts, json, "print JSON"),
	OPT_END(),
};

static void print_checks(void)
{
	for (const struct health_check *check = health_checks; check->name; check++) {
		struct finding finding = check->run();

		printf("%-4s%-16s%s\n", finding.remedy ? "no" : "ok", check->name, finding.detail);
		if (finding.remedy)
			printf("%-20shint: %s\n", "", finding.remedy);
	}
}

static json_t *checks_to_json(void)
{
	json_t *checks = json_array();

	for (const struct health_check *check = health_checks; check->name; check++) {
		struct finding finding = check->run();

		json_array_append_new(checks, json_pack("{ss sb ss ss?}", "check", check->name,
							"ok", !finding.remedy, "detail",
							finding.detail, "hint", finding.remedy));
	}
	return checks;
}

static int cmd_doctor(int argc, char **argv)
{
	struct doctor_opts opts = {};
	int nr = command__parse(&doctor_command, argc, argv, &opts);

	if (nr)
		return nr < 0 ? STATUS_USAGE :
				pr_err(STATUS_USAGE, "doctor takes no '%s'", argv[0]);
	if (opts.json)
		json__write(stdout, json_pack("{so}", "checks", checks_to_json()), false);
	else
		print_checks();
	return STATUS_OK;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Show what works on this machine, and how to mend the rest",
	.usage = "[OPTIONS]",
	.opts = doctor_opts,
	.run = cmd_doctor,
};
