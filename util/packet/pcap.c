// SPDX-License-Identifier: GPL-2.0-only
#include "packet/pcap.h"

#include <byteswap.h>
#include <math.h>

#include "base/clock.h"
#include "base/files_in_use.h"
#include "base/log.h"
#include "base/vec.h"
#include "packet/joined_file.h"
#include "packet/packets.h"

#define PCAP_MAGIC_USEC 0xa1b2c3d4
#define PCAP_MAGIC_NSEC 0xa1b23c4d
#define PCAP_HAS_FCS	(1U << 26) /* in the link type */

#define BLOCK_MAX      (16U << 20)
#define INTERFACES_MAX 65536

/* A small compressed file can hold gigabytes that are no packets, and take minutes to read. */
#define SKIPPED_MAX	 (64 * MIB)
#define SKIPPED_PER_BYTE 8 /* more for each byte of a frame, since small ones have long comments */

struct pcap_interface {
	u32 link_type;
	u32 snaplen;
	u32 fcs_len;		/* of the checksum at the end of each packet */
	long double resolution; /* of its timestamps, in nanoseconds */
};

struct pcap_reader {
	struct joined_file *file;
	bool is_ng, swapped;
	VEC(struct pcap_interface) interfaces;
	u8 *block; /* the part of the file that was read last */
	size_t room;

	pcap_visit_t visit;
	void *ctx;
	int stopped; /* what the visitor has returned */
	u8 frame[PACKET_MAX_LEN];
	char comment[PCAP_COMMENT_MAX];

	u64 file_bytes, frame_bytes;
	size_t seen, misfits, foreign, long_comments;
	u32 foreign_type;
};

static void pcap_reader__free(struct pcap_reader *reader)
{
	if (reader->file)
		joined_file__close(reader->file);
	vec__free(&reader->interfaces);
	free(reader->block);
	free(reader);
}
DEFINE_CLEANUP(struct pcap_reader, pcap_reader__free)

/* From here on, -EILSEQ stands for a file that is cut short or damaged. explain() reports it. */
static int fill(struct pcap_reader *reader, size_t len)
{
	if (len > BLOCK_MAX)
		return -EILSEQ;
	reader->file_bytes += len;
	if (reader->file_bytes > SKIPPED_MAX + SKIPPED_PER_BYTE * reader->frame_bytes)
		return -EFBIG;
	if (len >= reader->room) {
		reader->room = len + 1;
		reader->block = xreallocarray(reader->block, reader->room, 1);
	}
	return joined_file__read(reader->file, reader->block, len);
}

static u32 u32_at(const struct pcap_reader *reader, size_t at)
{
	u32 value;

	memcpy(&value, reader->block + at, sizeof(value));
	return reader->swapped ? bswap_32(value) : value;
}

static u16 u16_at(const struct pcap_reader *reader, size_t at)
{
	u16 value;

	memcpy(&value, reader->block + at, sizeof(value));
	return reader->swapped ? bswap_16(value) : value;
}

static int deliver(struct pcap_reader *reader, const struct pcap_interface *interface,
		   const u8 *data, u32 len, u32 wire_len, long double timestamp)
{
	struct link_packet from = { interface->link_type, data, len, reader->swapped };
	struct pcap_packet packet = {
		.number = ++reader->seen,
		.frame = reader->frame,
		.time = (u64)MIN(timestamp * interface->resolution, (long double)LLONG_MAX),
		.comment = reader->comment,
	};
	int frame_len;

	/* A packet that was captured only in part has lost its checksum already. */
	wire_len = MAX(wire_len, len);
	wire_len -= MIN(wire_len, interface->fcs_len);
	from.len = MIN(len, wire_len);

	frame_len = link_packet__to_frame(&from, reader->frame);
	if (frame_len == -EPROTONOSUPPORT) {
		reader->foreign++;
		reader->foreign_type = interface->link_type;
	} else if (frame_len < 0) {
		reader->misfits++;
	} else {
		packet.len = frame_len;
		packet.wire_len = MIN((u64)packet.len + wire_len - from.len, UINT_MAX);
		reader->frame_bytes += packet.len;
		reader->stopped = reader->visit(&packet, reader->ctx);
	}
	*reader->comment = '\0';
	return 0;
}

/* Sets the byte order if the block starts with @magic in either. */
static bool starts_with(struct pcap_reader *reader, u32 magic)
{
	if (u32_at(reader, 0) == bswap_32(magic))
		reader->swapped = !reader->swapped;
	return u32_at(reader, 0) == magic;
}

static int read_pcap_header(struct pcap_reader *reader, u64 resolution)
{
	int err = fill(reader, 20);
	struct pcap_interface *interface;
	u32 link;

	if (err)
		return err;
	reader->is_ng = false;
	reader->interfaces.nr = 0;
	link = u32_at(reader, 16);
	interface = vec__push(&reader->interfaces);
	*interface = (struct pcap_interface){ .link_type = link & 0xffff,
					      .resolution = resolution };
	if (link & PCAP_HAS_FCS)
		interface->fcs_len = (link >> 28) * sizeof(u16);
	return 0;
}

static int read_pcap_packet(struct pcap_reader *reader, u32 seconds)
{
	const struct pcap_interface *interface = reader->interfaces.items;
	int err = fill(reader, 12);
	long double timestamp;
	u32 len, wire_len;

	if (err)
		return err;
	timestamp = seconds * (NSEC_PER_SEC / interface->resolution) + u32_at(reader, 0);
	len = u32_at(reader, 4);
	wire_len = u32_at(reader, 8);
	return first_of(fill(reader, len),
			deliver(reader, interface, reader->block, len, wire_len, timestamp));
}

struct option_cursor {
	size_t next, end; /* in the block */
	u16 code, len;
	const u8 *value;
};

static bool next_option(const struct pcap_reader *reader, struct option_cursor *option)
{
	if (option->next + 4 > option->end)
		return false;
	option->code = u16_at(reader, option->next);
	option->len = u16_at(reader, option->next + 2);
	option->value = reader->block + option->next + 4;
	option->next += 4 + roundup(option->len, 4);
	return option->code != PCAPNG_END && option->next <= option->end;
}

/* The format's text says bits and its example has bytes, so files have either. */
static u32 fcs_bytes(u8 declared)
{
	return declared < 8 ? declared : declared / 8;
}

static int parse_interface(struct pcap_reader *reader, size_t len)
{
	struct option_cursor option = { .next = 8, .end = len };
	struct pcap_interface *interface;

	if (len < option.next || reader->interfaces.nr == INTERFACES_MAX)
		return -EILSEQ;
	interface = vec__push(&reader->interfaces);
	*interface = (struct pcap_interface){ u16_at(reader, 0), u32_at(reader, 4),
					      .resolution = NSEC_PER_USEC };
	while (next_option(reader, &option)) {
		if (option.code == PCAPNG_IF_RESOLUTION && option.len)
			interface->resolution = NSEC_PER_SEC / powl(*option.value & 0x80 ? 2 : 10,
								    *option.value & 0x7f);
		if (option.code == PCAPNG_IF_FCS_LEN && option.len)
			interface->fcs_len = fcs_bytes(*option.value);
	}
	return 0;
}

/* A packet's flags can give the length of its checksum, over what @interface says. */
static void parse_packet_options(struct pcap_reader *reader, struct option_cursor option,
				 struct pcap_interface *interface)
{
	size_t used = 0;

	while (next_option(reader, &option)) {
		if (option.code == PCAPNG_COMMENT && used < PCAP_COMMENT_MAX)
			used += snprintf(reader->comment + used, PCAP_COMMENT_MAX - used, "%s%.*s",
					 used ? " " : "", option.len, option.value);
		if (option.code == PCAPNG_PACKET_FLAGS && option.len == sizeof(u32)) {
			u32 flags = u32_at(reader, option.value - reader->block);

			interface->fcs_len = (flags >> 5 & 0xf) ?: interface->fcs_len;
		}
	}
	reader->long_comments += used >= PCAP_COMMENT_MAX;
}

static int parse_packet(struct pcap_reader *reader, size_t len, bool is_old)
{
	const size_t data_at = 20;
	struct option_cursor options = { .end = len };
	struct pcap_interface interface;
	u32 index;

	if (len < data_at || u32_at(reader, 12) > len - data_at)
		return -EILSEQ;
	index = is_old ? u16_at(reader, 0) : u32_at(reader, 0);
	if (index >= reader->interfaces.nr)
		return -EILSEQ;
	interface = reader->interfaces.items[index];
	options.next = data_at + roundup(u32_at(reader, 12), 4);
	parse_packet_options(reader, options, &interface);
	return deliver(reader, &interface, reader->block + data_at, u32_at(reader, 12),
		       u32_at(reader, 16), (u64)u32_at(reader, 4) << 32 | u32_at(reader, 8));
}

static int parse_simple_packet(struct pcap_reader *reader, size_t len)
{
	const struct pcap_interface *interface = reader->interfaces.items;
	u32 wire_len, captured;

	if (len < 4 || !reader->interfaces.nr)
		return -EILSEQ;
	wire_len = u32_at(reader, 0);
	captured = MIN(wire_len, interface->snaplen ?: wire_len);
	return deliver(reader, interface, reader->block + 4, MIN(captured, len - 4), wire_len, 0);
}

/* Reads the rest of a block of @total bytes, @done of which are read, and checks its end. */
static int read_body(struct pcap_reader *reader, u32 total, u32 done)
{
	int err;

	if (total < done + 4 || total % 4)
		return -EILSEQ;
	err = fill(reader, total - done);
	if (err)
		return err;
	/* A block ends with its length once more. */
	return u32_at(reader, total - done - 4) == total ? 0 : -EILSEQ;
}

static int read_section(struct pcap_reader *reader)
{
	int err = fill(reader, 8);

	if (err)
		return err;
	if (u32_at(reader, 4) != PCAPNG_BYTE_ORDER)
		reader->swapped = !reader->swapped;
	if (u32_at(reader, 4) != PCAPNG_BYTE_ORDER)
		return -EILSEQ;
	reader->is_ng = true;
	reader->interfaces.nr = 0;
	return read_body(reader, u32_at(reader, 0), 12);
}

static int read_block(struct pcap_reader *reader, u32 type)
{
	int err = fill(reader, 4);
	u32 total = err ? 0 : u32_at(reader, 0);

	err = err ?: read_body(reader, total, 8);
	if (err)
		return err;
	switch (type) {
	case PCAPNG_INTERFACE:
		return parse_interface(reader, total - 12);
	case PCAPNG_PACKET:
	case PCAPNG_OLD_PACKET:
		return parse_packet(reader, total - 12, type == PCAPNG_OLD_PACKET);
	case PCAPNG_SIMPLE_PACKET:
		return parse_simple_packet(reader, total - 12);
	default:
		return 0;
	}
}

/* Another file may start wherever a packet may. As timestamps, pcap's magics are rare seconds. */
static int read_next(struct pcap_reader *reader)
{
	int err = fill(reader, 4);

	if (err)
		return err;
	if (starts_with(reader, PCAPNG_SECTION))
		return read_section(reader);
	if (starts_with(reader, PCAP_MAGIC_USEC))
		return read_pcap_header(reader, NSEC_PER_USEC);
	if (starts_with(reader, PCAP_MAGIC_NSEC))
		return read_pcap_header(reader, 1);
	if (reader->is_ng)
		return read_block(reader, u32_at(reader, 0));
	return reader->interfaces.nr ? read_pcap_packet(reader, u32_at(reader, 0)) : -EILSEQ;
}

static int read_all(struct pcap_reader *reader)
{
	while (!reader->stopped) {
		int more = joined_file__has_more(reader->file);
		int err = more > 0 ? read_next(reader) : more;

		if (err || !more)
			return err;
	}
	return 0;
}

static int explain(const struct pcap_reader *reader, const char *path, int err)
{
	if (err == -EFBIG)
		return pr_err(
			err,
			"the capture '%s' has too much that is no packet to run: the limit is %lu MiB" HINT
			"'tcpdump -r FILE -w PACKETS' keeps only the packets",
			path, SKIPPED_MAX / MIB);
	if (err && err != -EILSEQ)
		return pr_err(-EIO, "cannot read the capture '%s': %s", path, strerror(-err));
	if (err && !reader->is_ng && !reader->interfaces.nr)
		return pr_err(-EINVAL,
			      "'%s' is not a whole pcap or pcapng file" HINT
			      "the raw bytes of one frame go with --data; of compressed files, "
			      "only gzip's are read",
			      path);
	if (err)
		return pr_err(-EINVAL,
			      "the capture '%s' is cut short or damaged after %zu packets" HINT
			      "'tcpdump -r FILE -w WHOLE' keeps those",
			      path, reader->seen);
	if (reader->foreign && reader->foreign == reader->seen)
		return pr_err(
			-EINVAL,
			"the capture '%s' has link type %u, which cannot be made into Ethernet" HINT
			"capture on an Ethernet device, or with 'tcpdump -i any'",
			path, reader->foreign_type);
	return 0;
}

static void add_doubts(const struct pcap_reader *reader, const char *path, struct doubts *doubts)
{
	if (reader->foreign)
		doubts__add(
			doubts, DOUBT_INPUT,
			"%zu of the %zu packets of '%s' are left out: link type %u cannot be made into Ethernet",
			reader->foreign, reader->seen, path, reader->foreign_type);
	if (reader->misfits)
		doubts__add(
			doubts, DOUBT_INPUT,
			"%zu of the %zu packets of '%s' are left out: they lack a header, hold nothing that Ethernet carries, or have over %d bytes",
			reader->misfits, reader->seen, path, PACKET_MAX_LEN);
	if (reader->long_comments)
		doubts__add(
			doubts, DOUBT_INPUT,
			"%zu of the %zu packets of '%s' have over %d bytes of comments, and a context or verdict after those is not read",
			reader->long_comments, reader->seen, path, PCAP_COMMENT_MAX - 1);
}

int pcap__read(const char *path, pcap_visit_t visit, void *ctx, struct doubts *doubts)
{
	__cleanup(pcap_reader__free_p) struct pcap_reader *reader = xcalloc(1, sizeof(*reader));
	int err;

	if (files__note_input(path))
		return -EINVAL;
	reader->visit = visit;
	reader->ctx = ctx;
	reader->file = joined_file__open(path);
	if (!reader->file)
		return pr_errno("cannot read the capture '%s'", path);
	err = read_all(reader);
	add_doubts(reader, path, doubts);
	return reader->stopped < 0 ? reader->stopped : explain(reader, path, err);
}
