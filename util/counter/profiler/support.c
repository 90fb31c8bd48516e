// SPDX-License-Identifier: GPL-2.0-only
#include "counter/profiler/support.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "counter/profiler/probe.h"
#include "kernel/links.h"

#define FALLBACK   "only run_cnt and run_time are counted"
#define JIT_REMEDY "sysctl net.core.bpf_jit_enable=1, and load the program again"

/* The kernel's own code for this, which is not in errno.h. */
#define ENOTSUPP 524

static const struct probe_support no_trampolines = {
	"this kernel has no BPF trampolines, which probes need",
	"on arm64 they came with Linux 6.0",
};

static struct probe_support from_machine_error(int err)
{
	long jit = 1;

	fs__read_long(&jit, "/proc/sys/net/core/bpf_jit_enable");
	if (!err)
		return (struct probe_support){};
	if (!privilege__has(CAP_BPF) || !privilege__has(CAP_PERFMON))
		return (struct probe_support){ "probes need privileges",
					       "run as root, or with CAP_SYS_ADMIN" };
	if (err == -ENOMEM)
		return (struct probe_support){ "the probes have run out of memory",
					       "raise the limit, or end other programs" };
	if (err == -EMFILE || err == -ENFILE)
		return (struct probe_support){ "the probes have run out of open files",
					       "raise the limit, or end other programs" };
	if (privilege__locked_down())
		return (struct probe_support){ LOCKDOWN_REASON, LOCKDOWN_REMEDY };
	if (err == -EPERM || err == -EACCES)
		return (struct probe_support){
			"this kernel refuses fentry/fexit probes",
			"that is its policy (lockdown, or a security module); the rest needs a machine that allows them"
		};
	if (!fs__exists("/sys/kernel/btf/vmlinux"))
		return (struct probe_support){ "this kernel has no BTF, which probes need",
					       "use a kernel built with CONFIG_DEBUG_INFO_BTF" };
	if (!jit)
		return (struct probe_support){ "the BPF JIT is off, and probes need it",
					       JIT_REMEDY };
	if (err == -ENOTSUPP)
		return no_trampolines;
	return (struct probe_support){
		"the probes do not work on this kernel",
		"they need Linux 5.10 or later, and 6.0 on arm64; -v shows the kernel's log"
	};
}

static struct probe_support from_prog_error(const struct prog *prog, int err)
{
	if (!err)
		return (struct probe_support){};
	if (err == -ENODATA)
		return (struct probe_support){
			"it has no BTF",
			"compile it with -g; or, for one that a tool such as bpftrace generates, 'perf-bpf record' needs no probes"
		};
	if (prog->offloaded)
		return (struct probe_support){ "it runs on a network card",
					       "load it in driver mode" };
	if (!prog->jited)
		return (struct probe_support){ "it is not JIT-compiled", JIT_REMEDY };
	if (err == -ENOTSUPP)
		return no_trampolines;
	if (err == -EPROTOTYPE)
		return (struct probe_support){
			"a probe on an LSM or struct_ops program would crash this kernel's verifier",
			"Linux 6.1 does not have that bug"
		};
	if (err == -EBUSY)
		return (struct probe_support){ "another program replaces the function",
					       "measure that one instead" };
	if (err == -E2BIG)
		return (struct probe_support){ "it has as many probes as the kernel allows",
					       "stop other profilers" };
	if (err == -EINVAL && prog->type == BPF_PROG_TYPE_TRACING)
		return (struct probe_support){
			"this kernel refuses probes on such a tracing program",
			"Linux 6.8 and later accept them, one level deep"
		};
	return (struct probe_support){ strerror(-err),
				       "'perf-bpf doctor' shows what works on this machine" };
}

struct probe_support probe_support__on_machine(void)
{
	__cleanup(probe_template__unload) struct probe_template template = { .nr_cpus = 1,
									     .nr_indices = 1 };
	__cleanup(probe__close) struct probe probe = {};

	return from_machine_error(
		first_of(probe_template__load(&template),
			 probe__load(&probe, &template, template.empty.fd, template.empty.func_id,
				     PROBE_FOR_CALIBRATION),
			 probe__attach(&probe)));
}

/* The kernel would tell us only if we attached, and that would disturb the program. */
static bool is_replaced(const struct prog *prog, const struct prog_func *func)
{
	struct link link = {};

	while (link__next(&link)) {
		if (link__is_freplace(&link) && link__target_prog(&link) == prog->subject->id &&
		    link.info.tracing.target_btf_id == func->type_id)
			return true;
	}
	return false;
}

struct probe_support probe_support__on_prog(const struct prog *prog)
{
	__close int fd = prog__open(prog->subject->id);
	struct prog_func func;
	int err = first_of(MIN(fd, 0), prog__find_func(prog, NULL, &func), probe__try(fd, &func));

	if (!err && is_replaced(prog, &func))
		err = -EBUSY;
	return from_prog_error(prog, err);
}

void probe_support__note_machine(int err)
{
	struct probe_support support = from_machine_error(err);

	pr_debug("loading the probes: %s", strerror(-err));
	pr_note("%s, so " FALLBACK HINT "%s", support.reason, support.remedy);
}

void probe_support__note_prog(const struct prog *prog, const char *func, int err)
{
	struct probe_support support = from_prog_error(prog, err);

	if (err == -ENOENT && func)
		pr_note(PROG_FMT " has no function %s, and is not counted", PROG_ARGS(prog), func);
	else if (err != -ESRCH)
		pr_note(PROG_FMT " cannot be probed, so " FALLBACK ": %s" HINT "%s",
			PROG_ARGS(prog), support.reason, support.remedy);
}
