// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/lineinfo.h"

#include "base/btf.h"
#include "base/hashmap.h"
#include "base/text.h"
#include "kernel/call_sites.h"
#include "kernel/map.h"
#include "kernel/prog.h"

/* A line record that is longer than this holds more than one inlined look-up and its arguments. */
#define INLINED_INSNS_MAX 16

/* What the kernel tells of a program. An array that it withholds stays zeroed. */
struct dump {
	struct jit_prog *prog;
	struct bpf_prog_info info;
	struct btf *btf;
	struct bpf_insn *insns;
	u8 *code;
	u32 *map_ids;
	struct bpf_func_info *funcs;
	struct bpf_line_info *lines;
	u64 *line_starts;
	u32 *value_types; /* of the maps, in ->btf; or 0 */
	map_ids_t maps_of_maps;
	struct hashmap strings; /* from an offset in the BTF to the program's copy */
};

static void dump__exit(struct dump *dump)
{
	void *arrays[] = { dump->insns, dump->code,	   dump->map_ids,    dump->funcs,
			   dump->lines, dump->line_starts, dump->value_types };

	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
		free(arrays[i]);
	btf__free(dump->btf);
	vec__free(&dump->maps_of_maps);
	hashmap__exit(&dump->strings);
}

#define ALLOCATE(array, nr) ptr_to_u64((array) = xcalloc((nr) + 1, sizeof(*(array))))

struct jit_prog *lineinfo__read(u32 id, const char *name)
{
	__free u8(*tags)[BPF_TAG_SIZE] = NULL;
	__close int fd = prog__open(id);
	struct bpf_prog_info info = {};
	__free u64 *starts = NULL;
	__free u32 *lens = NULL;
	struct jit_prog *prog;
	u32 nr;

	if (fd < 0 || prog__info(fd, &info))
		return NULL;
	nr = info.jited_prog_len ? info.nr_jited_ksyms : 0;
	info = (struct bpf_prog_info){
		.nr_jited_ksyms = nr,
		.jited_ksyms = ALLOCATE(starts, nr),
		.nr_jited_func_lens = nr,
		.jited_func_lens = ALLOCATE(lens, nr),
		.nr_prog_tags = nr,
		.prog_tags = ALLOCATE(tags, nr),
	};
	if (prog__info(fd, &info))
		return NULL;
	prog = xcalloc(1, sizeof(*prog));
	prog->id = id;
	prog->name = xstrdup(name);
	for (u32 i = 0; i < nr; i++) {
		struct jit_func *func = vec__push(&prog->funcs);

		func->prog = prog;
		func->name = i ? xasprintf("%s:subprog%u", name, i) : xstrdup(name);
		func->start = starts[i];
		func->end = starts[i] ? starts[i] + lens[i] : 0;
		memcpy(func->tag, i ? tags[i] : info.tag, sizeof(func->tag));
	}
	return prog;
}

static int dump__read(struct dump *dump, int fd)
{
	struct bpf_prog_info sizes = {};
	int err = prog__info(fd, &sizes);

	if (err)
		return err;
	dump->info = (struct bpf_prog_info){
		.xlated_prog_len = sizes.xlated_prog_len,
		.xlated_prog_insns = ALLOCATE(dump->insns, sizes.xlated_prog_len / 8),
		.jited_prog_len = sizes.jited_prog_len,
		.jited_prog_insns = ALLOCATE(dump->code, sizes.jited_prog_len),
		.nr_map_ids = sizes.nr_map_ids,
		.map_ids = ALLOCATE(dump->map_ids, sizes.nr_map_ids),
		.nr_func_info = sizes.nr_func_info,
		.func_info_rec_size = sizeof(*dump->funcs),
		.func_info = ALLOCATE(dump->funcs, sizes.nr_func_info),
		.nr_line_info = sizes.nr_line_info,
		.line_info_rec_size = sizeof(*dump->lines),
		.line_info = ALLOCATE(dump->lines, sizes.nr_line_info),
		.nr_jited_line_info = sizes.nr_line_info,
		.jited_line_info_rec_size = sizeof(*dump->line_starts),
		.jited_line_info = ALLOCATE(dump->line_starts, sizes.nr_line_info),
	};
	err = prog__info(fd, &dump->info);
	/* A map may have been bound to it meanwhile. */
	dump->info.nr_map_ids = sizes.nr_map_ids;
	dump->btf = btf__from_kernel(sizes.btf_id);
	return err;
}

static const char *keep_string(struct dump *dump, u32 offset)
{
	u32 at = hashmap__find(&dump->strings, offset);

	if (at != HASHMAP_NONE)
		return dump->prog->strings.items[at];
	hashmap__add(&dump->strings, offset, dump->prog->strings.nr);
	return jit_prog__keep(dump->prog, btf__name_at(dump->btf, offset));
}

/* The kernel keeps 15 characters of a map's name. Its definition in BTF has the rest. */
static const char *full_map_name(const struct btf *btf, const char *name)
{
	int id = btf ? btf__find_by_name_kind(btf, ".maps", BTF_KIND_DATASEC) : 0;
	const struct btf_type *section = id > 0 ? btf__type_by_id(btf, id) : NULL;
	const char *found = NULL;
	int matches = 0;

	for (int i = 0; section && i < btf_vlen(section); i++) {
		const char *candidate = btf__name_of(btf, btf_var_secinfos(section)[i].type);

		if (!strncmp(candidate, name, BPF_OBJ_NAME_LEN - 1)) {
			found = candidate;
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

static void name_maps(struct dump *dump)
{
	int nr_ringbufs = 0;

	dump->value_types = xcalloc(dump->info.nr_map_ids + 1, sizeof(*dump->value_types));
	for (u32 i = 0; i < dump->info.nr_map_ids; i++) {
		struct bpf_map_info info;
		__close int fd = map__open(dump->map_ids[i], &info);
		__free char *nameless = xasprintf("(map %u of %s)", i + 1, dump->prog->name);
		const char *name = nameless;

		if (fd >= 0 && *info.name)
			name = full_map_name(dump->btf, info.name) ?: info.name;
		name = jit_prog__keep(dump->prog, name);
		*vec__push(&dump->prog->maps) = (struct jit_map){ dump->map_ids[i], name };
		if (dump->btf && info.btf_id == dump->info.btf_id &&
		    !map_type__is_per_cpu(info.type))
			dump->value_types[i] = info.btf_value_type_id;
		if (map__holds_maps(&info))
			*vec__push(&dump->maps_of_maps) = info.id;
		if (info.type == BPF_MAP_TYPE_RINGBUF)
			dump->prog->ringbuf = nr_ringbufs++ ? NULL : name;
	}
}

static const char *map_name(const struct dump *dump, u64 map)
{
	const struct jit_map *known = vec__find(&dump->prog->maps, it, it->id == (u32)map);
	__free char *inner = NULL;

	if (!known)
		return JIT_UNKNOWN_MAP;
	if (!(map & MAP_INNER))
		return known->name;
	inner = xasprintf("%s (inner map%s)", known->name,
			  map & MAP_OR_OTHER ? ", or another map" : "");
	return jit_prog__keep(dump->prog, inner);
}

/* On x86 this is a guess that takes no disassembler: a function is aligned, and in the kernel. */
static bool ends_call(const struct jit_func *func, u64 end)
{
	u64 target = jit_func__call_target(func, end);

	if (vec__any(&func->prog->funcs, other, other->start == target))
		return true;
#ifdef __aarch64__
	return target && !(end % 4);
#else
	return target >= 0xffffffff80000000 && !(target % 16);
#endif
}

/*
 * The calls that a macro makes share one line record. They are paired with the call instructions
 * in its @code, but only if there are just as many of those.
 */
static void place_calls(const struct dump *dump, struct jit_func *func, const struct jit_line *line,
			const call_sites_t *calls)
{
	size_t before = func->calls.nr, found = 0;
	bool alike = true;

	vec__for_each(calls, call)
		alike = alike && call->map == calls->items[0].map;
	if (alike) {
		if (calls->nr && calls->items[0].map)
			*vec__push(&func->calls) = (struct jit_call){
				line->start, line->end, map_name(dump, calls->items[0].map)
			};
		return;
	}
	for (u64 end = line->start + 1; end <= line->end; end++) {
		if (ends_call(func, end) && found++ < calls->nr && calls->items[found - 1].map)
			*vec__push(&func->calls) = (struct jit_call){
				end - 1, end, map_name(dump, calls->items[found - 1].map)
			};
	}
	if (found != calls->nr)
		func->calls.nr = before;
}

/* Returns the map that all loads and stores among @sites go to, or 0. */
static u64 accessed_map(const struct call_site *sites, size_t nr)
{
	u64 map = 0;

	for (size_t i = 0; i < nr; i++) {
		if (sites[i].kind != SITE_ACCESS)
			continue;
		if (!sites[i].map || (map && map != sites[i].map))
			return 0;
		map = sites[i].map;
	}
	return map;
}

static const char *name_members(const struct dump *dump, u64 map, const struct call_site *sites,
				size_t nr)
{
	__free char *names = NULL;
	u32 type = 0;

	for (u32 i = 0; i < dump->info.nr_map_ids; i++) {
		if (dump->map_ids[i] == map)
			type = dump->value_types[i];
	}
	for (size_t i = 0; type && i < nr; i++) {
		__free char *name = NULL;

		if (sites[i].offset >= 0)
			name = btf__member_at(dump->btf, type, sites[i].offset);
		if (name)
			text__append(&names, ", ", "%s", name);
	}
	return names ? jit_prog__keep(dump->prog, names) : NULL;
}

static void find_maps(const struct dump *dump, struct jit_func *func)
{
	const struct jit_line *last = &func->lines.items[func->lines.nr - 1];
	u32 first = func->lines.items[0].insn;
	call_sites_t sites = {}, calls = {};
	size_t next = 0;

	call_sites__find(&sites, dump->insns + first, last->insn + last->nr_insns - first,
			 &dump->maps_of_maps);
	vec__for_each(&func->lines, line) {
		u32 end = line->insn + line->nr_insns - first;
		size_t start = next;
		u64 accessed;

		for (calls.nr = 0; next < sites.nr && sites.items[next].insn < end; next++) {
			const struct call_site *site = &sites.items[next];

			if (site->kind == SITE_ACCESS)
				continue;
			line->tail_call |= site->kind == SITE_TAIL_CALL;
			if (site->kind == SITE_CALL)
				*vec__push(&calls) = *site;
			else if (line->nr_insns <= INLINED_INSNS_MAX)
				line->inlined_map = map_name(dump, site->map);
			else
				func->prog->has_hidden_lookups |= site->kind == SITE_LOOKUP;
		}
		place_calls(dump, func, line, &calls);
		accessed = next > start ? accessed_map(sites.items + start, next - start) : 0;
		if (!accessed)
			continue;
		line->accessed_map = map_name(dump, accessed);
		line->members = name_members(dump, accessed, sites.items + start, next - start);
	}
	vec__free(&sites);
	vec__free(&calls);
}

/* Adds the records of the instructions from @first up to @end. *@next is the first one to look at. */
static void add_lines(struct dump *dump, struct jit_func *func, u32 first, u32 end, u32 *next)
{
	struct jit_line *line = vec__push(&func->lines);

	*line = (struct jit_line){ .start = func->start, .insn = first };
	for (; dump->btf && *next < dump->info.nr_line_info && dump->lines[*next].insn_off < end;
	     ++*next) {
		const struct bpf_line_info *record = &dump->lines[*next];
		u64 start = dump->line_starts[*next];

		/* Old compilers give line 0 to code of their own making. New ones give no record. */
		if (!BPF_LINE_INFO_LINE_NUM(record->line_col) || start < line->start ||
		    start >= func->end)
			continue;
		if (line->source.file) {
			line->end = start;
			line->nr_insns = record->insn_off - line->insn;
			line = vec__push(&func->lines);
			*line = (struct jit_line){ .start = start, .insn = record->insn_off };
		}
		line->source = (struct source_line){ keep_string(dump, record->file_name_off),
						     keep_string(dump, record->line_off),
						     BPF_LINE_INFO_LINE_NUM(record->line_col) };
		line->column = BPF_LINE_INFO_LINE_COL(record->line_col);
	}
	line->end = func->end;
	line->nr_insns = end - line->insn;
}

void lineinfo__describe(struct jit_prog *prog)
{
	__close int fd = take(prog->described, true) ? -1 : prog__open(prog->id);
	__cleanup(dump__exit) struct dump dump = { .prog = prog };
	u32 nr = prog->funcs.nr, next = 0;
	__free bool *is_async = NULL;
	const u8 *code;
	bool named;

	if (fd < 0 || dump__read(&dump, fd))
		return;
	name_maps(&dump);
	named = dump.btf && dump.info.nr_func_info >= nr;
	code = dump.code;
	is_async = xcalloc(nr + 1, sizeof(*is_async));
	async_callbacks__find(is_async, nr, dump.insns, dump.info.xlated_prog_len / 8);
	for (u32 i = 0; i < nr; i++) {
		struct jit_func *func = &prog->funcs.items[i];
		u32 end = named && i + 1 < nr ? dump.funcs[i + 1].insn_off :
						dump.info.xlated_prog_len / 8;

		func->is_async = is_async[i];
		if (named) {
			free(func->name);
			func->name = xstrdup(btf__name_of(dump.btf, dump.funcs[i].type_id));
		}
		if (func->start)
			func->code = xmemdup(code, func->end - func->start);
		/* Without BTF, it is not known which instructions belong to which function. */
		if (func->start && (named || nr == 1)) {
			add_lines(&dump, func, named ? dump.funcs[i].insn_off : 0, end, &next);
			find_maps(&dump, func);
		}
		code += func->end - func->start;
	}
}
