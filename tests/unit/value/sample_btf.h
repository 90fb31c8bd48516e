/* SPDX-License-Identifier: GPL-2.0-only */
/* A struct with a member of each kind, and its BTF. */
#ifndef TESTS_UNIT_SCENARIO_SAMPLE_BTF_H
#define TESTS_UNIT_SCENARIO_SAMPLE_BTF_H

#include <bpf/btf.h>

#include "base/base.h"

struct sample {
	__be16 port;
	u32 low : 3;
	int wide : 11;
	enum {
		BELOW = -2,
		GREEN = 7
	} colour;
	char name[6];
	struct {
		u8 a;
		u32 b;
	} pairs[2];
	union {
		u32 v4;
		u8 v6[16];
	};
};

/* Returns its id. */
static inline u32 add_sample_type(struct btf *btf)
{
	int byte = btf__add_int(btf, "u8", 1, 0), word = btf__add_int(btf, "u32", 4, 0);
	int port = btf__add_typedef(btf, "__be16", btf__add_int(btf, "u16", 2, 0));
	int number = btf__add_int(btf, "int", 4, BTF_INT_SIGNED);
	int name = btf__add_array(btf, word, btf__add_int(btf, "char", 1, BTF_INT_SIGNED), 6);
	int v6 = btf__add_array(btf, word, byte, 16), colour, pairs, address, sample;

	colour = btf__add_enum(btf, NULL, 4);
	btf__add_enum_value(btf, "BELOW", BELOW);
	btf__add_enum_value(btf, "GREEN", GREEN);
	pairs = btf__add_struct(btf, NULL, 8);
	btf__add_field(btf, "a", byte, 0, 0);
	btf__add_field(btf, "b", word, 32, 0);
	pairs = btf__add_array(btf, word, pairs, 2);
	address = btf__add_union(btf, NULL, 16);
	btf__add_field(btf, "v4", word, 0, 0);
	btf__add_field(btf, "v6", v6, 0, 0);

	sample = btf__add_struct(btf, "sample", sizeof(struct sample));
	btf__add_field(btf, "port", port, 0, 0);
	btf__add_field(btf, "low", word, 16, 3);
	btf__add_field(btf, "wide", number, 19, 11);
	btf__add_field(btf, "colour", colour, 8 * offsetof(struct sample, colour), 0);
	btf__add_field(btf, "name", name, 8 * offsetof(struct sample, name), 0);
	btf__add_field(btf, "pairs", pairs, 8 * offsetof(struct sample, pairs), 0);
	btf__add_field(btf, NULL, address, 8 * offsetof(struct sample, v4), 0);
	return sample;
}

#endif
