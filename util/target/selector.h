/* SPDX-License-Identifier: GPL-2.0-only */
/* The list after -b, which chooses BPF programs. */
#ifndef TARGET_SELECTOR_H
#define TARGET_SELECTOR_H

#include "base/vec.h"
#include "kernel/attach/attachments.h"
#include "kernel/prog.h"

#define SELECTORS_MAX_TEXT 32768
#define SELECTORS_MAX	   4096

enum selector_kind {
	SELECT_ID,
	SELECT_NAME,
	SELECT_TAG,
	SELECT_PINNED,
	SELECT_DEV,
	SELECT_TYPE,
	SELECT_HOOK,
	SELECT_PID,
	SELECT_COMM,
	SELECT_CGROUP,
	SELECT_ALL,
	SELECT_CHILDREN,
};

struct selector {
	enum selector_kind kind;
	char *text; /* without the prefix */
	u8 tag[BPF_TAG_SIZE];
	VEC(u32)
	ids; /* an id; or for what has to be looked up, the programs that it last stood for */
	bool matched; /* a program, at some time */
};

/* A zeroed list is empty. */
struct selectors {
	VEC(struct selector) all;
};

/* Appends those of @list, as in "42, name:xdp_*". This does not look at the machine. */
int selectors__parse(struct selectors *selectors, const char *list);

/* Appends one, in whose @text commas and blanks mean nothing special. */
int selectors__add(struct selectors *selectors, enum selector_kind kind, const char *text);

bool selectors__have(const struct selectors *selectors, enum selector_kind kind);
void selectors__exit(struct selectors *selectors);

/* Looks up what a path or device stands for now. Errors are logged only if @loudly. */
int selector__resolve(struct selector *selector, bool loudly);

/* Whether it goes by a program's hooks or owners, and so takes a scan of the attachments. */
bool selector__needs_scan(const struct selector *selector);
void selector__resolve_scanned(struct selector *selector, const struct attachments *attachments);

/* Whether it stands for the programs of the process @pid, if that descends from the command. */
bool selector__wants_loader(const struct selector *selector, int pid);

bool selector__matches(const struct selector *selector, const struct prog *prog);

/* Logs that @selector matches no program, with the likeliest one, and returns -ENOENT. */
int selector__no_match(const struct selector *selector);

#endif
