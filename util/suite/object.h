/* SPDX-License-Identifier: GPL-2.0-only */
/* The object files of a suite, as libbpf has them open. Opening needs no privilege. */
#ifndef SUITE_OBJECT_H
#define SUITE_OBJECT_H

#include <bpf/libbpf.h>

#include "base/text.h"
#include "suite/suite.h"

/* In an outline (bench/loader/outline.c), the number of a program's type follows this. */
#define OUTLINE_SECTION "outline/"

struct object {
	const char *path;
	struct bpf_object *bpf;
};

/* A zeroed list is empty. */
struct objects {
	VEC(struct object) all;
	VEC(struct bpf_program *) progs; /* of all of them */
	VEC(int) adopted_fds;		 /* of an outline: what each of those stands for */
	char *verifier_log;
	char cause[256];    /* of the last load that failed */
	char rejected[256]; /* the program that the verifier has refused in it, or "" */
	bool unsupported;   /* it has failed, and not for want of permission, memory or settings */
};

/* Gives each of the @files the type that @text has, as TYPE or SECTION-GLOB=TYPE. Reports its errors. */
int object_files__add_type(object_files_t *files, const char *text);

/* Reports its errors. Exit the list also on failure. */
int objects__open(struct objects *objects, const object_files_t *files);
void objects__exit(struct objects *objects);

/* Reports its errors, unless it is @quiet. */
int objects__load_one(struct objects *objects, const struct object *object, bool quiet);

/* Both return the first of that name, or NULL. @nearest and @owner may be NULL. */
struct bpf_program *objects__find_prog(const struct objects *objects, const char *name,
				       struct nearest *nearest);
struct bpf_map *objects__find_map(const struct objects *objects, const char *name,
				  struct nearest *nearest, const struct object **owner);

struct bpf_map *objects__find_section(const struct objects *objects,
				      const struct variable *variable);

/* Returns the size that a scenario gives @map. */
u32 layers__max_entries(const struct layers *layers, const struct bpf_map *map);

/* Returns the fd of a program that is loaded, or a negative number. It stays that of @objects. */
int objects__prog_fd(const struct objects *objects, const char *name);

/* Reports that there is no such @what, with the best of @nearest, and returns -ENOENT. */
int objects__lack(const struct objects *objects, const char *what, const struct nearest *nearest);

/* Whether two objects share this map. */
bool map__is_same(const struct bpf_map *a, const struct bpf_map *b);

/* Returns the end of a sentence, or NULL if the kernel can test-run it. */
char *prog__why_not_runnable(const struct bpf_program *prog);

/* Says that a program is left out, and adds the doubt. That is an error if it was @demanded. */
int prog__leave_out(const char *name, bool demanded, const char *reason, struct doubts *doubts);

#endif
