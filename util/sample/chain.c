// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call chain is a list of addresses, the innermost first. Each becomes a link: a function of a BPF
 * program, or a symbol of the kernel. The chain is cut where an interrupt has begun, and split into
 * runs where the kernel has called a program. The links of a run then become frames, from the
 * program inwards: functions, lines, maps, helpers and what those have called.
 */
#include "sample/chain.h"

#include <endian.h>
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "kernel/lineinfo.h"

/* With a line and a map for some of them, they stay within PROFILE_MAX_DEPTH. */
#define CHAIN_MAX 127

struct link {
	u64 address;
	struct jit_func *func; /* NULL in the kernel's own code */
};

static const char *symbol_at(struct chain_reader *reader, u64 address)
{
	struct frames *frames = &reader->progs->frames;
	u32 frame = hashmap__find(&reader->symbols, address);

	if (frame == HASHMAP_NONE) {
		__free char *name = ksyms__find(&reader->ksyms, address, &(struct ksym){});

		reader->nameless |= !name;
		frame = frames__intern(frames, (struct frame){ .kind = FRAME_KERNEL,
							       .name = name ?: "[unknown]" });
		hashmap__add(&reader->symbols, address, frame);
	}
	return frames->all.items[frame].name;
}

/* Where addresses are hidden, the symbol "bpf_prog_TAG_name" still tells the function. */
static struct jit_func *find_by_tag(struct chain_reader *reader, u64 address)
{
	const char *text = text__after(symbol_at(reader, address), "bpf_prog_");
	struct jit_func *found = NULL;
	char *end;
	u64 tag;

	tag = htobe64(strtoull(text ?: "", &end, 16));
	if (!text || end - text != 2 * sizeof(tag))
		return NULL;
	vec__for_each(&reader->progs->jit.all, jit) {
		const struct sampled_prog *prog = sampled_progs__find(reader->progs, (*jit)->id);

		vec__for_each(&(*jit)->funcs, func) {
			if (prog && !memcmp(func->tag, &tag, sizeof(tag)) &&
			    (!found || prog->chosen))
				found = func;
		}
	}
	return found;
}

static struct link link_at(struct chain_reader *reader, u64 address)
{
	if (reader->progs->hidden)
		return (struct link){ address, find_by_tag(reader, address) };
	return (struct link){ address, jit_progs__func(&reader->progs->jit, address) };
}

/*
 * The caller of a function that has no frame is only in the link register. If that points into
 * other BPF code, it is no leftover: a call that has returned leaves it in the caller itself.
 */
static bool is_missing_caller(const struct link *caller, const struct link *callee, u64 next)
{
	return caller->func && caller->func != callee->func && caller->address + 1 != next &&
	       (!callee->func || callee->func->prog == caller->func->prog);
}

/* Returns the number of links up to the outermost one in a program. */
static int read_links(struct chain_reader *reader, const struct sample *sample, struct link *links)
{
	int nr = 0, end = 0;

	for (u64 i = 0; i < sample->nr && nr < CHAIN_MAX; i++) {
		if (sample->ips[i] >= (u64)PERF_CONTEXT_MAX)
			continue;
		/* A return address may already belong to the next line. */
		links[nr] = link_at(reader, sample->ips[i] - !!nr);
		if (++nr == 1 && sample->link_register) {
			links[1] = link_at(reader, sample->link_register - 1);
			nr += is_missing_caller(&links[1], &links[0],
						i + 1 < sample->nr ? sample->ips[i + 1] : 0);
		}
		end = links[nr - 1].func ? nr : end;
	}
	return end;
}

/* With FRED, x86 has one entry for interrupts and faults, and only the handler tells them apart. */
static bool is_interrupt(const char *name, bool in_fault)
{
	if (streq(name, "asm_fred_entrypoint_kernel"))
		return !in_fault;
	return text__after(name, "asm_sysvec_") || streq(name, "asm_common_interrupt") ||
	       streq(name, "el1h_64_irq") || streq(name, "el1h_64_fiq");
}

/* What an interrupt does is no work of the program that it has interrupted. A fault's is. */
static int cut_at_interrupt(struct chain_reader *reader, const struct link *links, int nr)
{
	bool in_fault = false;
	int end = 0;

	for (int i = 0; i < nr; i++) {
		const char *name;

		if (links[i].func) {
			end = i + 1;
			continue;
		}
		name = symbol_at(reader, links[i].address);
		if (is_interrupt(name, in_fault))
			break;
		if (text__after(name, "exc_"))
			in_fault = true;
		else if (is_exception_entry(name))
			in_fault = false;
	}
	return end;
}

/* A helper that has jumped on to the function @next is not in the chain, but the code names it. */
static const char *callee_of(struct chain_reader *reader, const struct link *caller,
			     const char *next)
{
	u64 target = jit_func__call_target(caller->func, caller->address + 1);

	if (!target || is_exception_entry(next) || jit_progs__func(&reader->progs->jit, target))
		return next;
	return symbol_at(reader, target);
}

static u32 build_stack(struct chain_reader *reader, struct sampled_prog *prog,
		       struct stacks *stacks, const struct link *links, int outermost)
{
	struct stack_builder builder = { &reader->progs->frames, stacks };
	const struct jit_prog *current = NULL;
	u32 node = STACK_NONE;

	for (int i = outermost; i >= 0; i--) {
		struct jit_func *func = links[i].func;
		const char *name = func ? NULL : symbol_at(reader, links[i].address);

		if (!func && links[i + 1].func) {
			const char *callee = callee_of(reader, &links[i + 1], name);

			node = stack_builder__call(&builder, node, links[i + 1].func,
						   links[i + 1].address, callee);
			if (callee == name)
				continue;
		}
		if (!func) {
			node = stack_builder__named(&builder, node, FRAME_KERNEL, name);
			continue;
		}
		if (current != func->prog) {
			current = func->prog;
			lineinfo__describe(func->prog);
			node = stack_builder__named(&builder, node, FRAME_PROG, func->prog->name);
			prog->has_hidden_lookups |= func->prog->has_hidden_lookups;
		}
		prog->lacks_lines |= !jit_func__has_lines(func);
		node = stack_builder__func(&builder, node, func);
		node = (i ? stack_builder__line : stack_builder__own_code)(&builder, node, func,
									   links[i].address);
	}
	return node;
}

static void name_cgroup(struct chain_reader *reader, u64 id, const char *name)
{
	struct frame frame = { .kind = FRAME_CGROUP, .name = name };

	if (!hashmap__has(&reader->cgroup_names, id))
		hashmap__add(&reader->cgroup_names, id,
			     frames__intern(&reader->progs->frames, frame));
}

static void visit_cgroup(const char *path, const char *root, void *reader)
{
	const char *name = path + strlen(root);
	struct stat info;

	if (!stat(path, &info))
		name_cgroup(reader, info.st_ino, *name ? name : "/");
}

static void visit_v1_cgroup(const char *path, const char *root, void *reader)
{
	if (strstr(root, "perf_event"))
		visit_cgroup(path, root, reader);
}

/* The id is the inode number of a directory, in the hierarchy that has the perf_event controller. */
static u32 cgroup_frame(struct chain_reader *reader, u64 id)
{
	if (!hashmap__has(&reader->cgroup_names, id)) {
		__free char *own = fs__read("/proc/self/cgroup");
		__free char *nameless = xasprintf("(cgroup %llu)", id);

		if (own && strstr(own, ":perf_event:"))
			fs__walk_mounts("cgroup", true, visit_v1_cgroup, reader);
		else
			fs__walk_mounts("cgroup2", true, visit_cgroup, reader);
		name_cgroup(reader, id, nameless);
	}
	return hashmap__find(&reader->cgroup_names, id);
}

static void charge(struct stacks *stacks, u32 node, u64 weight)
{
	stacks->nodes.items[node].self += weight;
	stacks->nodes.items[node].variance += (double)weight * (double)weight;
}

/*
 * A run begins where the kernel calls a program, which may be inside a helper of another. What BPF
 * code calls directly is part of its own run, unless it is a replacement from freplace.
 */
static bool begins_run(const struct sampled_prog *prog, const struct link *links, int at, int nr)
{
	const struct jit_func *func = links[at].func;

	for (int i = at + 1; i < nr; i++) {
		if (links[i].func && links[i].func->prog == func->prog)
			return false;
	}
	return at + 1 == nr || !links[at + 1].func || prog->type == BPF_PROG_TYPE_EXT;
}

void chain_reader__add(struct chain_reader *reader, const struct sample *sample)
{
	struct link links[CHAIN_MAX + 1];
	int nr = cut_at_interrupt(reader, links, read_links(reader, sample, links));

	for (int i = 0; i < nr; i++) {
		struct sampled_prog *prog;
		struct sampled_part *part;

		if (!links[i].func)
			continue;
		prog = sampled_progs__find(reader->progs, links[i].func->prog->id);
		reader->missed += !prog && i + 1 == nr;
		if (!prog || !sampled_progs__wants(reader->progs, prog) ||
		    !begins_run(prog, links, i, nr))
			continue;
		lineinfo__describe(links[i].func->prog);
		prog->check_samples += sample->is_check && !links[i].func->is_async;
		if (!sample->is_charged)
			continue;
		reader->new_prog |= !prog->runs.samples && !links[i].func->is_async;
		part = sampled_progs__sampled(reader->progs, prog, links[i].func);
		charge(&part->stacks, build_stack(reader, prog, &part->stacks, links, i),
		       sample->weight);
		charge(&part->cgroups,
		       stacks__find_or_add(&part->cgroups, STACK_NONE,
					   cgroup_frame(reader, sample->cgroup)),
		       sample->weight);
	}
}

void chain_reader__exit(struct chain_reader *reader)
{
	ksyms__exit(&reader->ksyms);
	hashmap__exit(&reader->symbols);
	hashmap__exit(&reader->cgroup_names);
}
