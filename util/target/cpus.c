// SPDX-License-Identifier: GPL-2.0-only
#include "target/cpus.h"

#include <linux/netlink.h>
#include <perf/cpumap.h>
#include <sys/socket.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"

#define CPU_DIR "/sys/devices/system/cpu"

DEFINE_CLEANUP(struct perf_cpu_map, perf_cpu_map__put)

static struct perf_cpu_map *read_map(const char *name)
{
	__free char *list = fs__read(CPU_DIR "/%s", name);
	struct perf_cpu_map *map = list ? perf_cpu_map__new(list) : NULL;

	if (!list && errno == ENOENT)
		log__print(LOG_ERROR, "cannot read " CPU_DIR "/%s" HINT "mount -t sysfs sysfs /sys",
			   name);
	else if (!map)
		log__print(LOG_ERROR, "cannot read " CPU_DIR "/%s: %m", name);
	return map;
}

/* libperf would refuse overlapping ranges, and allocate for one like 0-2000000000. */
static int want_list(struct cpus *cpus, const char *list)
{
	for_each_word(range, list, ",") {
		char *from = text__trim(strsep(&range, "-"));
		u64 first, last;

		if (text__to_u64(from, 10, &first) ||
		    text__to_u64(range ? text__trim(range) : from, 10, &last) || first > last)
			return pr_err(-EINVAL, "'%.200s' is not a list of CPUs" HINT "write 0,2-3",
				      list);
		if (last >= (u64)cpus->nr)
			return pr_err(-EINVAL, "there is no CPU %llu" HINT "the highest is %d",
				      last, cpus->nr - 1);
		while (first <= last)
			cpus->at[first++].wanted = true;
	}
	return 0;
}

static int join_group(struct cpus *cpus, int cpu)
{
	struct cpu_group *group = &cpus->groups[cpu];
	int members = 0, err = topology__group(cpu, cpus->grouping, group);

	for (int i = 0; i < cpus->nr; i++)
		members += cpus->at[i].seen && cpus->groups[i].key == group->key;
	for (int i = 0; i < cpus->nr; i++) {
		if (cpus->at[i].seen && cpus->groups[i].key == group->key)
			cpus->groups[i].nr_cpus = members;
	}
	return err;
}

/* A CPU can leave and return between two looks at the online mask; the kernel's events tell. */
static int listen_to_uevents(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	__close int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
				NETLINK_KOBJECT_UEVENT);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return -1;
	return take_fd(fd);
}

static void drain_uevents(struct cpus *cpus)
{
	char message[128];
	ssize_t len;

	while ((len = recv(cpus->uevent_fd, message, sizeof(message) - 1, 0)) > 0 ||
	       (len < 0 && errno == ENOBUFS)) {
		const char *number;
		u64 cpu;

		message[MAX(len, 0)] = '\0';
		number = text__after(message, "offline@/devices/system/cpu/cpu");
		if (number && !text__to_u64(number, 10, &cpu) && cpu < (u64)cpus->nr)
			cpus->at[cpu].online = false;
	}
}

int cpus__refresh(struct cpus *cpus)
{
	__cleanup(perf_cpu_map__put_p) struct perf_cpu_map *online = NULL;
	int err = 0;

	if (cpus->uevent_fd >= 0)
		drain_uevents(cpus);
	online = read_map("online");
	if (!online)
		return -EIO;

	for (int i = 0; i < cpus->nr; i++) {
		struct cpu *cpu = &cpus->at[i];
		bool was_online = cpu->online;

		cpu->online = perf_cpu_map__has(online, (struct perf_cpu){ i });
		cpu->arrived = cpu->wanted && cpu->online && !was_online;
		if (!cpu->arrived || cpu->seen)
			continue;
		cpu->seen = true;
		if (cpus->grouping != CPUS_TOGETHER && !err)
			err = join_group(cpus, i);
	}
	return err;
}

bool cpus__restricted(const struct cpus *cpus)
{
	for (int i = 0; i < cpus->nr; i++) {
		if (cpus->at[i].online && !cpus->at[i].wanted)
			return true;
	}
	return false;
}

int cpus__init(struct cpus *cpus, const char *list, enum cpu_grouping grouping)
{
	__cleanup(perf_cpu_map__put_p) struct perf_cpu_map *possible = read_map("possible");
	int err;

	*cpus = (struct cpus){ .grouping = grouping, .uevent_fd = -1 };
	if (!possible)
		return -EIO;
	cpus->nr = perf_cpu_map__max(possible).cpu + 1;
	cpus->at = xcalloc(cpus->nr, sizeof(*cpus->at));
	cpus->groups = xcalloc(cpus->nr, sizeof(*cpus->groups));
	cpus->uevent_fd = listen_to_uevents();

	for (int i = 0; i < cpus->nr; i++)
		cpus->at[i].wanted = !list;
	err = list ? want_list(cpus, list) : 0;
	if (!err)
		err = cpus__refresh(cpus);
	if (err)
		return err;

	for_each_cpu(cpus, cpu)
		return 0;
	return pr_err(-ENODEV, "none of the CPUs '%.200s' is online" HINT "see " CPU_DIR "/online",
		      list);
}

void cpus__exit(struct cpus *cpus)
{
	if (!cpus->at)
		return;
	close_fd(&cpus->uevent_fd);
	free(cpus->groups);
	free(take_ptr(cpus->at));
}
