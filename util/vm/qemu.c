// SPDX-License-Identifier: GPL-2.0-only
#include "vm/qemu.h"

#include <fcntl.h>
#include <signal.h>

#include "base/clock.h"
#include "base/log.h"
#include "vm/init.h"
#include "vm/initramfs.h"

/*
 * A crash ends QEMU at once. Without highres, the tick is the only timer; see os/ticks.h. Mitigations
 * are off because they depend on the CPU that QEMU's version presents. The rest saves time.
 */
#define KERNEL_ARGS                                                               \
	"quiet panic=-1 oops=panic nowatchdog mitigations=off cryptomgr.notests " \
	"randomize_kstack_offset=off LD_LIBRARY_PATH=" GUEST_LIBRARIES

static int spawn(struct qemu *qemu, char *const *argv, int initramfs, const struct trace *trace)
{
	struct workload_io io = { .keep = { initramfs } };
	int pipe[2], err;

	if (pipe2(pipe, O_CLOEXEC))
		return -errno;
	qemu->output = pipe[0];
	io.output = pipe[1];
	if (trace)
		io = (struct workload_io){ pipe[1],
					   { initramfs, trace->log[1], trace->monitor[1] },
					   trace->input[1] };
	err = workload__prepare(&qemu->process, argv, &io);
	close(pipe[1]);
	return err ?: workload__exec(&qemu->process);
}

int qemu__start(struct qemu *qemu, const struct qemu_guest *guest, const struct trace *trace)
{
	const struct machine *machine = guest->machine;
	__free char *log = xasprintf("/proc/self/fd/%d", trace ? trace->log[1] : -1);
	__free char *monitor = xasprintf("socket,id=monitor,fd=%d", trace ? trace->monitor[1] : -1);
	__free char *memory = xasprintf("%zu", guest->memory);
	__free char *initramfs = xasprintf("/proc/self/fd/%d", guest->initramfs_fd);
	__free char *args = xasprintf("%s highres=%s " KERNEL_ARGS " " GUEST_VARIABLE "=%d",
				      machine->kernel_args, guest->precise_timers ? "on" : "off",
				      log__verbosity());
	/* clang-format off */
	const char *const argv[] = {
		machine->qemu, "-nodefaults", "-no-user-config", "-no-reboot",
		"-display", "none", "-nic", "none", "-serial", "stdio",
		"-machine", machine->board, "-cpu", guest->cpu, "-m", memory,
		/* Nothing of the host gets in: not its speed, its time or its random numbers. */
		"-accel", "tcg", "-icount", "shift=0,sleep=off",
		"-rtc", "base=2020-01-01,clock=vm", "-seed", "1",
		"-kernel", guest->kernel, "-initrd", initramfs, "-append", args,
		trace ? "-D" : NULL, log, "-chardev", monitor, "-qmp", "chardev:monitor",
		NULL,
	};
	/* clang-format on */
	int err = spawn(qemu, (char *const *)argv, guest->initramfs_fd, trace);

	if (err == -ENOENT || err == -EACCES)
		return pr_err(err,
			      "--emulate needs QEMU, and %s is not on PATH" HINT
			      "install it; on Debian and Ubuntu the package is %s",
			      machine->qemu, machine->package);
	return err ? pr_err(err, "cannot start %s: %s", machine->qemu, strerror(-err)) : 0;
}

u64 qemu__cpu_time(const struct qemu *qemu)
{
	clockid_t clock;

	return clock_getcpuclockid(qemu->process.pid, &clock) ? 0 : clock__read(clock);
}

void qemu__stop(struct qemu *qemu)
{
	/* Kill the whole group, since what is on PATH may be a script that starts QEMU. */
	if (qemu->process.pid)
		kill(-qemu->process.pid, SIGKILL);
	workload__stop(&qemu->process, SIGKILL);
	workload__exit(&qemu->process);
	if (qemu->output)
		close(qemu->output);
	*qemu = (struct qemu){};
}
