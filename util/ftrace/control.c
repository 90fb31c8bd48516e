// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/control.h"

#include "base/replace.h"
#include "base/text.h"

/* For each name that it is given, the kernel goes through all of its functions. */
#define FEW_NAMES 8

char *control__text(struct tracefs_instance *instance, const char *file)
{
	char *text;

	errno = 0;
	text = tracefs_instance_file_read(instance, file, NULL);
	return text || errno ? text : xstrdup("");
}

static bool is_pid_list(const char *file)
{
	return text__after(file, "set_") && strstr(file, "_pid");
}

static bool is_function_list(const char *file)
{
	return text__after(file, "set_") && !is_pid_list(file);
}

/* Leaves out comments, and commands such as "schedule:stacktrace", which outlast any rewriting. */
static void keep_functions(char *text)
{
	char *out = text, *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));) {
		size_t len = strlen(line);

		if (!len || *line == '#' || (strchr(line, ':') && !strstr(line, ":mod:")))
			continue;
		if (out > text)
			*out++ = '\n';
		out = (char *)memmove(out, line, len) + len;
	}
	*out = '\0';
}

char *control__read(struct tracefs_instance *instance, const char *file)
{
	__free char *text = control__text(instance, file);
	const char *part;

	if (!text)
		return NULL;
	if (is_function_list(file)) {
		keep_functions(text);
	} else if (is_pid_list(file)) {
		/* On one line they are one write, and each write waits for RCU. */
		for (char *newline = text; (newline = strchr(newline, '\n'));)
			*newline = ' ';
	} else if ((part = strchr(text, '['))) { /* the chosen one among the clocks */
		return xstrndup(part + 1, strcspn(part + 1, "]"));
	} else if ((part = strstr(text, "expanded: "))) { /* a buffer's size once it is used */
		part += strlen("expanded: ");
		return xstrndup(part, strcspn(part, ")"));
	}
	return xstrdup(text__trim(text));
}

/* The kernel takes a word at a time, and judges it on seeing the blank after it. */
static int write_line(int fd, const char *line)
{
	__free char *text = xasprintf("%s\n", line);

	return file__write_all(fd, text, strlen(text));
}

static int write_lines(struct tracefs_instance *instance, const char *file, int flags,
		       const char *value, char **refused)
{
	__close int fd = tracefs_instance_file_open(instance, file, O_WRONLY | O_CLOEXEC | flags);
	int first_err = fd < 0 ? -errno : 0;

	for_each_word(line, value, "\n") {
		int err = fd >= 0 && *line ? write_line(fd, line) : 0;

		if (err && !first_err && refused)
			*refused = xstrdup(line);
		first_err = first_err ?: err;
	}
	return first_err;
}

int control__write(struct tracefs_instance *instance, const char *file, const char *value,
		   char **refused)
{
	return write_lines(instance, file, O_TRUNC, streq(value, NO_PID_FILTER) ? "" : value,
			   refused);
}

int control__append(struct tracefs_instance *instance, const char *file, const char *value)
{
	return write_lines(instance, file, O_APPEND, value, NULL);
}

/* The positions of @names among all functions. The kernel lists both in the same order. */
static void print_positions(FILE *out, struct tracefs_instance *instance, char *names)
{
	__free char *all = control__text(instance, "available_filter_functions");
	char *rest = all, *name = strsep(&names, "\n");

	for (size_t position = 1; name && rest; position++) {
		if (streq(strsep(&rest, "\n"), name)) {
			fprintf(out, "%zu\n", position);
			name = strsep(&names, "\n");
		}
	}
}

/* A module's function is listed as "name [module]", which the kernel does not read. */
static void print_names(FILE *out, char *names, bool with_modules)
{
	for (char *line; (line = strsep(&names, "\n"));) {
		fputs(strsep(&line, " "), out);
		if (with_modules && line && *line == '[')
			fprintf(out, ":mod:%.*s", (int)strcspn(line + 1, "]"), line + 1);
		fputc('\n', out);
	}
}

static int write_functions(struct tracefs_instance *instance, const char *file, const char *value,
			   bool by_position)
{
	__free char *names = xstrdup(value);
	__free char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return -errno;
	if (by_position)
		print_positions(out, instance, names);
	else
		print_names(out, names, text__after(file, "set_ftrace_"));
	return fclose(out) ? -errno : control__write(instance, file, text, NULL);
}

int control__write_back(struct tracefs_instance *instance, const char *file, const char *value)
{
	size_t nr = 0;

	if (!is_function_list(file))
		return control__write(instance, file, value, NULL);

	for (const char *c = value; *c; c++)
		nr += *c == '\n';
	if (nr >= FEW_NAMES && text__after(file, "set_ftrace_") &&
	    !write_functions(instance, file, value, true) && control__is(instance, file, value))
		return 0;
	return write_functions(instance, file, value, false);
}

bool control__is(struct tracefs_instance *instance, const char *file, const char *value)
{
	__free char *current = control__read(instance, file);

	return current && streq(current, value);
}

u64 control__stat(struct tracefs_instance *instance, int cpu, const char *name)
{
	__free char *file = xasprintf("per_cpu/cpu%d/stats", cpu);
	__free char *text = control__text(instance, file);
	char *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *key = strsep(&line, ":"), *point;

		if (!line || !streq(key, name))
			continue;
		point = strchr(line, '.');
		if (point)
			memmove(point, point + 1, strlen(point));
		return strtoull(line, NULL, 10);
	}
	return 0;
}
