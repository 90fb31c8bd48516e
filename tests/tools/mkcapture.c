// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: mkcapture frame|ether|sll|sll2|raw|pcapng COUNT
 *
 * Writes a capture of UDP packets, whose destination ports go round from 1 to 4. "frame" is the
 * bare bytes of the first.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PORT_AT 23

static uint8_t ip[32] = { 0x45, 0, 0, 32, 0, 0, 0, 0, 64, 17, 0, 0, 10,
			  0,	0, 1, 10, 0, 0, 2, 4, 0,  0,  0, 0, 12 };

static const struct format {
	const char *name;
	uint32_t link_type, header_len;
	uint8_t header[20];
} formats[] = {
	{ "frame", 1, 14, { [12] = 8 } },
	{ "ether", 1, 14, { [12] = 8 } },
	{ "pcapng", 1, 14, { [12] = 8 } },
	{ "sll", 113, 16, { [3] = 1, [5] = 6, [14] = 8 } },
	{ "sll2", 276, 20, { [0] = 8, [7] = 1, [9] = 1, [11] = 6 } },
	{ "raw", 101, 0, {} },
	{},
};

#define PUT(...) fwrite((uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }), 1, stdout)

int main(int argc, char **argv)
{
	const struct format *format = formats;
	uint32_t len, padding;
	int is_ng, is_bare;

	while (argc == 3 && format->name && strcmp(format->name, argv[1]) != 0)
		format++;
	if (argc != 3 || !format->name) {
		fputs("usage: mkcapture frame|ether|sll|sll2|raw|pcapng COUNT\n", stderr);
		return 2;
	}
	is_ng = !strcmp(format->name, "pcapng");
	is_bare = !strcmp(format->name, "frame");
	len = format->header_len + sizeof(ip);
	padding = -len % 4;

	if (is_ng) {
		PUT(0x0a0d0d0a, 28, 0x1a2b3c4d, 1, ~0U, ~0U, 28);
		PUT(1, 20, format->link_type, 65535, 20);
	} else if (!is_bare) {
		PUT(0xa1b2c3d4, 4 << 16 | 2, 0, 0, 65535, format->link_type);
	}
	for (long i = 0, count = strtol(argv[2], NULL, 10); i < count; i++) {
		ip[PORT_AT] = i % 4 + 1;
		if (is_ng)
			PUT(6, 32 + len + padding, 0, 0, 0, len, len);
		else if (!is_bare)
			PUT(0, 0, len, len);
		fwrite(format->header, 1, format->header_len, stdout);
		fwrite(ip, 1, sizeof(ip), stdout);
		if (is_ng) {
			fwrite("\0\0\0", 1, padding, stdout);
			PUT(32 + len + padding);
		}
	}
	return fflush(stdout) != 0;
}
