// SPDX-License-Identifier: GPL-2.0-only
/* A suite without objects, which leaves its structure, rules, packets and contexts. */
#include "quiet.h"
#include "ranges.h"
#include "suite/suite_file.h"

/* Files are not to be opened, and state needs objects. */
static bool is_covered(const char *text)
{
	return !strstr(text, "data") && !strstr(text, "pcap") && !strstr(text, "set") &&
	       !strstr(text, "map") && !strchr(text, '\\');
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(blob__exit) struct blob text = blob__copy(data, size);
	__cleanup(document__exit) struct document document = {};
	__cleanup(suite__exit) struct suite suite = {};
	__cleanup(suite__exit) struct suite unpacked = {};
	__cleanup(blob__exit) struct blob packed = {};
	struct suite_request request = { .rules = &(struct rules){} };
	__fclose FILE *file = NULL;

	if (has_long_range(data, size) || !is_covered(text.data))
		return 0;
	be_quiet();
	request.file = document__parse_file(&document, text.data, "suite");
	if (!request.file || suite__read(&suite, &request))
		return 0;
	packed = suite__pack(&suite);
	file = fmemopen(packed.data, packed.len, "r");
	if (suite__unpack(&unpacked, file) || unpacked.scenarios.nr != suite.scenarios.nr)
		abort();
	return 0;
}
