// SPDX-License-Identifier: GPL-2.0-only
/* The description of a machine. One that is taken has to come back the same from its own file. */
#include "estimate/hardware.h"
#include "quiet.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(blob__exit) struct blob text = blob__copy(data, size);
	__free char *first = NULL;
	__free char *second = NULL;
	struct hardware hardware, again;
	json_auto_t *json = NULL;

	be_quiet();
	if (hardware__parse(&hardware, &text, "machine"))
		return 0;
	json = hardware__to_json(&hardware);
	blob__exit(&text);
	text.data = json_dumps(json, 0);
	text.len = strlen(text.data);
	if (hardware__parse(&again, &text, "machine"))
		abort();
	first = hardware__describe(&hardware);
	second = hardware__describe(&again);
	if (strcmp(first, second) != 0)
		abort();
	return 0;
}
