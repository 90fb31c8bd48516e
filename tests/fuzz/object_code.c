// SPDX-License-Identifier: GPL-2.0-only
/* An object file, whose line records are rewritten and whose coverage is counted. */
#include "trace/guest_code.h"
#include "quiet.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(blob__exit) struct blob object = blob__copy(data, size);
	__cleanup(guest_code__exit) struct guest_code code = {};
	__cleanup(profiles__exit) struct profiles profiles = {};

	be_quiet();
	object_code__add(&code.objects, &object);
	guest_code__add_coverage(&code, &profiles);
	return 0;
}
