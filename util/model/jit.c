// SPDX-License-Identifier: GPL-2.0-only
#include "model/jit.h"

#include <fnmatch.h>

#include "base/text.h"

const char *jit_prog__keep(struct jit_prog *prog, const char *text)
{
	return *vec__push(&prog->strings) = xstrdup(text);
}

void jit_prog__free(struct jit_prog *prog)
{
	vec__for_each(&prog->funcs, func) {
		free(func->name);
		free(func->code);
		vec__free(&func->lines);
		vec__free(&func->calls);
	}
	vec__free_all(&prog->strings, free);
	vec__free(&prog->funcs);
	vec__free(&prog->maps);
	free(prog->name);
	free(prog);
}

/* The position of the first function that ends after @address. */
static size_t func_position(const struct jit_progs *progs, u64 address)
{
	return vec__bisect(&progs->funcs, func, (*func)->end <= address);
}

void jit_progs__add(struct jit_progs *progs, struct jit_prog *prog)
{
	vec__for_each(&prog->funcs, func) {
		size_t at;

		if (func->start >= func->end)
			continue;
		while ((at = func_position(progs, func->start)) < progs->funcs.nr &&
		       progs->funcs.items[at]->start < func->end &&
		       progs->funcs.items[at]->prog != prog)
			jit_progs__remove(progs, progs->funcs.items[at]->prog);
		*vec__insert(&progs->funcs, at) = func;
	}
	*vec__push(&progs->all) = prog;
}

void jit_progs__remove(struct jit_progs *progs, struct jit_prog *prog)
{
	vec__remove_if(&progs->funcs, func, (*func)->prog == prog);
	vec__remove_if(&progs->all, other, *other == prog);
	jit_prog__free(prog);
}

void jit_progs__exit(struct jit_progs *progs)
{
	vec__free_all(&progs->all, jit_prog__free);
	vec__free(&progs->funcs);
}

struct jit_prog *jit_progs__find(const struct jit_progs *progs, u32 id)
{
	vec__for_each(&progs->all, prog) {
		if ((*prog)->id == id)
			return *prog;
	}
	return NULL;
}

struct jit_func *jit_progs__func(const struct jit_progs *progs, u64 address)
{
	size_t at = func_position(progs, address);

	if (at == progs->funcs.nr || progs->funcs.items[at]->start > address)
		return NULL;
	return progs->funcs.items[at];
}

const struct jit_line *jit_func__line(const struct jit_func *func, u64 address)
{
	size_t at = vec__bisect(&func->lines, line, line->end <= address);

	return at < func->lines.nr ? &func->lines.items[at] : NULL;
}

/* The 32 bits that end at @end, or 0. */
static u32 word_before(const struct jit_func *func, u64 end)
{
	u32 word = 0;

	if (func->code && end >= func->start + sizeof(word) && end <= func->end)
		memcpy(&word, func->code + (end - func->start) - sizeof(word), sizeof(word));
	return word;
}

#ifdef __aarch64__

/* Either bl, or blr after a movn or movz and some movk have put the address into its register. */
u64 jit_func__call_target(const struct jit_func *func, u64 end)
{
	u32 call = word_before(func, end), reg = call >> 5 & 0x1f;
	u64 target = 0, known = 0;

	if (call >> 26 == 0x25)
		return end - 4 + ((__s32)(call << 6) >> 4);
	for (u64 at = end - 4; (call & ~0x3e0) == 0xd63f0000; at -= 4) {
		u32 move = word_before(func, at), shift = (move >> 21 & 3) * 16;
		u64 bits = (u64)(move >> 5 & 0xffff) << shift;

		if ((move & 0x9f80001f) != (0x92800000 | reg))
			break;
		if ((move >> 29 & 3) != 3)
			return target | ((move >> 29 & 3 ? bits : ~bits) & ~known);
		target |= bits;
		known |= 0xffffULL << shift;
	}
	return 0;
}

#else

u64 jit_func__call_target(const struct jit_func *func, u64 end)
{
	if (end > func->end || word_before(func, end - 4) >> 24 != 0xe8)
		return 0;
	return end + (__s32)word_before(func, end);
}

#endif

const char *jit_func__map(const struct jit_func *func, u64 address, const char *helper)
{
	size_t at = vec__bisect(&func->calls, call, call->end <= address);
	const struct jit_line *line = jit_func__line(func, address);

	if (line && text__after(helper, "bpf_spin_"))
		return line->accessed_map;
	/* These are given a record, and not the buffer that it is in. */
	if (text__after(helper, "bpf_ringbuf_submit") || text__after(helper, "bpf_ringbuf_discard"))
		return func->prog->ringbuf ?: JIT_UNKNOWN_MAP;
	if (at < func->calls.nr && func->calls.items[at].start <= address)
		return func->calls.items[at].map;
	if (!fnmatch("bpf_*map_*elem", helper, 0) || text__after(helper, "bpf_ringbuf_") ||
	    streq(helper, "bpf_redirect_map"))
		return JIT_UNKNOWN_MAP;
	return NULL;
}

const char *jit__helper_name(const char *callee)
{
	static const char *const helpers[][2] = {
		{ "_lookup_elem", "bpf_map_lookup_elem" },
		{ "_lookup_percpu_elem", "bpf_map_lookup_percpu_elem" },
		{ "_update_elem", "bpf_map_update_elem" },
		{ "_delete_elem", "bpf_map_delete_elem" },
		{ "_push_elem", "bpf_map_push_elem" },
		{ "_pop_elem", "bpf_map_pop_elem" },
		{ "_peek_elem", "bpf_map_peek_elem" },
		{ "_map_redirect", "bpf_redirect_map" },
		{ "bpf_user_rnd_u32", "bpf_get_prandom_u32" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++) {
		if (strstr(callee, helpers[i][0]))
			return helpers[i][1];
	}
	return callee;
}
