/* SPDX-License-Identifier: GPL-2.0-only */
/* The modules of a guest's kernel. A package that is only unpacked has no modules.dep to go by. */
#ifndef VM_FILES_MODULES_H
#define VM_FILES_MODULES_H

#include "vm/vm.h"

/* Adds a module, by its name or path, after those that it depends on. It logs its errors. */
int modules__add(struct vm *vm, const char *name);

/* The module that has the kernel's @alias, such as veth for "rtnl-link-veth", or NULL. */
char *modules__find_alias(const struct vm *vm, const char *alias);

#endif
