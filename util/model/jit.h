/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the JITed code of a program is, and what source it came from. All names are untrusted. */
#ifndef MODEL_JIT_H
#define MODEL_JIT_H

#include "base/vec.h"

/* Stands for the map of an operation that is given a pointer, such as a function's argument. */
#define JIT_UNKNOWN_MAP "(map not known: an argument, or one of several)"

/* The number of the source line of the instructions that bench inserts into a program. */
#define INSERTED_LINE 0x3fffff

struct source_line {
	const char *file;
	const char *text;
	u32 number; /* 0 if the line is not known */
};

/* One place where the compiler has inlined a function. */
struct inlined_call {
	const struct inlined_call *outer; /* NULL if the caller is a real function */
	const char *name;
	struct source_line definition, call;
};

/* The code of one line record. A source line usually has several. */
struct jit_line {
	u64 start, end;
	u32 insn, nr_insns; /* its BPF instructions */
	struct source_line source;
	u32 column;
	bool tail_call;
	const char *inlined_map; /* the code is an operation on this map, without a call */
	const char *
		accessed_map; /* all its loads and stores beyond the stack are of this map's values */
	const char
		*members; /* those of the values that they are known to touch, with ", " between */
	const struct inlined_call *inlined;
};

/* The calls in this range of code are given ->map. */
struct jit_call {
	u64 start, end;
	const char *map;
};

struct jit_func {
	struct jit_prog *prog;
	char *name;
	u8 tag[8];
	bool is_async;		    /* the kernel calls it outside the runs, as from a timer */
	u64 start, end;		    /* both 0 if the kernel hides them */
	u8 *code;		    /* may be NULL */
	VEC(struct jit_line) lines; /* by address; if there are any, they cover the function */
	VEC(struct jit_call) calls;
};

struct jit_map {
	u32 id;
	const char *name;
};

struct jit_prog {
	u32 id;
	char *name;
	bool described;		    /* its lines and calls have been looked for */
	bool has_hidden_lookups;    /* inlined ones, whose cost cannot be told from their line's */
	const char *ringbuf;	    /* the name of its ring buffer, if it has just one */
	VEC(struct jit_func) funcs; /* the main function comes first */
	VEC(struct jit_map) maps;   /* once it is described */
	VEC(char *) strings;	    /* those that it owns */
};

/* A set of programs, which it owns. A zeroed one is empty. */
struct jit_progs {
	VEC(struct jit_prog *) all;
	VEC(struct jit_func *) funcs; /* by address */
};

/* Returns a copy of @text that lives as long as @prog. */
const char *jit_prog__keep(struct jit_prog *prog, const char *text);

void jit_prog__free(struct jit_prog *prog);

/* @prog takes the place of any program that had its addresses before. */
void jit_progs__add(struct jit_progs *progs, struct jit_prog *prog);
void jit_progs__remove(struct jit_progs *progs, struct jit_prog *prog);
void jit_progs__exit(struct jit_progs *progs);

/* These return NULL if there is none. For a return address, pass the address before it. */
struct jit_prog *jit_progs__find(const struct jit_progs *progs, u32 id);
struct jit_func *jit_progs__func(const struct jit_progs *progs, u64 address);
const struct jit_line *jit_func__line(const struct jit_func *func, u64 address);

static inline bool jit_func__is_main(const struct jit_func *func)
{
	return func == func->prog->funcs.items;
}

static inline bool jit_func__has_lines(const struct jit_func *func)
{
	return func->lines.nr > 1 || (func->lines.nr && func->lines.items[0].source.number);
}

/* Where the call instruction that ends at @end goes, or 0 if there is none or that is not known. */
u64 jit_func__call_target(const struct jit_func *func, u64 end);

/* The map that the call at @address works on, JIT_UNKNOWN_MAP, or NULL if it works on none. */
const char *jit_func__map(const struct jit_func *func, u64 address, const char *helper);

/* The JIT calls a map's own functions directly. Returns the helper that @callee stands for. */
const char *jit__helper_name(const char *callee);

#endif
