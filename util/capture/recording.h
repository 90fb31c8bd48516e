/* SPDX-License-Identifier: GPL-2.0-only */
/* The packets of a capture, on their way into its pcapng file. */
#ifndef CAPTURE_RECORDING_H
#define CAPTURE_RECORDING_H

#include "base/vec.h"
#include "bpf_skel/capture.h"
#include "packet/packets.h"
#include "packet/pcapng.h"

#define PACKETS_FILE "packets.pcapng"

struct recording {
	struct pcapng pcapng;
	const struct prog_type_info *type_info;
	u32 snaplen;
	u64 limit;
	u64 epoch; /* the time of day at which the monotonic clock read 0 */

	u64 nr, size;	      /* the latter as bench will count it */
	u64 cut;	      /* packets that are not whole */
	u64 without_ethernet; /* those to which a replay will add a header that the program sees */
	u64 first_time;	      /* on the monotonic clock */
	VEC(u64) by_cpu;
	struct retvals verdicts;

	struct verdict_name {
		u32 verdict;
		char name[RETVAL_NAME_MAX];
	} names[16]; /* a cache */
	u8 *frame;
};

/* Set ->type_info, ->snaplen and ->limit first. The caller checks @out for errors. */
void recording__start(struct recording *recording, FILE *out);
void recording__exit(struct recording *recording);

/* For what the probes deliver. @data has record->captured bytes. */
void recording__add_run(struct recording *recording, const struct capture_record *record,
			const u8 *data);

/* A pcap_visit_t for somebody else's capture. */
int recording__add_packet(const struct pcap_packet *packet, void *ctx);

/* Whether another packet might be more than bench takes. */
static inline bool recording__is_full(const struct recording *recording)
{
	return recording->size + packet__size(PACKET_MAX_LEN) > PACKETS_MAX_SIZE;
}

/* The CPU that has seen the most packets. */
u32 recording__busiest_cpu(const struct recording *recording);

#endif
