/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The control files of tracefs. The kernel prints many of them in a form that it does not accept,
 * so these functions convert between the two. None of them logs an error.
 */
#ifndef FTRACE_CONTROL_H
#define FTRACE_CONTROL_H

#include <tracefs.h>

#include "base/base.h"

/* Not the same as a list whose tasks have all exited, which is empty and lets nothing through. */
#define NO_PID_FILTER "no pid"

DEFINE_CLEANUP(struct tracefs_instance, tracefs_instance_free)

/* A file as it is, of any size, or NULL with errno set. */
char *control__text(struct tracefs_instance *instance, const char *file);

/* The value of a setting, or NULL with errno set. A list of functions has one on each line. */
char *control__read(struct tracefs_instance *instance, const char *file);

/* Replaces the value. Lines that are refused do not stop the others; *@refused gets the first. */
int control__write(struct tracefs_instance *instance, const char *file, const char *value,
		   char **refused);

/* Adds to a list. */
int control__append(struct tracefs_instance *instance, const char *file, const char *value);

/* Writes what control__read() gave. */
int control__write_back(struct tracefs_instance *instance, const char *file, const char *value);

/* Whether the setting reads @value. */
bool control__is(struct tracefs_instance *instance, const char *file, const char *value);

/* The line "@name: N" of the statistics of @cpu's buffer, or 0. Times come in microseconds. */
u64 control__stat(struct tracefs_instance *instance, int cpu, const char *name);

#endif
