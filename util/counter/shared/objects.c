// SPDX-License-Identifier: GPL-2.0-only
#include "counter/shared/objects.h"

#include <bpf/bpf.h>
#include <sys/mman.h>

#include "base/log.h"
#include "base/privilege.h"
#include "bpf_skel/shared.lskel.h"
#include "kernel/map.h"
#include "kernel/prog.h"

_Static_assert(NR_SHARED_OBJECTS == REGISTRY_IDS, "the registry has an id for each object");

DEFINE_CLEANUP(struct shared_lskel, shared_lskel__destroy)

void shared_objects__init(struct shared_objects *objects)
{
	*objects = (struct shared_objects){};
	memset(objects->fds, -1, sizeof(objects->fds));
	memset(objects->link_fds, -1, sizeof(objects->link_fds));
}

void shared_objects__exit(struct shared_objects *objects)
{
	for (int i = 0; i < SHARED_HOOKS; i++)
		close_fd(&objects->link_fds[i]);
	if (objects->state)
		munmap(objects->state, sizeof(*objects->state));
	if (objects->cpus)
		munmap(objects->cpus, objects->nr_cpus * sizeof(*objects->cpus));
	if (objects->accounts)
		munmap(objects->accounts, SHARED_ACCOUNTS * sizeof(*objects->accounts));
	for (int i = 0; i < NR_SHARED_OBJECTS; i++)
		close_fd(&objects->fds[i]);
	shared_objects__init(objects);
}

/* *@nr is the number of entries, or 0 to learn it. NULL with errno set on failure. */
static void *map_array(int fd, size_t value_size, int *nr)
{
	struct bpf_map_info info;
	void *memory;

	if (map__info(fd, &info))
		return NULL;
	*nr = *nr ?: (int)info.max_entries;
	if (info.value_size != value_size || info.max_entries != (u32)*nr) {
		errno = EPROTO;
		return NULL;
	}
	memory = mmap(NULL, *nr * value_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

int shared_objects__join(struct shared_objects *objects, const u32 ids[REGISTRY_IDS])
{
	const int *fds = objects->fds;

	for (int i = 0; i < NR_SHARED_OBJECTS; i++) {
		if (i < PROG_SWITCH)
			objects->fds[i] = bpf_map_get_fd_by_id(ids[i]);
		else
			objects->fds[i] = bpf_prog_get_fd_by_id(ids[i]);
		if (fds[i] < 0)
			return fds[i];
	}
	objects->state = map_array(fds[MAP_STATE], sizeof(*objects->state), &(int){ 1 });
	if (objects->state)
		objects->cpus = map_array(fds[MAP_CPUS], sizeof(*objects->cpus), &objects->nr_cpus);
	if (objects->cpus)
		objects->accounts = map_array(fds[MAP_ACCOUNTS], sizeof(*objects->accounts),
					      &(int){ SHARED_ACCOUNTS });
	return objects->accounts ? 0 : -errno;
}

static void list_ids(const struct shared_lskel *skel, u32 ids[REGISTRY_IDS])
{
	const int fds[NR_SHARED_OBJECTS] = {
		[MAP_STATE] = skel->maps.perf_bpf_state.map_fd,
		[MAP_CPUS] = skel->maps.perf_bpf_cpus.map_fd,
		[MAP_ACCOUNTS] = skel->maps.perf_bpf_accts.map_fd,
		[MAP_EVENTS] = skel->maps.perf_bpf_events.map_fd,
		[MAP_TASKS] = skel->maps.perf_bpf_tasks.map_fd,
		[MAP_CGROUPS] = skel->maps.perf_bpf_cgrps.map_fd,
		[MAP_WATCHERS] = skel->maps.perf_bpf_users.map_fd,
		[PROG_SWITCH] = skel->progs.perf_bpf_switch.prog_fd,
		[PROG_FLUSH] = skel->progs.perf_bpf_flush.prog_fd,
		[PROG_MOVED] = skel->progs.perf_bpf_moved.prog_fd,
		[PROG_PLUG] = skel->progs.perf_bpf_plug.prog_fd,
		[PROG_FORK] = skel->progs.perf_bpf_fork.prog_fd,
		[PROG_EXEC] = skel->progs.perf_bpf_exec.prog_fd,
		[PROG_END] = skel->progs.perf_bpf_end.prog_fd,
		[PROG_ENDING] = skel->progs.perf_bpf_ending.prog_fd,
		[PROG_WATCH] = skel->progs.perf_bpf_watch.prog_fd,
		[PROG_SWEEP] = skel->progs.perf_bpf_sweep.prog_fd,
	};

	for (int i = 0; i < NR_SHARED_OBJECTS; i++)
		ids[i] = bpf_fd__id(fds[i]);
}

static int load(struct shared_lskel *skel, int nr_cpus)
{
	if (!skel)
		return -ENOMEM;
	skel->maps.perf_bpf_cpus.max_entries = nr_cpus;
	skel->maps.perf_bpf_events.max_entries = nr_cpus * SHARED_SLOTS;
	return shared_lskel__load(skel);
}

/* Before Linux 6.1, an iterator takes no notice of the task that it is given, and visits them all. */
static int try_one_task(int prog_fd)
{
	union bpf_iter_link_info both = { .task = { .tid = 1, .pid = 1 } };
	LIBBPF_OPTS(bpf_link_create_opts, opts, .iter_info = &both, .iter_info_len = sizeof(both));
	__close int link = bpf_link_create(prog_fd, 0, BPF_TRACE_ITER, &opts);

	/* A kernel that does read these fields refuses to have both. */
	return link == -EINVAL ? 0 : -EOPNOTSUPP;
}

int shared_objects__try(void)
{
	__cleanup(shared_lskel__destroy_p) struct shared_lskel *skel = shared_lskel__open();

	return load(skel, 1) ?: try_one_task(skel->progs.perf_bpf_watch.prog_fd);
}

int shared_objects__create(struct shared_objects *objects, int nr_cpus, u32 ids[REGISTRY_IDS])
{
	__cleanup(shared_lskel__destroy_p) struct shared_lskel *skel = shared_lskel__open();
	int err = load(skel, nr_cpus);

	if (!err) {
		list_ids(skel, ids);
		err = shared_objects__join(objects, ids);
	}
	if (err && privilege__locked_down())
		return pr_err(-EPERM, "counters cannot be shared: " LOCKDOWN_REASON HINT
				      "drop --bpf-counters and :b");
	if (err)
		return pr_err(-EIO,
			      "cannot load the programs that share counters: %s" HINT SHARED_NEEDS
			      "; drop --bpf-counters and :b to count without them",
			      strerror(-err));
	return 0;
}

int shared_objects__flush(const struct shared_objects *objects, int cpu)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

	if (bpf_prog_test_run_opts(objects->fds[PROG_FLUSH], &opts) && errno != ENXIO)
		return pr_errno("cannot read the shared counters of CPU %d", cpu);
	return 0;
}

u32 shared_objects__readable(const struct shared_objects *objects, int cpu)
{
	u32 slots = 0;

	for (int slot = 0; slot < SHARED_SLOTS; slot++)
		slots |= (u32)((s64)shared_load(objects->cpus[cpu].last[slot]) >= 0) << slot;
	return slots & shared_load(objects->cpus[cpu].slots);
}

void shared_sums__add(struct shared_sums *total, const struct shared_sums *sums, int sign)
{
	total->time += sign * shared_load(sums->time);
	total->switches += sign * shared_load(sums->switches);
	total->unseen += sign * shared_load(sums->unseen);
	for (int i = 0; i < SHARED_SLOTS; i++) {
		total->slots[i].value += sign * shared_load(sums->slots[i].value);
		total->slots[i].lost += sign * shared_load(sums->slots[i].lost);
	}
}
