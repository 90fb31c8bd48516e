// SPDX-License-Identifier: GPL-2.0-only
#include "run/health.h"

#include <bpf/bpf.h>

#include "base/fs.h"
#include "base/privilege.h"
#include "counter/profiler/obstacle.h"
#include "event/catalog.h"
#include "event/pmu.h"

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
	if (fs__read_long(&jit, "/proc/sys/net/core/bpf_jit_enable"))
		return obstacle__on_machine().reason ?
			       BAD("cannot tell whether programs are JIT-compiled",
				   "see net.core.bpf_jit_enable outside any container") :
			       GOOD("programs are JIT-compiled");
	return jit ? GOOD("programs are JIT-compiled") :
		     BAD("programs are interpreted, and cannot be probed",
			 "sysctl net.core.bpf_jit_enable=1, and load them again");
}

static struct finding check_pmu(void)
{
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
	struct obstacle obstacle = obstacle__on_machine();

	return obstacle.reason ? BAD(obstacle.reason, obstacle.remedy) :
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
	return GOOD("it has tracepoints and the function_graph tracer");
}

struct finding health__of_sharing(const struct survey *survey, enum registry_status status)
{
	switch (status) {
	case REGISTRY_OK:
	case REGISTRY_ABSENT:
		return GOOD(survey->leaders.nr ? "these are in use:" : "none is in use");
	case REGISTRY_NO_BPFFS:
		return BAD(survey->problem, "mount -t bpf bpf /sys/fs/bpf");
	case REGISTRY_DENIED:
		return BAD(survey->problem, "run as root");
	default:
		return BAD(survey->problem, "give sessions another place with --bpf-attr-map");
	}
}

const struct health_check health_checks[] = {
	{ "privileges", check_privileges },
	{ "BTF", check_btf },
	{ "JIT", check_jit },
	{ "PMU", check_pmu },
	{ "probes", check_probes },
	{ "run statistics", check_run_stats },
	{ "tracefs", check_tracefs },
	{},
};
