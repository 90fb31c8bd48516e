// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/symbols.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "base/text.h"
#include "bpf_skel/symbol.skel.h"

DEFINE_CLEANUP(struct symbol_bpf, symbol_bpf__destroy)

/*
 * The kernel spends hundreds of millions of instructions on writing /proc/kallsyms, and may hide
 * the addresses in it even from root. Asked for one name, it answers in a few thousand.
 */
static bool ask_kernel(struct profile *profile)
{
	__cleanup(symbol_bpf__destroy_p) struct symbol_bpf *skel = symbol_bpf__open_and_load();

	if (!skel)
		return false;
	vec__for_each(&profile->funcs, func) {
		const char *name = skel->bss->name;
		LIBBPF_OPTS(bpf_test_run_opts, opts);

		skel->bss->address = func->address;
		if (bpf_prog_test_run_opts(bpf_program__fd(skel->progs.perf_bpf_symbol), &opts) ||
		    opts.retval)
			return false;
		/* The name of a module may follow. */
		if (!text__after(name, "0x"))
			func->name = xstrndup(name, strcspn(name, " "));
	}
	return true;
}

struct wanted {
	struct func_sums *func;
	u64 start; /* of the nearest symbol so far that lies between it and the function before */
	char *name;
};

static int by_address(const void *left, const void *right)
{
	const struct wanted *a = left, *b = right;

	return compare(a->func->address, b->func->address);
}

static size_t first_from(const struct wanted *wanted, size_t nr, u64 address)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = (low + nr) / 2;

		if (wanted[middle].func->address < address)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}

void symbols__name_from_list(struct profile *profile, FILE *kallsyms)
{
	/* A function is traced at its start, or past a landing pad and a short prologue. */
	const u64 offset_max = 64;
	size_t nr = profile->funcs.nr, size = 0;
	__free struct wanted *wanted = xcalloc(nr, sizeof(*wanted));
	__free char *line = NULL;

	for (size_t i = 0; i < nr; i++)
		wanted[i].func = &profile->funcs.items[i];
	qsort(wanted, nr, sizeof(*wanted), by_address);

	while (getline(&line, &size, kallsyms) > 0) {
		char *rest;
		u64 start = strtoull(line, &rest, 16);
		size_t at = first_from(wanted, nr, start);

		/* Of several names for one address, the kernel goes by the first. */
		if (at == nr || start <= wanted[at].start ||
		    wanted[at].func->address - start > offset_max || strlen(rest) < strlen(" T x"))
			continue;
		rest += strlen(" T ");
		free(wanted[at].name);
		wanted[at].name = xstrndup(rest, strcspn(rest, "\t\n"));
		wanted[at].start = start;
	}
	for (size_t i = 0; i < nr; i++) {
		free(wanted[i].func->name);
		wanted[i].func->name = wanted[i].name;
	}
}

void symbols__name(struct profile *profile)
{
	if (profile->funcs.nr && !ask_kernel(profile)) {
		__fclose FILE *kallsyms = fopen("/proc/kallsyms", "re");

		pr_debug("cannot ask for names with BPF; reading /proc/kallsyms");
		if (kallsyms)
			symbols__name_from_list(profile, kallsyms);
	}
	vec__for_each(&profile->funcs, func) {
		if (func->name)
			continue;
		pr_warn("some functions are shown by address: the kernel does not name them" HINT
			"unless their module is gone, run as root or lower kernel.kptr_restrict");
		func->name = xasprintf("%#llx", func->address);
	}
}
