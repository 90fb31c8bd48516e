// SPDX-License-Identifier: GPL-2.0-only
/* The event syntax and the list after -b, on the unit tests' made-up CPU. Run it from the top. */
#include "base/log.h"
#include "event/evlist.h"
#include "target/selector.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(selectors__exit) struct selectors selectors = {};
	__cleanup(evlist__exit) struct evlist evlist = {};
	__free char *text = xstrndup((const char *)data, size);

	setenv("PERF_BPF_SYSFS", "tests/unit/event/sysfs/hybrid", 0);
	log__redirect(log__discard, NULL);
	if (!evlist__parse(&evlist, text) && !evlist.evsels.nr)
		abort();
	evlist__unmerge(&evlist);
	if (!selectors__parse(&selectors, text) && !selectors.all.nr)
		abort();
	return 0;
}
