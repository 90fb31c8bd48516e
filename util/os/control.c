// SPDX-License-Identifier: GPL-2.0-only
#include "os/control.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"

/* With its NUL, as perf sends it: its users read five bytes. */
static const char ack[] = "ack\n";

/* For reading and writing, so that we neither wait for the other side nor see it leave. */
static int open_fifo(const char *path)
{
	struct stat st;
	int fd;

	if (stat(path, &st) || !S_ISFIFO(st.st_mode))
		return pr_err(-EINVAL, "--control: '%s' is not a FIFO" HINT "make it with mkfifo",
			      path);
	fd = open(path, O_RDWR | O_CLOEXEC);
	return fd < 0 ? pr_errno("--control: cannot open '%s'", path) : fd;
}

static int given_fd(const char *text, int wrong_mode)
{
	u64 fd;
	int flags;

	if (text__to_u64(text, 10, &fd) || fd > INT_MAX)
		return pr_err(-EINVAL, "--control: '%.64s' is not a file descriptor", text);
	flags = fcntl((int)fd, F_GETFL);
	if (flags < 0 || (flags & O_ACCMODE) == wrong_mode)
		return pr_err(-EINVAL,
			      "--control: fd %llu is not open for %s" HINT
			      "open it in the shell, as in 'exec %llu<>FIFO'",
			      fd, wrong_mode == O_WRONLY ? "reading" : "writing", fd);
	return (int)fd;
}

static bool is_same_fifo(int a, int b)
{
	struct stat x, y;

	return !fstat(a, &x) && !fstat(b, &y) && S_ISFIFO(x.st_mode) && fs__is_same(&x, &y);
}

int control__open(struct control *control, const char *spec)
{
	const char *fifos = text__after(spec, "fifo:"), *fds = text__after(spec, "fd:");
	__free char *commands = xstrdup(first_of(fifos, fds, ""));
	char *acks = strchrnul(commands, ',');
	int err;

	if (*acks)
		*acks++ = '\0';
	if (!*commands)
		return pr_err(-EINVAL,
			      "--control takes fifo:CTL[,ACK] or fd:CTL[,ACK], not '%.200s'", spec);
	*control = (struct control){ .ack_fd = -1, .owned = fifos };
	control->fd = fifos ? open_fifo(commands) : given_fd(commands, O_WRONLY);
	err = MIN(control->fd, 0);
	if (!err && *acks) {
		control->ack_fd = fifos ? open_fifo(acks) : given_fd(acks, O_RDONLY);
		err = MIN(control->ack_fd, 0);
	}
	if (!err && is_same_fifo(control->fd, control->ack_fd))
		err = pr_err(-EINVAL, "--control needs a second FIFO for the acknowledgements");
	if (err)
		control__close(control);
	return err;
}

void control__close(struct control *control)
{
	if (!control->owned)
		return;
	control->owned = false;
	close_fd(&control->fd);
	close_fd(&control->ack_fd);
}

static enum control_command parse(char *line)
{
	static const char *const names[] = {
		[CONTROL_ENABLE] = "enable", [CONTROL_DISABLE] = "disable", [CONTROL_PING] = "ping"
	};

	line = text__trim(line);
	for (size_t command = CONTROL_ENABLE; command < ARRAY_SIZE(names); command++) {
		if (streq(line, names[command]))
			return command;
	}
	return *line ? CONTROL_UNKNOWN : CONTROL_NONE;
}

static enum control_command take_line(struct control *control)
{
	__free char *line = xstrndup(control->line, control->len);
	enum control_command command = parse(line);

	if (command == CONTROL_UNKNOWN)
		pr_warn("the control command '%s' is ignored" HINT
			"the commands are enable, disable and ping, for all events at once",
			line);
	control->len = 0;
	return command;
}

/*
 * A byte at a time, so that the next command stays in the fd and wakes the loop. A command ends with
 * a newline or a NUL, or, as perf's users rely on, where the input stops.
 */
enum control_command control__receive(struct control *control)
{
	__free char *so_far = NULL;

	while (fd__is_ready(control->fd, POLLIN)) {
		char byte;
		ssize_t len = read(control->fd, &byte, 1);

		if (len <= 0)
			return control->len ? take_line(control) : CONTROL_CLOSED;
		if (byte == '\n' || !byte)
			return take_line(control);
		control->line[control->len++] = byte;
		if (control->len == sizeof(control->line))
			return take_line(control);
	}
	so_far = xstrndup(control->line, control->len);
	return parse(so_far) == CONTROL_UNKNOWN ? CONTROL_NONE : take_line(control);
}

/* An unknown command is acknowledged too, or its sender would wait for ever. */
void control__acknowledge(const struct control *control, enum control_command command)
{
	if (control->ack_fd < 0 || command == CONTROL_NONE || command == CONTROL_CLOSED)
		return;
	if (!fd__is_ready(control->ack_fd, POLLOUT) || write(control->ack_fd, ack, sizeof(ack)) < 0)
		pr_warn("nobody reads the acknowledgements of --control, and some are dropped");
}

void control__drain(struct control *control)
{
	int left = 0;

	ioctl(control->fd, FIONREAD, &left);
	while (left-- > 0 && fd__is_ready(control->fd, POLLIN))
		control__acknowledge(control, control__receive(control));
	control->len = 0;
}
