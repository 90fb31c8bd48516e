// SPDX-License-Identifier: GPL-2.0-only
/* Three bytes that damage a struct's BTF, and then a value for the struct. */
#include "value/btf_value.h"

#include "base/blob.h"
#include "base/btf.h"
#include "quiet.h"
#include "tests/unit/value/sample_btf.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(btf__free_p) struct btf *whole = btf__new_empty();
	__cleanup(btf__free_p) struct btf *btf = NULL;
	__cleanup(document__exit) struct document document = {};
	__cleanup(blob__exit) struct blob text = {};
	__cleanup(doubts__exit) struct doubts doubts = {};
	struct btf_target target = { .type = add_sample_type(whole),
				     .size = sizeof(struct sample),
				     .what = "it",
				     .doubts = &doubts };
	struct btf_place place = btf_target__whole(&target);
	__free u8 *bytes = xcalloc(1, target.size);
	u32 len;
	const void *raw = btf__raw_data(whole, &len);
	__free u8 *damaged = xmemdup(raw, len);
	struct node *node;

	if (size < 3)
		return 0;
	be_quiet();
	damaged[sizeof(struct btf_header) +
		(data[0] << 8 | data[1]) % ((struct btf_header *)raw)->type_len] ^= data[2];
	target.btf = btf = btf__new(damaged, len);
	text = blob__copy(data + 3, size - 3);
	node = btf ? document__parse_file(&document, text.data, "file") : NULL;
	if (node) {
		btf_target__encode(&target, &place, node, bytes);
		btf_target__checksum(&target, &place, bytes);
		btf__has_kernel_fields(btf, target.type);
	}
	return 0;
}
