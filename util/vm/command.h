/* SPDX-License-Identifier: GPL-2.0-only */
/* --emulate for a command line of ours that runs a user's command: all of it runs in the guest. */
#ifndef VM_COMMAND_H
#define VM_COMMAND_H

#include "base/vec.h"
#include "format/output.h"
#include "vm/files/host_files.h"
#include "vm/vm.h"

#define COMMAND_MEMORY 512 /* MiB, by default */

struct emulate_config {
	bool enabled;
	struct vm_config vm; /* 0 stands for a default */
	str_list_t copies, modules, variables;
	str_list_t argv; /* our whole command line, as it was before it was parsed */
};

/* Keeps the command line of the command @name. Call it before command__parse(). */
void emulate_config__init(struct emulate_config *config, const char *name, int argc, char **argv);
void emulate_config__exit(struct emulate_config *config);

/* After parsing: reports a mistake in the options. @command is the user's, or NULL. */
int emulate_config__finish(struct emulate_config *config, char *const *command);

/* Whether the command line is to be sent to a guest; that is false once it is there. */
bool emulate_config__boots(const struct emulate_config *config);

/*
 * In the guest, these make an output one that goes back to the host; elsewhere they do nothing.
 * The host finds the file by @name, which is a string constant.
 */
void emulate__divert_output(const struct emulate_config *config, struct output_config *output);
#define emulate__divert_file(path, name) emulate__set_path(path, "/results/" name)
void emulate__set_path(const char **path, const char *in_guest);

/* In a rehearsal: has the guest that is measured fire its timers on time, and not at the next tick. */
void emulate__ask_for_timers(void);

/* The diverted file that has the release of the kernel, if there are several. */
#define RELEASE_FILE "release"

struct result_file {
	char *name;
	struct blob contents;
};

struct vm_command {
	const struct emulate_config *config;
	char *const *command; /* the user's */
	struct tap *tap;
	struct output *output;	  /* gets what was diverted from it; may be NULL */
	const char *silence_hint; /* as in struct vm_client */
	bool quiet;		  /* the command's output has been shown before */
	bool needs_timers;	  /* as in struct vm */

	int status; /* of our command line in the guest */
	VEC(struct result_file) files;
	struct vm vm;
	struct host_files host_files;
	bool broken; /* the rehearsal has broken off */
};

/* The guest's output and errors become ours. It reports its errors. */
int vm_command__run(struct vm_command *command);
void vm_command__exit(struct vm_command *command);

/* The two halves of that. @client may be NULL; it gets the progress, and the data that is no piece. */
int vm_command__rehearse(struct vm_command *command);
int vm_command__perform(struct vm_command *command, struct vm_client *client);

/* A diverted file, or NULL if the guest has not written it. */
struct blob *vm_command__file(const struct vm_command *command, const char *name);

#endif
