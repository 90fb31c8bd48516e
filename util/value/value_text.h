/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints keys, values and variables as a suite or a map file takes them. */
#ifndef VALUE_VALUE_TEXT_H
#define VALUE_VALUE_TEXT_H

#include <bpf/btf.h>

#include "base/base.h"

/* The kernel has checked ->btf. Without it, or with an id of 0, only the size is known. */
struct value_type {
	const struct btf *btf;
	u32 id;
	u32 size;
};

/*
 * Prints by member, in YAML's flow syntax, and leaves out what is 0. No bit is lost, not
 * even of padding, which tells keys apart. Returns false if a typed value had to be printed in
 * hexadecimal for that: a union has no one member that explains it.
 */
bool value_text__print(FILE *out, const struct value_type *type, const u8 *bytes);

/* Whether it holds a timer, a list or another of the kernel's objects, which read as zeroes. */
bool value_type__has_kernel_objects(const struct value_type *type);

bool bytes__are_zero(const u8 *bytes, size_t size);

#endif
