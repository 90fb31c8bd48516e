/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of kernel functions. */
#ifndef KERNEL_KSYMS_H
#define KERNEL_KSYMS_H

#include "base/vec.h"

/* A zeroed one knows no names. */
struct ksyms {
	struct symbol_bpf *skel;
	struct address_bpf *address_skel;
	VEC(struct symbol) list; /* by address; read only if the kernel refuses one of those */
};

void ksyms__open(struct ksyms *ksyms);

/* Opens it the slow way, from text in the format of /proc/kallsyms. */
void ksyms__read(struct ksyms *ksyms, FILE *kallsyms);

void ksyms__exit(struct ksyms *ksyms);

/* The name of the function that is traced at @address, to be freed, or NULL. */
char *ksyms__name(const struct ksyms *ksyms, u64 address);

struct ksym {
	u64 start, end;
};

/* The same for an address anywhere in the function, and where that is. */
char *ksyms__find(const struct ksyms *ksyms, u64 address, struct ksym *found);

/* The address of the function @name, or 0. */
u64 ksyms__address(struct ksyms *ksyms, const char *name);

#endif
