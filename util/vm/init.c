// SPDX-License-Identifier: GPL-2.0-only
#include "vm/init.h"

#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/utsname.h>
#include <termios.h>

#include "base/blob.h"
#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"

/* This much of the guest's time takes about a second on the host. */
#define PROGRESS_PERIOD (200 * NSEC_PER_MSEC)

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define CLOCK_TRIES  3

#define SYSLOG_ACTION_CONSOLE_LEVEL 8
#define CONSOLE_ONLY_EMERGENCIES    1

/* Returns only when the console is quiet again, or its interrupts would fall into the runs. */
static void send(json_t *message)
{
	fputs("\n" MESSAGE_MARK, stdout);
	json__write(stdout, message, false);
	fflush(stdout);
	tcdrain(STDOUT_FILENO);
}

static void send_log(enum log_level level, const char *text, const char *hint,
		     void *ctx __maybe_unused)
{
	send(json_pack("[s i s s?]", "log", level, text, hint));
}

void init__send(json_t *data)
{
	send(json_pack("[s o]", "data", data));
}

static int send_progress(struct watcher *watcher __maybe_unused, const char *name, double fraction)
{
	static const char *last_name;
	static u64 next;

	if (name == last_name && clock__read(CLOCK_MONOTONIC_COARSE) < next)
		return 0;
	send(json_pack("[s o f]", "progress", json__text(name), fraction));
	last_name = name;
	next = clock__read(CLOCK_MONOTONIC_COARSE) + PROGRESS_PERIOD;
	return 0;
}

struct watcher init_watcher = { send_progress };

/* libbpf looks for it under the kernel's release, which the host cannot always tell. */
static void name_config(void)
{
	__free char *path = NULL;
	struct utsname system;

	uname(&system);
	path = xasprintf(GUEST_CONFIG "-%s", system.release);
	rename(GUEST_CONFIG, path);
}

/*
 * x86 changes its clock source a second after the boot, and from Linux 7 on, the later one takes fewer
 * instructions to read. The emulator skips the time in which the guest sleeps.
 */
static void wait_for_last_clock(void)
{
	for (int tries = 0; tries < CLOCK_TRIES; tries++) {
		__free char *name = fs__read(CLOCK_SOURCE);

		if (!name || !strstr(name, "-early"))
			return;
		sleep(1);
	}
}

static int set_up(void)
{
	klogctl(SYSLOG_ACTION_CONSOLE_LEVEL, NULL, CONSOLE_ONLY_EMERGENCIES);
	if (mount("proc", "/proc", "proc", 0, NULL) || mount("sysfs", "/sys", "sysfs", 0, NULL))
		return pr_errno("the guest's kernel cannot mount /proc and /sys");
	/* A kernel may lack these. That is no error, since bench/emulated.c checks the outcome. */
	fs__write("1", "/proc/sys/net/core/bpf_jit_enable");
	fs__write("0", "/proc/sys/net/core/bpf_jit_harden");
	/* A figure must not come from what was left after a process had been killed. */
	fs__write("1", "/proc/sys/vm/panic_on_oom");
	name_config();
	wait_for_last_clock();
	privilege__raise_fd_limit();
	return 0;
}

/* The words are never freed, since the guest needs them until it ends. */
static int read_args(char ***argv)
{
	for (int argc = 0;; argc++) {
		__free char *path = xasprintf(GUEST_ARG_FMT, argc);
		struct blob word = {};

		if (!access(path, F_OK) && blob__read(&word, path, "argument", MIB))
			return -EIO;
		*argv = xreallocarray(*argv, argc + 1, sizeof(char *));
		(*argv)[argc] = word.data;
		if (!word.data && argc)
			return argc;
		if (!word.data)
			return pr_err(-ENOMEM, "the files do not fit into the guest" HINT
					       "give it more with --memory");
	}
}

bool init__is_us(void)
{
	return getpid() == 1 && getenv(GUEST_VARIABLE);
}

int init__run(int (*run)(int argc, char **argv))
{
	__free char **argv = NULL;
	u64 verbosity = 0;
	int argc;

	text__to_u64(getenv(GUEST_VARIABLE) ?: "", 10, &verbosity);
	log__set_verbosity((int)verbosity);
	log__redirect(send_log, NULL);
	argc = set_up() ?: read_args(&argv);
	send(json_pack("[s i]", "done", argc < 0 ? argc : run(argc, argv)));
	return MIN(argc, 0);
}
