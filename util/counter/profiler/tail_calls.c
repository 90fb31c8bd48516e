// SPDX-License-Identifier: GPL-2.0-only
#include "counter/profiler/tail_calls.h"

#include "base/text.h"
#include "kernel/insn.h"

static bool is_between(const char *release, const char *from, const char *below)
{
	return strverscmp(release, from) >= 0 && strverscmp(release, below) < 0;
}

/* Commit 2b5dcb31a19a, "bpf, x64: Fix tailcall infinite loop", is in 6.7 and in the stable series. */
bool tail_calls__can_loop_on(const struct utsname *kernel)
{
	const char *release = kernel->release, *debian = strstr(kernel->version, "Debian ");

	/* Debian's release ends in .0, and the real one is in its version. */
	if (debian && text__after(release, "6.1.0-"))
		release = debian + strlen("Debian ");
	return streq(kernel->machine, "x86_64") && strverscmp(release, "6.6.11") < 0 &&
	       !is_between(release, "6.1.72", "6.2");
}

static bool has_call(const struct bpf_insn *insn, const struct bpf_insn *end, bool tail)
{
	for (; insn < end; insn++) {
		bool is_tail_call = insn->code == OP_CALL && !insn->src_reg &&
				    insn->imm == BPF_FUNC_tail_call;

		if (tail ? is_tail_call : insn__is_bpf_call(insn))
			return true;
	}
	return false;
}

/* It errs on the safe side: a function that calls another is taken to reach all but the main one. */
static bool may_make_tail_calls(const struct prog *prog, const struct prog_func *func)
{
	size_t nr;
	__free struct bpf_insn *insns = prog__read_insns(prog->subject->id, &nr);
	__free struct bpf_func_info *funcs = prog__read_funcs(prog);
	const struct bpf_insn *end;

	/* The kernel hides the instructions of a hardened program. */
	if (!insns || !funcs)
		return true;
	end = insns + nr;
	for (u32 i = 1; i < prog->nr_funcs; i++) {
		const struct bpf_insn *start = insns + funcs[i].insn_off;
		const struct bpf_insn *stop = i + 1 < prog->nr_funcs ?
						      insns + funcs[i + 1].insn_off :
						      end;

		if (funcs[i].type_id == func->type_id)
			return has_call(start, stop, true) ||
			       (has_call(start, stop, false) &&
				has_call(insns + funcs[1].insn_off, end, true));
	}
	return true;
}

int tail_calls__check(const struct prog *prog, const struct prog_func *func)
{
	struct utsname kernel;

	if (func->is_main || uname(&kernel) || !tail_calls__can_loop_on(&kernel))
		return 0;
	return may_make_tail_calls(prog, func) ? -ELOOP : 0;
}
