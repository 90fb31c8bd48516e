// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf doctor: what works here, what to do about the rest, and who shares counters. */
#include <bpf/bpf.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "builtin.h"
#include "counter/profiler/support.h"
#include "counter/shared/objects.h"
#include "counter/shared/status.h"
#include "event/catalog.h"
#include "event/check.h"
#include "event/pmu.h"
#include "format/json.h"
#include "ftrace/instance.h"

#define DETAIL_COLUMN 21

struct doctor_opts {
	bool json;
	const char *registry;
};

static const struct opt doctor_opts[] = {
	JSON_OPT(struct doctor_opts, json),
	REGISTRY_OPT(struct doctor_opts, registry),
	OPT_END(),
};

struct finding {
	const char *detail;
	const char *remedy; /* NULL if all is well */
};

#define AS_ROOT		    "run as root, or with CAP_SYS_ADMIN"
#define GOOD(detail)	    ((struct finding){ detail, NULL })
#define BAD(detail, remedy) ((struct finding){ detail, remedy })

static struct finding check_privileges(void)
{
	u32 id = 0;
	int err = prog__next_id(&id);

	if (!err || err == -ENOENT)
		return GOOD("BPF programs can be opened");
	if (!privilege__has(CAP_SYS_ADMIN))
		return BAD(
			"BPF programs cannot be opened; counting a command of your own and 'bench --emulate' still work",
			AS_ROOT);
	return BAD(
		"the kernel refuses bpf(), even with CAP_SYS_ADMIN",
		"give the container the capability in the host's user namespace, and allow bpf() in its seccomp profile");
}

static struct finding check_btf(void)
{
	if (fs__exists("/sys/kernel/btf/vmlinux"))
		return GOOD("the kernel has BTF");
	return BAD("the kernel has no BTF, which probes and shared counters need",
		   "use a kernel built with CONFIG_DEBUG_INFO_BTF");
}

static struct finding check_jit(void)
{
	long jit;

	/* The file is missing without a JIT, and also in any network namespace but the first. */
	if (fs__read_long(&jit, "/proc/sys/net/core/bpf_jit_enable")) {
		if (probe_support__on_machine().reason)
			return BAD("cannot tell whether programs are JIT-compiled",
				   "see net.core.bpf_jit_enable outside any container");
	} else if (!jit) {
		return BAD("programs are interpreted, and cannot be probed",
			   "sysctl net.core.bpf_jit_enable=1, and load them again");
	}
	return GOOD("programs are JIT-compiled");
}

static struct finding check_pmu(void)
{
	if (pmu__nr_cores() && perf_events__need_sys_admin())
		return BAD("kernel.perf_event_paranoid forbids all counting without CAP_SYS_ADMIN",
			   AS_ROOT);
	if (event_catalog__can_count("cycles") || event_catalog__can_count("instructions"))
		return GOOD(pmu__nr_cores() > 1 ?
				    "hardware events are counted, on each kind of core" :
				    "hardware events are counted");
	return BAD(
		"there are no hardware events such as cycles; run_time and software events need none",
		"enable the virtual machine's PMU or use bare metal; 'bench --emulate' counts instructions anywhere");
}

static struct finding check_probes(void)
{
	struct probe_support support = probe_support__on_machine();

	return support.reason ? BAD(support.reason, support.remedy) :
				GOOD("any event can be counted for a program");
}

static struct finding check_run_stats(void)
{
	__close int fd = bpf_enable_stats(BPF_STATS_RUN_TIME);

	if (fd >= 0)
		return GOOD("run_cnt and run_time can be counted for any program");
	return BAD("they cannot be switched on", fd == -EPERM ? AS_ROOT : "use Linux 5.8 or later");
}

static struct finding check_tracefs(void)
{
	__free char *tracers = NULL;

	if (privilege__locked_down())
		return BAD(LOCKDOWN_REASON, LOCKDOWN_REMEDY);
	if (!fs__tracefs())
		return BAD("it is not mounted; tracepoint events and ftrace need it",
			   "mount -t tracefs tracefs /sys/kernel/tracing");
	tracers = fs__read("%s/available_tracers", fs__tracefs());
	if (!tracers && errno == EACCES)
		return BAD("it cannot be read; tracepoint events and ftrace need it",
			   "run as root");
	if (!tracers || !strstr(tracers, "function_graph"))
		return BAD(
			"it has tracepoints, but not the function_graph tracer that ftrace needs",
			"use a kernel built with CONFIG_FUNCTION_GRAPH_TRACER");
	if (ftrace_instance__is_abandoned())
		return BAD(
			"a killed 'perf-bpf ftrace' has left function_graph on, which slows the machine",
			"'perf-bpf ftrace profile -T vfs_read -- true' puts the settings back");
	return GOOD("it has tracepoints and the function_graph tracer");
}

static struct finding check_sharing(const struct sharing_status *sharing,
				    enum registry_status status)
{
	/* Without the privileges, the kernel would refuse the programs whatever it supports. */
	if (!sharing->leaders.nr && privilege__has(CAP_SYS_ADMIN) && shared_objects__try())
		return privilege__locked_down() ?
			       BAD(LOCKDOWN_REASON, LOCKDOWN_REMEDY) :
			       BAD("this kernel cannot run the programs that share counters",
				   SHARED_NEEDS);

	switch (status) {
	case REGISTRY_OK:
	case REGISTRY_ABSENT:
		return GOOD(sharing->leaders.nr ? "these are in use:" : "none is in use");
	case REGISTRY_NO_BPFFS:
		return BAD(sharing->problem, "mount -t bpf bpf /sys/fs/bpf");
	case REGISTRY_DENIED:
		return BAD(sharing->problem, "run as root");
	default:
		return BAD(sharing->problem, "give sessions another path with --bpf-attr-map");
	}
}

static json_t *row(const char *name, struct finding finding)
{
	return json_pack("{ss sb so ss?}", "check", name, "ok", !finding.remedy, "detail",
			 json__text(finding.detail), "hint", finding.remedy);
}

static json_t *run_checks(struct finding sharing)
{
	json_t *rows = json_array();

	json_array_append_new(rows, row("privileges", check_privileges()));
	json_array_append_new(rows, row("BTF", check_btf()));
	json_array_append_new(rows, row("JIT", check_jit()));
	json_array_append_new(rows, row("PMU", check_pmu()));
	json_array_append_new(rows, row("probes", check_probes()));
	json_array_append_new(rows, row("run statistics", check_run_stats()));
	json_array_append_new(rows, row("tracefs", check_tracefs()));
	json_array_append_new(rows, row("shared counters", sharing));
	return rows;
}

static void print_row(const json_t *row)
{
	const char *hint = json_string_value(json_object_get(row, "hint"));
	__free char *detail = text__printable(json__text_of(row, "detail"));

	printf("%-4s%-*s%s\n", hint ? "no" : "ok", DETAIL_COLUMN - 4, json__text_of(row, "check"),
	       detail);
	if (hint)
		printf("%*shint: %s\n", DETAIL_COLUMN, "", hint);
}

static void print_leader(const struct leader_status *leader)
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

static void print_text(json_t *checks, const struct sharing_status *sharing)
{
	json__for_each(checks, check)
		print_row(check);
	json_decref(checks);
	vec__for_each(&sharing->leaders, leader)
		print_leader(leader);
}

static json_t *leader_to_json(const struct leader_status *leader)
{
	json_t *followers = json__array_of(&leader->followers, follower,
					   json_pack("{si so}", "pid", follower->pid, "watches",
						     json__text(follower->watches)));

	return json_pack("{so sI ss so}", "event", json__text(leader->event), "prog-id",
			 (json_int_t)leader->prog_id, "cpus", leader->cpus, "followers", followers);
}

static void print_json(json_t *checks, const struct sharing_status *sharing)
{
	json_t *leaders = json__array_of(&sharing->leaders, leader, leader_to_json(leader));

	json__write(stdout, json_pack("{so so}", "checks", checks, "leaders", leaders), false);
}

static int cmd_doctor(int argc, char **argv)
{
	__cleanup(sharing_status__exit) struct sharing_status sharing = {};
	struct doctor_opts opts = {};
	int nr = command__parse(&doctor_command, argc, argv, &opts);
	json_t *checks;

	if (nr < 0)
		return STATUS_USAGE;
	if (nr)
		return pr_err(STATUS_USAGE, "doctor takes no '%s'", argv[0]);
	checks = run_checks(check_sharing(&sharing, sharing_status__read(&sharing, opts.registry)));
	if (opts.json)
		print_json(checks, &sharing);
	else
		print_text(checks, &sharing);
	return STATUS_OK;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Show what works on this machine, and how to fix the rest",
	.usage = "[OPTIONS]",
	.opts = doctor_opts,
	.run = cmd_doctor,
};
