/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where the cost of BPF programs is. A stack reads, from the outside in:
 *
 *	program, function, line, [inlined function, line]..., [map], helper, kernel function...
 *
 * A line may call a function instead of a helper. A tail call puts a program in the place of the
 * function that makes it. All names are untrusted text.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "model/emulated_event.h"
#include "model/jit.h"
#include "model/static_event.h"
#include "profile/map_usage.h"
#include "profile/stacks.h"

#define PROFILE_MAX_DEPTH 512

#define DEFAULT_PROFILE "perf-bpf.json"
#define PROFILE_WAY_OUT \
	"make a profile with 'bench --emulate --profile --save FILE' or with 'record'"

enum frame_kind {
	FRAME_PROG,
	FRAME_FUNC,
	FRAME_INLINED,
	FRAME_LINE,
	FRAME_MAP,
	FRAME_HELPER,
	FRAME_KERNEL,
	FRAME_CGROUP,
	NR_FRAME_KINDS
};

extern const char *const frame_kind_names[NR_FRAME_KINDS];

/* In a table of frames no string is NULL. */
struct frame {
	enum frame_kind kind;
	const char *name; /* of a line: its text */
	const char *func; /* of a line: the innermost function that it is in */
	const char *file;
	u32 line;
	bool gone; /* in a comparison: only the old profile has this line */
};

/* Each frame is kept once, and is known by its position. A zeroed table is empty. */
struct frames {
	VEC(struct frame) all;
	struct hashmap by_hash;
};

/* Returns the position of a frame like @frame, and adds a copy if there is none. */
u32 frames__intern(struct frames *frames, struct frame frame);
void frames__exit(struct frames *frames);

/* "filter.c:39" for a line, and else its name. */
char *frame__label(const struct frame *frame);

typedef VEC(char *) notes_t;

#define NOTE_NO_LINES \
	"%s has no line information, so its cost is by function; to get lines, compile it with -g"
#define NOTE_HIDDEN_LOOKUPS \
	"some look-ups in arrays are inlined among other code, so they count for their line and not for their map"

/* Adds a sentence, unless it is there already. */
void notes__add(notes_t *notes, const char *fmt, ...) __printf(2, 3);
void notes__exit(notes_t *notes);

/* The runs that began in one program. Costs are sums over all of them. */
struct profile {
	char *prog;
	char *scenario; /* "" if there is none */
	u64 runs;	/* 0 if they were not counted; the figures are then totals */
	u64 samples;
	u64 empty
		[STACK_EVENTS_MAX]; /* by event: the cost of an empty program, which each run includes */
	bool unmeasured;	    /* nothing is known of its cost, and a note says why */
	struct stacks stacks;
	struct stacks cgroups; /* the same cost again, by cgroup */
	map_usages_t maps;
	notes_t notes;
};

/* Numbers of BPF instructions, as they are in the object file. */
struct line_coverage {
	u32 frame;
	u32 insns, ran;
};

struct coverage {
	char *prog;
	u32 insns, ran;
	VEC(struct line_coverage) lines;
};

void coverage__exit(struct coverage *coverage);

struct profile_event {
	char *name, *unit;
};

/* All that one command has profiled. A zeroed one holds no profile. */
struct profiles {
	struct profile_event events[STACK_EVENTS_MAX]; /* tables and graphs show the first */
	int nr_events;
	bool exact;
	struct frames frames;
	VEC(struct profile) all;
	VEC(struct coverage) coverage; /* over all scenarios; only if it is exact */
	notes_t notes;
};

void profiles__init(struct profiles *profiles, const char *event, const char *unit, bool exact);
void profiles__exit(struct profiles *profiles);

/* Gives the stacks a value for one more event. There has to be room for it. */
void profiles__add_event(struct profiles *profiles, const char *event, const char *unit);

/* Returns the event's position, or -1. */
int profiles__find_event(const struct profiles *profiles, const char *event);

/* Whether the event at @position comes from the model of --emulate. */
bool profiles__is_estimate(const struct profiles *profiles, int position);

/* The same for the event that is shown. */
static inline bool profiles__are_estimates(const struct profiles *profiles)
{
	return profiles__is_estimate(profiles, 0);
}

/* Makes the event at @position the first. */
void profiles__show_event(struct profiles *profiles, int position);

/* @scenario may be NULL. Adding a profile may move the earlier ones. */
struct profile *profiles__add(struct profiles *profiles, const char *scenario, const char *prog);
struct profile *profiles__find(const struct profiles *profiles, const char *scenario,
			       const char *prog);
void profile__exit(struct profile *profile);

static inline const struct frame *profiles__frame(const struct profiles *profiles, u32 frame)
{
	return &profiles->frames.all.items[frame];
}

/* What turns a sum into a figure for one run. */
static inline double profile__scale(const struct profile *profile)
{
	return profile->runs ? 1.0 / (double)profile->runs : 1;
}

/* Whether the figures of the event that is shown are those of a run, and not totals. */
static inline bool profile__is_per_run(const struct profiles *profiles,
				       const struct profile *profile)
{
	return profile->runs && !static_event__bit(profiles->events[0].name);
}

/* The cost of a run. */
double profile__total(const struct profile *profile);

/* "PROG" or "SCENARIO: PROG". */
char *profile__title(const struct profile *profile);

/* Whether the runs of @profile begin in @prog or come to it. */
bool profile__reaches(const struct profiles *profiles, const struct profile *profile,
		      const char *prog);

/* Prints the notes of all profiles as warnings. */
void profiles__warn(const struct profiles *profiles);

/* Builds stacks. Each function takes a node, or STACK_NONE, and returns one further in. */
struct stack_builder {
	struct frames *frames;
	struct stacks *stacks;
};

u32 stack_builder__named(const struct stack_builder *builder, u32 node, enum frame_kind kind,
			 const char *name);
u32 stack_builder__func(const struct stack_builder *builder, u32 node, const struct jit_func *func);

/* The same two steps for code that has no address: to a function, and from there to a line. */
u32 stack_builder__function(const struct stack_builder *builder, u32 node, const char *name,
			    const struct source_line *start);
u32 stack_builder__source(const struct stack_builder *builder, u32 node, const char *func,
			  const struct inlined_call *inlined, const struct source_line *source);

/* From the node of @func to the place of the instruction at @address. */
u32 stack_builder__line(const struct stack_builder *builder, u32 node, const struct jit_func *func,
			u64 address);

/* The same for the cost of the instruction itself, which may be part of a map's operation. */
u32 stack_builder__own_code(const struct stack_builder *builder, u32 node,
			    const struct jit_func *func, u64 address);

/* From that place into the kernel function @callee. */
u32 stack_builder__call(const struct stack_builder *builder, u32 node, const struct jit_func *func,
			u64 address, const char *callee);

/* Adds the sampled stacks @from, whose frames are in @frames, below @node. */
void stack_builder__graft(const struct stack_builder *builder, u32 node, const struct stacks *from,
			  const struct frames *frames);

/* The frame of @source, which is in @inlined or else directly in the function @func. */
struct frame frame__of_line(const struct source_line *source, const struct inlined_call *inlined,
			    const char *func);

/* Whether the CPU enters the kernel function @name by itself, for an interrupt or a fault. */
bool is_exception_entry(const char *name);

#endif
