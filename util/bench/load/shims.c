// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/shims.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "bench/load/insn_editor.h"
#include "bench/load/uses.h"
#include "kernel/insn.h"
#include "model/jit.h"
#include "os/ticks.h"

#define MAX_SITES     1024 /* further ones share the last */
#define SHIM_MAX_LEN  12
#define TIME_PER_CALL 50
#define TAI_AT_BOOT   (1577836837 * NSEC_PER_SEC)

/* Newer than the oldest headers that we build with. */
#define FUNC_KTIME_GET_TAI_NS 208

enum source {
	SOURCE_RANDOM,
	SOURCE_CLOCK,
	SOURCE_TAI,
	SOURCE_JIFFIES,
	NR_SOURCES
};

/* What the shims and we share. */
struct page {
	u64 counts[NR_SHIM_SHAPES];
	struct generator {
		u64 value, factor, step; /* the next value is ->value * ->factor + ->step */
	} sources[NR_SOURCES];
	u32 failures[MAX_SITES];
};

static const struct helper {
	int id;
	enum shim_shape shape;
	enum source source;
} helpers[] = {
	{ BPF_FUNC_get_prandom_u32, SHIM_SOURCE, SOURCE_RANDOM },
	{ BPF_FUNC_get_hash_recalc, SHIM_SOURCE, SOURCE_RANDOM },
	{ BPF_FUNC_ktime_get_ns, SHIM_SOURCE, SOURCE_CLOCK },
	{ BPF_FUNC_ktime_get_boot_ns, SHIM_SOURCE, SOURCE_CLOCK },
	{ BPF_FUNC_ktime_get_coarse_ns, SHIM_SOURCE, SOURCE_CLOCK },
	{ FUNC_KTIME_GET_TAI_NS, SHIM_SOURCE, SOURCE_TAI },
	{ BPF_FUNC_jiffies64, SHIM_SOURCE, SOURCE_JIFFIES },
	{ BPF_FUNC_tail_call, SHIM_FAILURE, NR_SOURCES },
	{ BPF_FUNC_perf_event_output, SHIM_FAILURE, NR_SOURCES },
	{ BPF_FUNC_fib_lookup, SHIM_RESULT, NR_SOURCES },
};

/* A call that can fail. */
struct site {
	int helper;
	char *place; /* as in "entry (x.c:12)" */
	const struct bpf_object *object;
	int map_fd, slot; /* each is -1 if it is not known */
};

static struct {
	int fd;
	struct page *page; /* NULL until a shim needs it */
	enum shim_level level;
	const struct object *object;
	VEC(struct site) sites;
	name_list_t sections; /* that have our handler */
	u16 order[RANDOM_BLOCK];
	u64 seed; /* of the last run */
	u64 tick;
	bool has_clock; /* some program calls one */
} shims;

static u64 mix(u64 value)
{
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
	return value ^ value >> 31;
}

static int make_page(void)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_MMAPABLE);
	__close int fd = -1;
	struct page *page;

	if (shims.page)
		return 0;
	fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, OWN_PROG_PREFIX "shims", sizeof(u32), sizeof(*page),
			    1, &opts);
	if (fd < 0)
		return fd;
	page = mmap(NULL, sizeof(*page), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return -errno;
	/* Knuth's linear congruential generator, of which a program gets the upper half. */
	page->sources[SOURCE_RANDOM] = (struct generator){ 0, 6364136223846793005ULL,
							   1442695040888963407ULL };
	page->sources[SOURCE_CLOCK] = page->sources[SOURCE_TAI] =
		(struct generator){ 0, 1, TIME_PER_CALL };
	page->sources[SOURCE_JIFFIES] = (struct generator){ 0, 1, 0 };
	for (u32 i = 0; i < RANDOM_BLOCK; i++) {
		u32 other = mix(i + 1) % (i + 1);

		shims.order[i] = shims.order[other];
		shims.order[other] = i;
	}
	shims.tick = ticks__period();
	shims.fd = take_fd(fd);
	shims.page = page;
	return 0;
}

/*
 * Chance would give a path that is taken once in 1,000 runs anything from 3 to 15 of 8,000. So the
 * first numbers of the runs are not left to it. Their remainders go through all values in turn, for
 * the divisors that people choose, and their sizes step through the range by the golden ratio.
 */
static u32 first_random(u64 number)
{
	const u64 modulus = 2048ULL * 625, strata = (1ULL << 32) / modulus;
	u64 n = number - number % RANDOM_BLOCK + shims.order[number % RANDOM_BLOCK];
	u32 fraction = (u32)(n * 2654435769U) + (1U << 31);

	return (fraction * strata >> 32) * modulus + n * 530193 % modulus;
}

void shims__start_run(u64 number, u64 time)
{
	struct page *page = shims.page;

	if (!page)
		return;
	memset(page->counts, 0, sizeof(page->counts));
	for (int i = 0; shims.level == SHIMS_FIXED && i < NR_SOURCES; i++)
		page->sources[i] = (struct generator){ .factor = 1 };
	shims.seed = (u64)first_random(number) << 32 | (u32)mix(number);
	page->sources[SOURCE_RANDOM].value = shims.seed;
	page->sources[SOURCE_CLOCK].value = time;
	page->sources[SOURCE_TAI].value = time + TAI_AT_BOOT;
	/* The kernel starts them five minutes before 32 bits wrap. */
	page->sources[SOURCE_JIFFIES].value = (1ULL << 32) - 300 * NSEC_PER_SEC / shims.tick +
					      time / shims.tick;
}

const u64 *shims__counts(void)
{
	static const u64 none[NR_SHIM_SHAPES];

	return shims.page ? shims.page->counts : none;
}

bool shims__drew_random(void)
{
	return shims.page && shims.page->sources[SOURCE_RANDOM].value != shims.seed;
}

#define LOAD(size, reg, at)                                                              \
	INSN(.code = BPF_LDX | BPF_MEM | (size), .dst_reg = (reg), .src_reg = BPF_REG_1, \
	     .off = (at))
#define STORE(size, at, reg)                                                             \
	INSN(.code = BPF_STX | BPF_MEM | (size), .dst_reg = BPF_REG_1, .src_reg = (reg), \
	     .off = (at))
#define ALU(op, dst, src) INSN(.code = BPF_ALU64 | BPF_X | (op), .dst_reg = (dst), .src_reg = (src))
#define AT(member)	  ((__s16)offsetof(struct page, member))

/* A call has clobbered r1 to r5. Returns the number of instructions. */
static size_t write_shim(struct bpf_insn *start, const struct helper *helper, size_t site)
{
	bool random = helper->source == SOURCE_RANDOM;
	struct bpf_insn *out = start;

	*out++ = INSN(.code = BPF_LD | BPF_IMM | BPF_DW, .dst_reg = BPF_REG_1,
		      .src_reg = BPF_PSEUDO_MAP_VALUE, .imm = shims.fd);
	*out++ = INSN(.imm = 0);
	*out++ = LOAD(BPF_DW, BPF_REG_2, AT(counts[helper->shape]));
	*out++ = INSN(.code = BPF_ALU64 | BPF_ADD | BPF_K, .dst_reg = BPF_REG_2, .imm = 1);
	*out++ = STORE(BPF_DW, AT(counts[helper->shape]), BPF_REG_2);
	if (helper->shape == SHIM_SOURCE) {
		*out++ = LOAD(random ? BPF_W : BPF_DW, BPF_REG_0,
			      AT(sources[helper->source].value) + (random ? sizeof(u32) : 0));
		*out++ = LOAD(BPF_DW, BPF_REG_2, AT(sources[helper->source].value));
		*out++ = LOAD(BPF_DW, BPF_REG_3, AT(sources[helper->source].factor));
		*out++ = ALU(BPF_MUL, BPF_REG_2, BPF_REG_3);
		*out++ = LOAD(BPF_DW, BPF_REG_3, AT(sources[helper->source].step));
		*out++ = ALU(BPF_ADD, BPF_REG_2, BPF_REG_3);
		*out++ = STORE(BPF_DW, AT(sources[helper->source].value), BPF_REG_2);
	} else if (helper->shape == SHIM_FAILURE) {
		*out++ = STORE(BPF_W, AT(failures[site]), BPF_REG_2);
	} else {
		*out++ = LOAD(BPF_W, BPF_REG_2, AT(failures[site]));
		*out++ = ALU(BPF_OR, BPF_REG_2, BPF_REG_0);
		*out++ = STORE(BPF_W, AT(failures[site]), BPF_REG_2);
	}
	return out - start;
}

int shims__load_sample(enum shim_shape shape)
{
	struct bpf_insn code[SHIM_MAX_LEN + 3] = { INSN(.code = BPF_ALU64 | BPF_MOV | BPF_K) };
	int err = make_page();
	size_t len = 1;

	if (err)
		return err;
	if (shape < NR_SHIM_SHAPES)
		len += write_shim(code + len, &(struct helper){ 0, shape, SOURCE_CLOCK }, 0);
	code[len++] = code[0];
	code[len++] = INSN(.code = BPF_JMP | BPF_EXIT);
	return bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, OWN_PROG_PREFIX "shim", "GPL", code, len,
			     NULL);
}

/* A call that libbpf's headers make, as for bpf_tail_call_static(), is told by the line before. */
static char *describe_place(const struct insn_editor *editor, size_t call)
{
	const struct bpf_line_info *line = insn_editor__line_at(editor, call);
	const struct btf *btf = bpf_object__btf(shims.object->bpf);
	const char *prog = bpf_program__name(editor->prog);

	for (; btf && line; line = line == editor->opts->line_info ? NULL : line - 1) {
		/* Without its directory, a doubt reads the same wherever the object was built. */
		const char *file = basename(btf__name_by_offset(btf, line->file_name_off) ?: "");

		if (!streq(file, "bpf_helpers.h"))
			return xasprintf("%s (%s:%u)", prog, file,
					 BPF_LINE_INFO_LINE_NUM(line->line_col));
	}
	return xstrdup(prog);
}

static size_t add_site(const struct insn_editor *editor, size_t call)
{
	const struct bpf_insn *map_arg = insn_editor__find_setter(editor, call, BPF_REG_2);
	const struct bpf_insn *slot_arg = insn_editor__find_setter(editor, call, BPF_REG_3);
	struct site site = { .helper = editor->insns[call].imm,
			     .object = shims.object->bpf,
			     .map_fd = -1,
			     .slot = -1 };

	if (shims.sites.nr == MAX_SITES)
		return MAX_SITES - 1;
	site.place = describe_place(editor, call);
	if (map_arg && insn__loads(map_arg, BPF_PSEUDO_MAP_FD))
		site.map_fd = map_arg->imm;
	if (slot_arg && (slot_arg->code == (BPF_ALU64 | BPF_MOV | BPF_K) ||
			 slot_arg->code == (BPF_ALU | BPF_MOV | BPF_K)))
		site.slot = slot_arg->imm;
	*vec__push(&shims.sites) = site;
	return shims.sites.nr - 1;
}

static enum shim_level level_of(const struct helper *helper)
{
	/* Its key is new with each boot, but a measured run needs one hash for each flow. */
	if (helper->id == BPF_FUNC_get_hash_recalc)
		return SHIMS_FIXED;
	return helper->shape == SHIM_SOURCE ? SHIMS_ALL : SHIMS_FAILURES;
}

static const struct helper *find_helper(const struct bpf_insn *insn)
{
	if (insn->code != (BPF_JMP | BPF_CALL) || insn->src_reg)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++) {
		if (helpers[i].id == insn->imm)
			return &helpers[i];
	}
	return NULL;
}

/* libbpf has linked and relocated the program, and is about to load it. */
static int add_shims(struct bpf_program *prog, struct bpf_prog_load_opts *opts,
		     long cookie __maybe_unused)
{
	/* libbpf reads its new function and line records after we have returned. */
	static struct insn_editor editor;

	/* Its own handlers, which this one replaces, set these two. */
	if (bpf_program__type(prog) == BPF_PROG_TYPE_SYSCALL)
		opts->prog_flags |= BPF_F_SLEEPABLE;
	if (text__after(bpf_program__section_name(prog), "xdp.frags"))
		opts->prog_flags |= BPF_F_XDP_HAS_FRAGS;

	insn_editor__exit(&editor);
	insn_editor__init(&editor, prog, opts);
	uses__add(&editor);
	for (size_t i = 0; i < editor.nr; i++) {
		const struct helper *helper = find_helper(&editor.insns[i]);
		struct bpf_insn shim[SHIM_MAX_LEN];
		size_t site;
		int err;

		if (!helper)
			continue;
		shims.has_clock |= helper->shape == SHIM_SOURCE && helper->source != SOURCE_RANDOM;
		if (shims.level < level_of(helper))
			continue;
		err = make_page();
		if (err)
			return err;
		site = helper->shape == SHIM_SOURCE ? 0 : add_site(&editor, i);
		insn_editor__insert_after(&editor, i, shim, write_shim(shim, helper, site));
	}
	return insn_editor__finish(&editor, INSERTED_LINE);
}

/* Returns whether the handler is new. None is ever taken back, which libbpf 1.1 gets wrong. */
static bool add_handler(const struct bpf_program *prog)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, opts, .prog_prepare_load_fn = add_shims);
	const char *section = bpf_program__section_name(prog);

	if (!prog_type_info__find(bpf_program__type(prog)))
		return false;
	if (vec__has_text(&shims.sections, section))
		return false;
	*vec__push(&shims.sections) = xstrdup(section);
	return libbpf_register_prog_handler(section, bpf_program__type(prog),
					    bpf_program__expected_attach_type(prog), &opts) >= 0;
}

/* A program gets its handler when it is opened, and only opening it tells its type. */
int shims__open(struct objects *objects, const object_files_t *files)
{
	int err = objects__open(objects, files);
	bool again = false;

	vec__for_each(&objects->progs, prog)
		again |= add_handler(*prog);
	if (err || !again)
		return err;
	objects__exit(objects);
	return objects__open(objects, files);
}

void shims__prepare(enum shim_level level, const struct object *object)
{
	shims.level = level;
	shims.object = object;
}

void shims__forget(void)
{
	vec__for_each(&shims.sites, site)
		free(site->place);
	vec__free(&shims.sites);
	uses__forget();
	shims.has_clock = false;
	if (shims.page)
		memset(shims.page->failures, 0, sizeof(shims.page->failures));
}

bool shims__saw_clock(void)
{
	return shims.has_clock;
}

/* Then the call has failed as the 34th of its chain, as it would in use. */
static bool is_filled(const struct site *site)
{
	return site->map_fd >= 0 && site->slot >= 0 &&
	       !bpf_map_lookup_elem(site->map_fd, &site->slot, &(u32){ 0 });
}

/* Some versions of libbpf tell a map's fd only when the whole object is loaded. */
static const char *map_name(const struct site *site)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, site->object) {
		if (site->map_fd >= 0 && bpf_map__fd(map) == site->map_fd)
			return bpf_map__name(map);
	}
	return NULL;
}

static void add_doubt(const struct site *site, const char *prog, struct doubts *doubts)
{
	const char *map = map_name(site);
	__free char *slot = site->slot < 0 ? xstrdup("its slot") : xasprintf("slot %d", site->slot);

	if (site->helper == BPF_FUNC_tail_call && is_filled(site))
		return;
	if (site->helper == BPF_FUNC_tail_call)
		doubts__add(
			doubts, DOUBT_TAIL_CALL,
			"a tail call in %s found %s%s%s empty%s, so the figure of %s lacks what it would run; fill it with --map %s=FILE, from lines of INDEX = PROGRAM",
			site->place, slot, map ? " of " : "", map ?: "",
			map && site->slot >= 0 ? "" : " or was past the limit of 33", prog,
			map ?: "NAME");
	else if (site->helper == BPF_FUNC_perf_event_output)
		doubts__add(
			doubts, DOUBT_EMPTY_MAP,
			"the perf event array %s%sis empty, so the figure of %s lacks the output in %s; 'perf-bpf stat' measures a program with its reader",
			map ?: "", map ? " " : "", prog, site->place);
	else
		doubts__add(
			doubts, DOUBT_ROUTE,
			"bpf_fib_lookup in %s found no route to forward by, so the figure of %s is not that of forwarding; a script after '--' can set up routes",
			site->place, prog);
}

void shims__take_failures(const char *prog, struct doubts *doubts)
{
	for (size_t i = 0; i < shims.sites.nr; i++) {
		if (shims.page->failures[i])
			add_doubt(&shims.sites.items[i], prog, doubts);
		shims.page->failures[i] = 0;
	}
}

void shims__take_setup_failures(struct doubts *doubts)
{
	for (size_t i = 0; i < shims.sites.nr; i++) {
		const struct site *site = &shims.sites.items[i];
		bool failed = shims.page->failures[i];

		shims.page->failures[i] = 0;
		if (failed && site->helper == BPF_FUNC_tail_call && !is_filled(site))
			doubts__add(
				doubts, DOUBT_TAIL_CALL,
				"in a set-up, a tail call in %s found its slot empty, so the state may lack what it would make",
				site->place);
	}
}
