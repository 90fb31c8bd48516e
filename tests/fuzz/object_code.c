// SPDX-License-Identifier: GPL-2.0-only
/* An object file, whose line records are rewritten and whose coverage is counted; or QEMU's log. */
#include "trace/guest_code.h"
#include "quiet.h"
#include "vm/trace.h"

static void visit(struct trace *trace __maybe_unused, u64 address __maybe_unused)
{
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct trace trace = { .visit = visit };
	__cleanup(blob__exit) struct blob object = blob__copy(data, size);
	__cleanup(guest_code__exit) struct guest_code code = {};
	__cleanup(profiles__exit) struct profiles profiles = {};

	be_quiet();
	trace__parse(&trace, object.data, object.len);
	object_code__add(&code.objects, &object);
	guest_code__add_coverage(&code, &profiles);
	return 0;
}
