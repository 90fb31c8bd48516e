// SPDX-License-Identifier: GPL-2.0-only
/* Captures: their blocks, link headers and comments. */
#include <sys/mman.h>

#include "packet/packets.h"
#include "quiet.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(packets__exit) struct packets packets = {};
	__close int fd = memfd_create("capture", 0);
	__free char *path = xasprintf("/proc/self/fd/%d", fd);
	const struct packet *packet = NULL;

	be_quiet();
	if (write(fd, data, size) != (ssize_t)size || packets__read_capture(&packets, path))
		return 0;
	packets__spread(&packets, 2, true);
	for (size_t i = 0; i < packets.nr; i++) {
		packet = packets__next(&packets, packet);
		if (packet->len < ETH_HLEN || packet->len > PACKET_MAX_LEN)
			abort();
	}
	return 0;
}
