// SPDX-License-Identifier: GPL-2.0-only
#include "sample/programs.h"

#include "base/text.h"
#include "kernel/lineinfo.h"
#include "kernel/map.h"

#define IDLE_READINGS_MAX 2

size_t sampled_progs__position(const struct sampled_progs *progs, u32 id)
{
	return vec__bisect(&progs->all, prog, (*prog)->id < id);
}

struct sampled_prog *sampled_progs__find(const struct sampled_progs *progs, u32 id)
{
	size_t at = sampled_progs__position(progs, id);

	return at < progs->all.nr && progs->all.items[at]->id == id ? progs->all.items[at] : NULL;
}

/* Returns the position of the map in ->arrays plus 1, or 0 if it is no program array. */
static u32 find_array(struct sampled_progs *progs, u32 id)
{
	u32 known = hashmap__find(&progs->maps, id);
	struct bpf_map_info info;
	__close int fd = -1;

	if (known != HASHMAP_NONE)
		return known;
	fd = map__open(id, &info);
	if (fd < 0 || info.type != BPF_MAP_TYPE_PROG_ARRAY)
		return hashmap__add(&progs->maps, id, 0);
	*vec__push(&progs->arrays) = (struct prog_array){ id, .size = info.max_entries };
	return hashmap__add(&progs->maps, id, progs->arrays.nr);
}

static void find_arrays(struct sampled_progs *progs, struct sampled_prog *prog, int fd)
{
	struct used_maps used = prog__used_maps(fd);

	for (u32 i = 0; i < used.nr; i++) {
		u32 array = find_array(progs, used.ids[i]);

		if (array)
			*vec__push(&prog->arrays) = array - 1;
	}
}

static struct sampled_prog *add(struct sampled_progs *progs, u32 id)
{
	struct sampled_prog *prog = sampled_progs__find(progs, id);
	__cleanup(prog__free_p) struct prog *found = NULL;
	__close int fd = prog ? -1 : prog__open(id);
	__free char *name = NULL;
	struct jit_prog *jit;

	if (fd < 0 || prog__new(id, &found) || prog__is_ours(found))
		return prog;
	name = *found->subject->name ? text__utf8(found->subject->name) :
				       xasprintf("program %u", id);
	jit = lineinfo__read(id, name);
	if (!jit)
		return NULL;
	jit_progs__add(&progs->jit, jit);
	progs->hidden |= jit->funcs.nr && !jit->funcs.items[0].start;

	prog = xcalloc(1, sizeof(*prog));
	*prog = (struct sampled_prog){
		id, take_ptr(name), found->type, .jited = jit->funcs.nr, .loaded = true, .fd = -1
	};
	prog->tracing = found->subject->tracing;
	find_arrays(progs, prog, fd);
	return *vec__insert(&progs->all, sampled_progs__position(progs, id)) = prog;
}

/* Copies what the kernel knows of it, while it is still there. */
static void describe(struct sampled_progs *progs, u32 id)
{
	struct jit_prog *jit = jit_progs__find(&progs->jit, id);

	if (jit)
		lineinfo__describe(jit);
}

static void sampled_part__exit(struct sampled_part *part)
{
	stacks__exit(&part->stacks);
	stacks__exit(&part->cgroups);
	part->samples = 0;
}

static void forget_samples(struct sampled_prog *prog)
{
	prog->check_samples = 0;
	sampled_part__exit(&prog->runs);
	vec__exit_all(&prog->callbacks, sampled_part__exit);
}

/* Some selectors take a while to match. The runs before that do not count, as their samples have not. */
static void start_afresh(struct sampled_prog *prog)
{
	if (prog->fd >= 0 && !prog__stats(prog->fd, &prog->latest))
		prog->first = prog->latest;
	forget_samples(prog);
}

static void choose(struct sampled_progs *progs, u32 id, bool late)
{
	struct sampled_prog *prog = add(progs, id);

	if (!prog || prog->chosen)
		return;
	prog->chosen = true;
	if (prog->arrays.nr)
		progs->calling_types |= 1ULL << prog->type % 64;
	if (progs->run_stats && prog->fd < 0)
		prog->fd = prog__open(id);
	if (prog->passed_over)
		start_afresh(prog);
	/* Of all programs of a machine, most never get a sample. */
	if (late || !progs__is_all(&progs->selected))
		describe(progs, id);
}

int sampled_progs__init(struct sampled_progs *progs, struct selectors *selectors, int command,
			bool run_stats)
{
	int err = progs__init_for_command(&progs->selected, selectors, command);

	progs->run_stats = run_stats;
	for (u32 id = 0; !err && !prog__next_id(&id);)
		add(progs, id);
	vec__for_each(&progs->selected.all, prog)
		choose(progs, (*prog)->subject->id, false);
	vec__for_each(&progs->all, prog)
		(*prog)->passed_over = !(*prog)->chosen;
	return err;
}

int sampled_progs__select(struct sampled_progs *progs)
{
	size_t known = progs->selected.all.nr;
	int err = progs__refresh(&progs->selected);

	for (size_t i = known; i < progs->selected.all.nr; i++)
		choose(progs, progs->selected.all.items[i]->subject->id, true);
	return err;
}

void sampled_progs__loaded(struct sampled_progs *progs, u32 id)
{
	struct sampled_prog *prog = add(progs, id);

	if (!prog)
		return;
	prog->passed_over = !prog->chosen;
	if (sampled_progs__wants(progs, prog))
		describe(progs, id);
}

static void sampled_prog__free(struct sampled_prog *prog)
{
	close_fd(&prog->fd);
	forget_samples(prog);
	vec__free(&prog->arrays);
	free(prog->name);
	free(prog);
}

static bool is_target(const struct prog_array *array, u32 id)
{
	size_t at = vec__bisect(&array->targets, target, *target < id);

	return at < array->targets.nr && array->targets.items[at] == id;
}

bool sampled_progs__is_target(const struct sampled_progs *progs, u32 id)
{
	return vec__any(&progs->arrays, array, is_target(array, id));
}

static bool is_in_tail_calls(const struct sampled_progs *progs, const struct sampled_prog *prog)
{
	return prog->arrays.nr || sampled_progs__is_target(progs, prog->id);
}

static struct sampled_part *callback_part(struct sampled_progs *progs, struct sampled_prog *prog,
					  const char *name)
{
	struct sampled_part *part = vec__find(&prog->callbacks, it, streq(it->callback, name));
	u32 frame;

	if (part)
		return part;
	frame = frames__intern(&progs->frames, (struct frame){ .kind = FRAME_FUNC, .name = name });
	part = vec__push(&prog->callbacks);
	part->callback = progs->frames.all.items[frame].name;
	return part;
}

static void merge_part(struct frames *frames, struct sampled_part *to,
		       const struct sampled_part *from)
{
	stack_builder__graft(&(struct stack_builder){ frames, &to->stacks }, STACK_NONE,
			     &from->stacks, frames);
	stack_builder__graft(&(struct stack_builder){ frames, &to->cgroups }, STACK_NONE,
			     &from->cgroups, frames);
	to->samples += from->samples;
}

/* Adds @prog to an earlier version of it, so that reloads take no memory. */
static bool merge(struct sampled_progs *progs, const struct sampled_prog *prog)
{
	vec__for_each(&progs->all, it) {
		struct sampled_prog *other = *it;

		if (other == prog || other->loaded || !other->chosen ||
		    !streq(other->name, prog->name) || is_in_tail_calls(progs, other))
			continue;
		merge_part(&progs->frames, &other->runs, &prog->runs);
		vec__for_each(&prog->callbacks, part)
			merge_part(&progs->frames, callback_part(progs, other, part->callback),
				   part);
		other->check_samples += prog->check_samples;
		other->latest.runs += prog->latest.runs - prog->first.runs;
		other->latest.time += prog->latest.time - prog->first.time;
		other->unread |= prog->unread;
		other->lacks_lines |= prog->lacks_lines;
		other->has_hidden_lookups |= prog->has_hidden_lookups;
		return true;
	}
	return false;
}

void sampled_progs__unloaded(struct sampled_progs *progs, u32 id)
{
	struct sampled_prog *prog = sampled_progs__find(progs, id);
	struct jit_prog *jit = jit_progs__find(&progs->jit, id);
	struct prog *selected = progs__find(&progs->selected, id);

	if (selected) {
		prog__state(selected)->gone = true;
		progs__prune(&progs->selected);
	}
	if (jit)
		jit_progs__remove(&progs->jit, jit);
	if (!prog)
		return;
	prog->loaded = false;
	prog->unread &= !prog->all_read;
	if (is_in_tail_calls(progs, prog) || (prog->chosen && !merge(progs, prog)))
		return;
	vec__remove_if(&progs->all, other, *other == prog);
	sampled_prog__free(prog);
}

/*
 * Our fd keeps a program loaded, so we let go each time to see whether it survives. Two sessions
 * would keep it for each other, so one that has no end does not hold a program that is idle.
 */
static void read_stats(const struct sampled_progs *progs, struct sampled_prog *prog)
{
	u64 before = prog->latest.runs;
	bool held = prog->fd >= 0 && !prog__stats(prog->fd, &prog->latest);

	close_fd(&prog->fd);
	prog->fd = prog__open(prog->id);
	prog->all_read |= held && prog->fd == -ENOENT;
	if (prog->fd >= 0 && !prog__stats(prog->fd, &prog->latest))
		prog->unread = false;
	prog->idle_readings = prog->latest.runs == before ? prog->idle_readings + 1 : 0;
	if ((!prog->chosen && !prog->arrays.nr) ||
	    (progs->open_ended && prog->idle_readings > IDLE_READINGS_MAX))
		close_fd(&prog->fd);
}

void sampled_progs__read_stats(struct sampled_progs *progs, bool start)
{
	vec__for_each(&progs->all, it) {
		struct sampled_prog *prog = *it;

		if (progs->run_stats && prog->loaded &&
		    (prog->arrays.nr || sampled_progs__wants(progs, prog)))
			read_stats(progs, prog);
		if (start)
			prog->first = prog->latest;
	}
}

struct sampled_part *sampled_progs__sampled(struct sampled_progs *progs, struct sampled_prog *prog,
					    const struct jit_func *func)
{
	struct sampled_part *part = &prog->runs;

	if (func->is_async) {
		part = callback_part(progs, prog, func->name);
	} else if (!prog->unread) {
		prog->unread = true;
		if (progs->run_stats && prog->chosen && prog->fd < 0)
			prog->fd = prog__open(prog->id);
	}
	part->samples++;
	return part;
}

void sampled_progs__scan_arrays(struct sampled_progs *progs)
{
	vec__for_each(&progs->arrays, array) {
		struct bpf_map_info info;
		__close int fd = array->size ? map__open(array->id, &info) : -1;

		array->size = fd == -ENOENT ? 0 : array->size;
		for (u32 slot = 0, id; fd >= 0 && prog_array__next(fd, &info, &slot, &id);) {
			if (!is_target(array, id))
				*vec__insert(&array->targets,
					     vec__bisect(&array->targets, it, *it < id)) = id;
		}
	}
}

void sampled_progs__exit(struct sampled_progs *progs)
{
	vec__free_all(&progs->all, sampled_prog__free);
	vec__for_each(&progs->arrays, array)
		vec__free(&array->targets);
	vec__free(&progs->arrays);
	hashmap__exit(&progs->maps);
	jit_progs__exit(&progs->jit);
	frames__exit(&progs->frames);
	progs__exit(&progs->selected);
}
