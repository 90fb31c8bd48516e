// SPDX-License-Identifier: GPL-2.0-only
/* What a command in the guest can send back, and the names that it is given. */
#include "vm/files/host_files.h"
#include "vm/files/piece.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__free char *text = xstrndup((const char *)data, size);
	__cleanup(blob__exit) struct blob output = piece__decode(text);
	__free char *path = guest_path(text);
	__free char *again = guest_path(path);

	if (output.len > size || *path != '/' || strstr(path, "/../") || strcmp(path, again) != 0)
		abort();
	return 0;
}
