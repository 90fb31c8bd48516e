// SPDX-License-Identifier: GPL-2.0-only
/* Loads, runs and unloads programs until it is killed or its parent exits. No name comes twice. */
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <signal.h>
#include <sys/prctl.h>

#include "tool.h"

#define AT_ONCE 8

static int load_and_run(const char *prefix, unsigned int serial)
{
	static const struct bpf_insn insns[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						 { .code = BPF_JMP | BPF_EXIT } };
	static const char packet[ETH_ZLEN];
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = 10);
	char name[BPF_OBJ_NAME_LEN];
	int fd;

	snprintf(name, sizeof(name), "%.7s%08x", prefix, serial);
	fd = must(bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, name, "GPL", insns, ARRAY_SIZE(insns),
				NULL));
	must(bpf_prog_test_run_opts(fd, &run));
	return fd;
}

int main(int argc, char **argv)
{
	int fds[AT_ONCE];

	if (argc != 3)
		errx(2, "usage: churn PREFIX PAUSE_MS");
	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	for (unsigned int serial = 0;; serial++) {
		if (serial >= AT_ONCE)
			close(fds[serial % AT_ONCE]);
		fds[serial % AT_ONCE] = load_and_run(argv[1], serial);
		usleep(number(argv[2]) * 1000);
	}
}
