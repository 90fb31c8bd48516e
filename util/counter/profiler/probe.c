// SPDX-License-Identifier: GPL-2.0-only
#include "counter/profiler/probe.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

#include "base/log.h"
#include "bpf_skel/profiler.skel.h"
#include "bpf_skel/task_layout.lskel.h"
#include "bpf_skel/task_layout.skel.h"
#include "kernel/patch.h"

#define LOG_SIZE (1 << 20)

static const struct prog_func main_func = { .nr_args = 1, .is_main = true };

DEFINE_CLEANUP(struct profiler_bpf, profiler_bpf__destroy)
DEFINE_CLEANUP(struct task_layout_lskel, task_layout_lskel__destroy)
DEFINE_CLEANUP(struct task_layout_bpf, task_layout_bpf__destroy)

static int run_task_layout(int prog_fd, int *offsets)
{
	for (u64 field = 0; field < TASK_FIELDS; field++) {
		LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = &field,
			    .ctx_size_in = sizeof(field));
		int err = bpf_prog_test_run_opts(prog_fd, &opts);

		if (err)
			return err;
		offsets[field] = (int)opts.retval;
	}
	return 0;
}

/* Where the kernel cannot relocate the program, libbpf does. */
static int read_task_layout(int *offsets)
{
	__cleanup(task_layout_lskel__destroy_p) struct task_layout_lskel *light =
		task_layout_lskel__open_and_load();
	__cleanup(task_layout_bpf__destroy_p) struct task_layout_bpf *skel = NULL;

	if (light)
		return run_task_layout(light->progs.perf_bpf_fields.prog_fd, offsets);
	skel = task_layout_bpf__open_and_load();
	if (!skel)
		return -errno;
	return run_task_layout(bpf_program__fd(skel->progs.perf_bpf_fields), offsets);
}

/* A kernel that keeps a probe from interrupting itself also tells how often it has done so. */
static bool kernel_guards_probes(int prog_fd)
{
	struct bpf_prog_info info = {};
	u32 len = sizeof(info);

	return !bpf_obj_get_info_by_fd(prog_fd, &info, &len) &&
	       len > offsetof(struct bpf_prog_info, recursion_misses);
}

static int make_insns(struct probe_template *template)
{
	__cleanup(profiler_bpf__destroy_p) struct profiler_bpf *skel = profiler_bpf__open();
	const struct probe_config *config = &template->config;
	int settings[PROBE_SETTINGS] = {
		[PROBE_NR_EVENTS] = config->nr_events,
		[PROBE_NR_CPUS] = template->nr_cpus,
		[PROBE_TIMED] = config->timed,
		[PROBE_SAMPLED] = config->sampled,
		[PROBE_HAS_HISTS] = config->hist,
		[PROBE_NESTS] = config->nests,
		[PROBE_COMPAT] = !kernel_guards_probes(template->empty.fd),
		[PROBE_EVENT_MAP] = template->events_fd,
		[PROBE_EXITS] = template->exits_fd,
		[PROBE_STATES] = PATCH_LATER,
		[PROBE_HISTS] = PATCH_LATER,
	};

	if (!skel)
		return -errno;
	for (int field = 0; field < TASK_FIELDS; field++)
		settings[PROBE_OFFSET + field] = template->task_offsets[field];
	for (int slot = 0; slot < config->nr_events; slot++)
		settings[PROBE_USES_SLOT + slot] = true;
	for (int i = 0; i < PROBE_PAIR; i++) {
		const struct bpf_program *prog = i == PROBE_ENTRY ? skel->progs.perf_bpf_entry :
								    skel->progs.perf_bpf_exit;
		size_t nr = bpf_program__insn_cnt(prog);
		__free struct bpf_insn *insns = xmemdup(bpf_program__insns(prog),
							nr * sizeof(*insns));

		insns__patch(insns, nr, settings);
		template->insns[i] = insns__prune(insns, &nr);
		template->nr_insns[i] = nr;
	}
	return 0;
}

/* Returns the fd of a new array, and maps it at *@memory unless that is NULL. */
static int map_array(const char *name, size_t value_size, int nr, void *memory)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_MMAPABLE);
	__close int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(u32), value_size, nr,
					&opts);
	void *mapped;

	if (fd < 0 || !memory)
		return take_fd(fd);
	mapped = mmap(NULL, value_size * nr, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapped == MAP_FAILED)
		return -errno;
	*(void **)memory = mapped;
	return take_fd(fd);
}

int probe_template__load(struct probe_template *template)
{
	static int offsets[TASK_FIELDS]; /* read once for all repeats */
	int err;

	template->loaded = true;
	template->empty.fd = template->exits_fd = -1;
	template->events_fd = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY,
					     OWN_PROG_PREFIX "events", sizeof(u32), sizeof(int),
					     template->nr_indices, NULL);
	err = first_of(MIN(template->events_fd, 0),
		       empty_prog__load(&template->empty, BPF_PROG_TYPE_SOCKET_FILTER, &main_func),
		       probe__try(template->empty.fd,
				  &(struct prog_func){ .type_id = template->empty.func_id }),
		       offsets[TASK_STIME] ? 0 : read_task_layout(offsets));
	if (!err && template->config.nests) {
		template->exits_fd = map_array(
			"perf_bpf_exits", sizeof(struct probe_exits) * template->nr_cpus, 1, NULL);
		err = MIN(template->exits_fd, 0);
	}
	template->task_offsets = offsets;
	return err ?: make_insns(template);
}

void probe_template__unload(struct probe_template *template)
{
	if (!template->loaded)
		return;
	template->loaded = false;
	empty_prog__unload(&template->empty);
	close_fd(&template->events_fd);
	close_fd(&template->exits_fd);
	for (int i = 0; i < PROBE_PAIR; i++)
		free(take_ptr(template->insns[i]));
}

int probe_template__set_event(const struct probe_template *template, u32 index, int fd)
{
	int map_fd = template->events_fd;

	if (fd >= 0)
		return bpf_map_update_elem(map_fd, &index, &fd, BPF_ANY);
	bpf_map_delete_elem(map_fd, &index);
	return 0;
}

bool probe_template__stats_on(const struct probe_template *template)
{
	const struct empty_prog *empty = &template->empty;
	struct prog_stats before, after;

	return !prog__stats(empty->fd, &before) && !empty_prog__run(empty, 1) &&
	       !prog__stats(empty->fd, &after) && after.runs != before.runs;
}

static int load_tracing(const char *name, const struct bpf_insn *insns, size_t nr,
			enum bpf_attach_type type, int target_fd, u32 func_id)
{
	__free char *log = log__verbosity() ? xcalloc(1, LOG_SIZE) : NULL;
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .expected_attach_type = type,
		    .attach_prog_fd = target_fd, .attach_btf_id = func_id, .log_buf = log,
		    .log_size = log ? LOG_SIZE : 0);
	int fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, name, "GPL", insns, nr, &opts);

	for (char *rest = log, *line; fd < 0 && (line = strsep(&rest, "\n")) && *line;)
		pr_debug("%s: %s", name, line);
	return fd;
}

static const struct bpf_insn return_one[] = {
	{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 },
	{ .code = BPF_JMP | BPF_EXIT },
};

/*
 * Older verifiers, such as Linux 5.10's, judge what a probe returns by the rules of its target's type.
 * For LSM and struct_ops targets they then follow a null pointer, and the kernel oopses. The same
 * mistake shows harmlessly on a socket filter, where it lets an fentry program return 1.
 */
static int check_target(int target_fd)
{
	__cleanup(empty_prog__unload) struct empty_prog filter = { .fd = -1 };
	struct bpf_prog_info info = {};
	__close int fd = -1;
	int err = prog__info(target_fd, &info);

	if (err || (info.type != BPF_PROG_TYPE_LSM && info.type != BPF_PROG_TYPE_STRUCT_OPS))
		return err;
	err = empty_prog__load(&filter, BPF_PROG_TYPE_SOCKET_FILTER, &main_func);
	if (err)
		return err;
	fd = load_tracing(OWN_PROG_PREFIX "trial", return_one, ARRAY_SIZE(return_one),
			  BPF_TRACE_FENTRY, filter.fd, filter.func_id);
	if (fd >= 0)
		return -EPROTOTYPE;
	return fd == -EINVAL ? 0 : fd;
}

static int load_copy(struct probe *probe, int which, const int *settings, int target_fd,
		     u32 func_id, unsigned int flags)
{
	size_t nr = probe->template->nr_insns[which];
	__free struct bpf_insn *insns = xmemdup(probe->template->insns[which], nr * sizeof(*insns));
	bool entry = which == PROBE_ENTRY;
	const char *name = entry ? OWN_PROG_PREFIX "entry" : OWN_PROG_PREFIX "exit";

	if (flags & PROBE_FOR_CALIBRATION)
		name = OWN_PROG_PREFIX "calib";
	insns__patch(insns, nr, settings);
	probe->prog_fds[which] = load_tracing(
		name, insns, nr, entry ? BPF_TRACE_FENTRY : BPF_TRACE_FEXIT, target_fd, func_id);
	return MIN(probe->prog_fds[which], 0);
}

int probe__load(struct probe *probe, const struct probe_template *template, int target_fd,
		u32 func_id, unsigned int flags)
{
	bool hists = flags & PROBE_WITH_HISTS;
	int settings[PROBE_SETTINGS] = {};
	__close int states_fd = -1;
	__close int hists_fd = -1;
	int err = check_target(target_fd);

	*probe = (struct probe){ template, .prog_fds = { -1, -1 }, .link_fds = { -1, -1 } };
	if (err)
		return err;
	states_fd = map_array("perf_bpf_states", sizeof(*probe->states) * template->nr_cpus, 1,
			      &probe->states);
	if (states_fd < 0)
		return states_fd;
	if (template->config.hist) {
		hists_fd = map_array("perf_bpf_hists", sizeof(*probe->hists),
				     hists ? template->nr_indices : 1,
				     hists ? &probe->hists : NULL);
		if (hists_fd < 0)
			return hists_fd;
	}
	settings[PROBE_STATES] = states_fd;
	settings[PROBE_HISTS] = hists_fd;
	return first_of(load_copy(probe, PROBE_ENTRY, settings, target_fd, func_id, flags),
			load_copy(probe, PROBE_EXIT, settings, target_fd, func_id, flags));
}

/* The entry goes first, so that every run that the exit counts has been through both. */
int probe__attach(struct probe *probe)
{
	for (int i = 0; i < PROBE_PAIR; i++) {
		probe->link_fds[i] = bpf_raw_tracepoint_open(NULL, probe->prog_fds[i]);
		if (probe->link_fds[i] < 0)
			return probe->link_fds[i];
	}
	return 0;
}

void probe__detach(struct probe *probe)
{
	close_fd(&probe->link_fds[PROBE_EXIT]);
	close_fd(&probe->link_fds[PROBE_ENTRY]);
}

void probe__close(struct probe *probe)
{
	if (!probe->template)
		return;
	probe__detach(probe);
	for (int i = 0; i < PROBE_PAIR; i++)
		close_fd(&probe->prog_fds[i]);
	if (probe->states)
		munmap(probe->states, sizeof(*probe->states) * probe->template->nr_cpus);
	if (probe->hists)
		munmap(probe->hists, sizeof(*probe->hists) * probe->template->nr_indices);
	memset(probe, 0, sizeof(*probe));
}

/*
 * A lock would cost every run. Two copies that agree were almost surely taken between runs, and a
 * torn one only moves part of one run into the next interval.
 */
struct probe_totals probe__totals(const struct probe *probe, int cpu)
{
	const struct probe_totals *live = &probe->states[cpu].totals;
	struct probe_totals copy;
	int tries = 8;

	do {
		copy = *live;
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	} while (memcmp(&copy, live, sizeof(copy)) != 0 && --tries);
	return copy;
}

void probe_totals__subtract(struct probe_totals *totals, const struct probe_totals *earlier)
{
	for (size_t i = 0; i < sizeof(*totals) / sizeof(u64); i++)
		((u64 *)totals)[i] -= ((const u64 *)earlier)[i];
}

static const struct bpf_insn read_last_arg[] = {
	{ .code = BPF_LDX | BPF_MEM | BPF_DW,
	  .src_reg = BPF_REG_1,
	  .off = (PROBE_MAX_ARGS - 1) * 8 },
	{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
	{ .code = BPF_JMP | BPF_EXIT },
};

/* Loads that program from instruction @first on. */
static int try_fentry(int target_fd, const struct prog_func *func, size_t first)
{
	__close int fd = load_tracing(OWN_PROG_PREFIX "trial", read_last_arg + first,
				      ARRAY_SIZE(read_last_arg) - first, BPF_TRACE_FENTRY,
				      target_fd, func->type_id);

	return MIN(fd, 0);
}

int probe__try(int target_fd, const struct prog_func *func)
{
	return check_target(target_fd) ?: try_fentry(target_fd, func, 1);
}

/*
 * The kernel passes five if it does not trust the function's prototype, and tells so only by
 * letting a probe read the fifth.
 */
int probe__nr_trampoline_args(int target_fd, const struct prog_func *func)
{
	return try_fentry(target_fd, func, 0) ? MIN(func->nr_args, PROBE_MAX_ARGS) : PROBE_MAX_ARGS;
}
