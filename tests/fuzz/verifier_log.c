// SPDX-License-Identifier: GPL-2.0-only
/* A verifier's log reads the same in one piece as in two. */
#include "bench/verifier/log.h"

#include "base/text.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(verifier_log__exit) struct verifier_log whole = {};
	__cleanup(verifier_log__exit) struct verifier_log cut = {};
	const char *text = (const char *)data;

	verifier_log__read(&whole, text, size);
	verifier_log__read(&cut, text, size / 2);
	verifier_log__read(&cut, text + size / 2, size - size / 2);
	if (whole.nr_visits != cut.nr_visits || whole.processed != cut.processed ||
	    whole.stack_depths.nr != cut.stack_depths.nr || !streq(whole.message, cut.message))
		abort();
	return 0;
}
