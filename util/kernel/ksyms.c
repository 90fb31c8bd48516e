// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/ksyms.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "base/text.h"
#include "bpf_skel/address.skel.h"
#include "bpf_skel/symbol.skel.h"

/* A function is traced at its start, or past a landing pad and a short prologue. */
#define OFFSET_MAX 64

/* /proc/kallsyms does not tell where a function ends. */
#define FUNC_MAX 65536

struct symbol {
	u64 start;
	size_t line;
	char *name;
};

/*
 * The kernel spends hundreds of millions of instructions on writing /proc/kallsyms, and may hide
 * the addresses in it even from root. Asked for one name, it answers in a few thousand.
 */
static const char *ask_kernel(struct symbol_bpf *skel, u64 address)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts);

	skel->bss->address = address;
	if (bpf_prog_test_run_opts(bpf_program__fd(skel->progs.perf_bpf_symbol), &opts) ||
	    opts.retval)
		return NULL;
	return skel->bss->name;
}

/* Of several names for one address, the kernel goes by the first, which thus comes last. */
static int by_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(b->line, a->line);
}

void ksyms__read(struct ksyms *ksyms, FILE *kallsyms)
{
	__free char *text = NULL;
	size_t size = 0;

	for (size_t line = 0; getline(&text, &size, kallsyms) > 0; line++) {
		char *rest;
		u64 start = strtoull(text, &rest, 16);

		if (!start || strlen(rest) < strlen(" T x") || !strchr("tTwW", rest[1]))
			continue;
		rest += strlen(" T ");
		*vec__push(&ksyms->list) = (struct symbol){ start, line,
							    xstrndup(rest, strcspn(rest, "\t\n")) };
	}
	vec__sort(&ksyms->list, by_start);
}

static void read_proc(struct ksyms *ksyms)
{
	__fclose FILE *kallsyms = fopen("/proc/kallsyms", "re");

	pr_debug("cannot ask for names with BPF; reading /proc/kallsyms");
	if (kallsyms)
		ksyms__read(ksyms, kallsyms);
}

void ksyms__open(struct ksyms *ksyms)
{
	ksyms->skel = symbol_bpf__open_and_load();
	if (ksyms->skel && ask_kernel(ksyms->skel, 0))
		return;
	symbol_bpf__destroy(take_ptr(ksyms->skel));
	read_proc(ksyms);
}

void ksyms__exit(struct ksyms *ksyms)
{
	symbol_bpf__destroy(take_ptr(ksyms->skel));
	address_bpf__destroy(take_ptr(ksyms->address_skel));
	vec__for_each(&ksyms->list, symbol)
		free(symbol->name);
	vec__free(&ksyms->list);
}

static char *search_list(const struct ksyms *ksyms, u64 address, struct ksym *found)
{
	const struct symbol *list = ksyms->list.items;
	size_t next = vec__bisect(&ksyms->list, symbol, symbol->start <= address);

	if (!next || address - list[next - 1].start >= FUNC_MAX)
		return NULL;
	found->start = list[next - 1].start;
	found->end = MIN(next < ksyms->list.nr ? list[next].start : ~0ULL, found->start + FUNC_MAX);
	return xstrdup(list[next - 1].name);
}

/* As in "tcp_ack+0x1c/0x90", which the name of a module may follow. */
static char *parse_answer(const char *answer, u64 address, struct ksym *found)
{
	const char *plus = answer ? strchr(answer, '+') : NULL;
	char *slash;

	if (!plus)
		return NULL;
	found->start = address - strtoull(plus + 1, &slash, 16);
	found->end = found->start + strtoull(slash + !!*slash, NULL, 16);
	return xstrndup(answer, plus - answer);
}

char *ksyms__find(const struct ksyms *ksyms, u64 address, struct ksym *found)
{
	return ksyms->skel ? parse_answer(ask_kernel(ksyms->skel, address), address, found) :
			     search_list(ksyms, address, found);
}

char *ksyms__name(const struct ksyms *ksyms, u64 address)
{
	struct ksym found;
	__free char *name = ksyms__find(ksyms, address, &found);

	return name && (ksyms->skel || address - found.start <= OFFSET_MAX) ? take_ptr(name) : NULL;
}

u64 ksyms__address(struct ksyms *ksyms, const char *name)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts);
	const struct symbol *found;
	struct address_bpf *skel;

	/* The helper for this came with Linux 5.16. */
	if (!ksyms->address_skel && !ksyms->list.nr)
		ksyms->address_skel = address_bpf__open_and_load();
	skel = ksyms->address_skel;
	if (skel) {
		strncpy(skel->bss->name, name, sizeof(skel->bss->name) - 1);
		if (bpf_prog_test_run_opts(bpf_program__fd(skel->progs.perf_bpf_address), &opts))
			return 0;
		return opts.retval ? 0 : skel->bss->address;
	}
	if (!ksyms->list.nr)
		read_proc(ksyms);
	found = vec__find(&ksyms->list, symbol, streq(symbol->name, name));
	return found ? found->start : 0;
}
