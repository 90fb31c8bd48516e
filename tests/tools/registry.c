// SPDX-License-Identifier: GPL-2.0-only
/* Looks into and tampers with a registry of shared counters, by its documented format. */
#include <bpf/bpf.h>
#include <limits.h>

#include "bpf_skel/hub.h"
#include "tool.h"

enum {
	ACCOUNTS = 2,
	TASKS = 4,
	CGROUPS = 5
}; /* among the ids */

struct index {
	char magic[8];
	__u32 version;
	__u32 ids[17];
};

static int read_index(const char *dir, struct index *index)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/registry", dir);
	fd = must(bpf_obj_get(path));
	must(bpf_map_lookup_elem(fd, &(__u32){ 0 }, index));
	return fd;
}

static int open_map(const char *dir, int which)
{
	struct index index;

	read_index(dir, &index);
	return must(bpf_map_get_fd_by_id(index.ids[which]));
}

static void pin_map(int argc __attribute__((unused)), char **argv)
{
	int fd = must(bpf_map_create(BPF_MAP_TYPE_HASH, argv[1], 128, 8, 16, NULL));

	must(bpf_obj_pin(fd, argv[0]));
}

static void version(int argc, char **argv)
{
	struct index index;
	int fd = read_index(argv[0], &index);

	if (argc == 1) {
		printf("%.8s %u\n", index.magic, index.version);
		return;
	}
	index.version = number(argv[1]);
	must(bpf_map_update_elem(fd, &(__u32){ 0 }, &index, BPF_ANY));
}

static void alive(int argc __attribute__((unused)), char **argv)
{
	struct index index;

	read_index(argv[0], &index);
	for (size_t i = 0; i < ARRAY_SIZE(index.ids); i++) {
		if ((i < 7 ? bpf_map_get_fd_by_id : bpf_prog_get_fd_by_id)(index.ids[i]) >= 0)
			printf("%u\n", index.ids[i]);
	}
}

static int count_keys(int fd)
{
	__u64 key;
	int nr = 0;

	while (!bpf_map_get_next_key(fd, nr ? &key : NULL, &key))
		nr++;
	return nr;
}

static void watched(int argc __attribute__((unused)), char **argv)
{
	printf("%d %d\n", count_keys(open_map(argv[0], TASKS)),
	       count_keys(open_map(argv[0], CGROUPS)));
}

static void accounts(int argc __attribute__((unused)), char **argv)
{
	int fd = open_map(argv[0], ACCOUNTS), nr = 0;
	struct hub_account account;

	for (__u32 i = 0; !bpf_map_lookup_elem(fd, &i, &account); i++)
		nr += account.ref != 0;
	printf("%d\n", nr);
}

/* No task has so low an address. */
static void fill(int argc __attribute__((unused)), char **argv)
{
	int fd = open_map(argv[0], TASKS);
	__u64 entry[2] = {};

	for (__u64 key = 1; !bpf_map_update_elem(fd, &key, entry, BPF_NOEXIST); key++)
		;
}

int main(int argc, char **argv)
{
	static const struct subcommand subcommands[] = {
		{ "pin-map", "PATH NAME (a map that is not perf-bpf's)", 2, pin_map },
		{ "version", "DIR [NEW]", 1, version },
		{ "alive", "DIR (the ids of the maps and programs that still exist)", 1, alive },
		{ "watched", "DIR (how many tasks, and how many cgroups)", 1, watched },
		{ "accounts", "DIR (how many are in use)", 1, accounts },
		{ "fill", "DIR (leaves no room for another task)", 1, fill },
	};

	return run_subcommand(subcommands, ARRAY_SIZE(subcommands), argc, argv);
}
