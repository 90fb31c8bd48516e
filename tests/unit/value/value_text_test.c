// SPDX-License-Identifier: GPL-2.0-only
/* What capture prints of a value, a suite has to read back to the same bytes. */
#include "value/value_text.h"

#include "base/blob.h"
#include "tests/unit/test.h"
#include "value/btf_value.h"

#define MAX_DEPTH 3

struct types {
	struct btf *btf;
	int u32_id, be16_id, char_id;
	VEC(int) scalars;
	int nr_names;
};

static void types__init(struct types *types)
{
	struct btf *btf = btf__new_empty();
	int byte = btf__add_int(btf, "unsigned char", 1, 0), id;

	*types = (struct types){ .btf = btf, .u32_id = btf__add_int(btf, "unsigned int", 4, 0) };
	types->char_id = btf__add_int(btf, "char", 1, BTF_INT_SIGNED);
	types->be16_id = btf__add_typedef(btf, "__be16", btf__add_int(btf, "unsigned short", 2, 0));
	btf__add_typedef(btf, "__be32", types->u32_id);
	btf__add_typedef(btf, "__be64", btf__add_int(btf, "unsigned long", 8, 0));
	btf__add_int(btf, "long", 8, BTF_INT_SIGNED);
	btf__add_int(btf, "_Bool", 1, BTF_INT_BOOL);
	btf__add_int(btf, "__int128", 16, BTF_INT_SIGNED);
	btf__add_float(btf, "double", 8);
	btf__add_ptr(btf, 0);
	btf__add_volatile(btf, btf__add_int(btf, "int", 4, BTF_INT_SIGNED));
	btf__add_enum(btf, "phase", 4);
	btf__add_enum_value(btf, "OPEN", 1);
	btf__add_enum_value(btf, "BROKEN", -1);
	btf__add_array(btf, types->u32_id, types->char_id, 4);
	btf__add_array(btf, types->u32_id, types->char_id, 100);
	btf__add_array(btf, types->u32_id, byte, 6);
	id = btf__add_array(btf, types->u32_id, byte, 16);
	btf__add_struct(btf, "in6_addr", 16);
	btf__add_field(btf, "bytes", id, 0, 0);
	for (u32 i = 1; i < btf__type_cnt(btf); i++)
		*vec__push(&types->scalars) = i;
}

static void types__exit(struct types *types)
{
	btf__free(types->btf);
	vec__free(&types->scalars);
}

static int add_random_type(struct types *types, int depth);

/* It may have holes, bit fields and members without names. */
static int add_composite(struct types *types, int depth, bool is_union)
{
	struct {
		int type, offset, width;
	} members[4];
	int nr = 1 + random_below(ARRAY_SIZE(members)), at = 0, size = 0, id;

	for (int i = 0; i < nr; i++) {
		int width = random_below(4) ? 0 : 1 + random_below(20);
		int type = width ? btf__find_by_name(types->btf,
						     random_below(2) ? "int" : "unsigned int") :
				   add_random_type(types, depth + 1);

		at = is_union ? 0 : width ? at : roundup(at, 8) + 8 * !random_below(8);
		members[i] = (typeof(members[0])){ type, at, width };
		size = MAX(size, (at + 7) / 8 + btf__resolve_size(types->btf, type));
		at += width ?: 8 * btf__resolve_size(types->btf, type);
	}
	id = (is_union ? btf__add_union : btf__add_struct)(types->btf, NULL, size);
	for (int i = 0; i < nr; i++) {
		const struct btf_type *type = btf__type_by_id(types->btf, members[i].type);
		bool unnamed = btf_is_composite(type) && !type->name_off && random_below(2);
		__free char *name = xasprintf("m%d", types->nr_names++);

		assert_int_equal(btf__add_field(types->btf, unnamed ? NULL : name, members[i].type,
						members[i].offset, members[i].width),
				 0);
	}
	return id;
}

static int add_random_type(struct types *types, int depth)
{
	switch (depth < MAX_DEPTH ? random_below(5) : 4) {
	case 0:
		return btf__add_array(types->btf, types->u32_id, add_random_type(types, depth + 1),
				      1 + random_below(6));
	case 1:
	case 2:
		return add_composite(types, depth, !random_below(3));
	default:
		return types->scalars.items[random_below(types->scalars.nr)];
	}
}

static struct blob print(const struct value_type *type, const void *bytes)
{
	struct blob text = {};
	FILE *out = open_memstream(&text.data, &text.len);

	value_text__print(out, type, bytes);
	fclose(out);
	return text;
}

static void assert_comes_back(const struct value_type *type, const u8 *bytes)
{
	const struct btf_target target = { type->btf, type->id, type->size, .what = "the value" };
	const struct btf_place place = btf_target__whole(&target);
	__cleanup(document__exit) struct document document = {};
	__cleanup(blob__exit) struct blob text = print(type, bytes);
	__free u8 *again = xcalloc(1, type->size);
	const struct node *node;

	capture_messages();
	node = document__parse_value(&document, text.data, (struct log_location){});
	if (!node || btf_target__encode(&target, &place, node, again) ||
	    memcmp(again, bytes, type->size) != 0)
		fail_msg("%s does not come back: %s", text.data, messages);
}

TEST(any_bytes_of_any_type_come_back)
{
	static const u8 likely[] = { 1, 0x80, 0xff, 'a', 'e', '0', '-', ' ' };

	for (int round = 0; round < 1500; round++) {
		__cleanup(types__exit) struct types types;
		struct value_type type;
		__free u8 *bytes = NULL;

		types__init(&types);
		type.btf = types.btf;
		type.id = add_random_type(&types, 0);
		type.size = btf__resolve_size(type.btf, type.id);
		bytes = xcalloc(1, type.size);
		for (int i = 0; i < 8; i++) {
			assert_comes_back(&type, bytes);
			assert_comes_back(&(struct value_type){ .size = type.size }, bytes);
			bytes[random_below(type.size)] = random_pick(likely);
		}
	}
}

TEST(members_are_named_also_if_padding_is_dirty)
{
	__cleanup(types__exit) struct types types;
	__cleanup(blob__exit) struct blob clean = {};
	__cleanup(blob__exit) struct blob dirty = {};
	struct value_type type;

	types__init(&types);
	type = (struct value_type){ types.btf, btf__add_struct(types.btf, "key", 8), 8 };
	btf__add_field(types.btf, "count", types.u32_id, 0, 0);
	btf__add_field(types.btf, "port", types.be16_id, 32, 0);
	clean = print(&type, "\7\0\0\0\0P\0\0");
	dirty = print(&type, "\7\0\0\0\0P\0\1");
	assert_string_equal(clean.data, "{count: 7, port: \"be16:80\"}");
	assert_string_equal(dirty.data, "{count: 7, port: \"be16:80\", (padding): [0, 1]}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_bytes_of_any_type_come_back),
		cmocka_unit_test(members_are_named_also_if_padding_is_dirty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
