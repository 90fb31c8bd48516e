// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/devices.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base/hashmap.h"
#include "kernel/reach.h"

#define LOOPBACK_IFINDEX 1
#define DEVICES_MAX	 4096
#define QUEUES_MAX	 4096

/* Of Linux 6.7, whose netkit is the one kind of device that needs no module. */
#define NETKIT_PEER_INFO 1
#define NETKIT_MODE	 5
#define NETKIT_MODE_L2	 0
#define NETKIT_MODE_L3	 1 /* it has the address that no other can be given: all zeroes */

struct wanted_device {
	u32 ifindex, nr_queues;
	const u8 *address; /* of the first packet that is for this host, or NULL */
};

struct wanted_devices {
	VEC(struct wanted_device) all;
	struct hashmap by_ifindex;
};

static void wanted_devices__exit(struct wanted_devices *wanted)
{
	vec__free(&wanted->all);
	hashmap__exit(&wanted->by_ifindex);
}

static bool is_unicast(const struct packet *packet)
{
	return !(*packet->data & 1);
}

static void want(struct wanted_devices *wanted, u32 ifindex, u32 queue, const struct packet *packet)
{
	struct wanted_device *device = hashmap__item(&wanted->by_ifindex, &wanted->all, ifindex);

	if (ifindex <= LOOPBACK_IFINDEX)
		return;
	if (!device)
		device = hashmap__push(&wanted->by_ifindex, &wanted->all, ifindex);
	device->ifindex = ifindex;
	if (queue < QUEUES_MAX)
		device->nr_queues = MAX(device->nr_queues, queue + 1);
	if (!device->address && is_unicast(packet) && !packet->for_other_host)
		device->address = packet->data;
}

/* The ingress_ifindex of an skb is only a number. */
static void want_input(struct wanted_devices *wanted, const struct input *input, bool for_xdp)
{
	if (!input->packets)
		return;
	packets__for_each(input->packets, packet) {
		struct run_context merged;
		const struct run_context *context = input__for_run(input, packet, &merged).context;

		if (context && for_xdp)
			want(wanted, context->ingress_ifindex, context->rx_queue_index, packet);
		else if (context)
			want(wanted, context->ifindex, 0, packet);
	}
}

static bool wants_zero_address(const struct wanted_device *device)
{
	return device->address && !memcmp(device->address, (u8[ETH_ALEN]){}, ETH_ALEN);
}

/* A netkit device comes with a peer, which must not take an index that is wanted. */
static int create_device(int fd, const struct wanted_device *device, int peer_ifindex)
{
	struct netkit_data {
		struct rtattr peer_head;
		struct ifinfomsg peer;
		struct rtattr mode_head;
		u32 mode;
	};
	struct link_info {
		struct rtattr kind_head;
		char kind[8];
		struct rtattr data_head;
		struct netkit_data data;
	};
	struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
		struct rtattr queues_head;
		u32 queues;
		struct rtattr info_head;
		struct link_info info;
	} request = {
		{ .nlmsg_len = sizeof(request),
		  .nlmsg_type = RTM_NEWLINK,
		  .nlmsg_flags = NLM_F_REQUEST | NLM_F_CREATE | NLM_F_EXCL | NLM_F_ACK },
		{ .ifi_index = (int)device->ifindex },
		{ RTA_LENGTH(sizeof(u32)), IFLA_NUM_RX_QUEUES },
		MAX(device->nr_queues, 1),
		{ RTA_LENGTH(sizeof(struct link_info)), IFLA_LINKINFO },
		{ { RTA_LENGTH(sizeof("netkit")), IFLA_INFO_KIND },
		  "netkit",
		  { RTA_LENGTH(sizeof(struct netkit_data)), IFLA_INFO_DATA },
		  { { RTA_LENGTH(sizeof(struct ifinfomsg)), NETKIT_PEER_INFO },
		    { .ifi_index = peer_ifindex },
		    { RTA_LENGTH(sizeof(u32)), NETKIT_MODE },
		    wants_zero_address(device) ? NETKIT_MODE_L3 : NETKIT_MODE_L2 } },
	};
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} reply;

	if (send(fd, &request, sizeof(request), 0) < 0 || recv(fd, &reply, sizeof(reply), 0) < 0)
		return -errno;
	return reply.result.error;
}

/* A test run gives a packet the type PACKET_HOST only if it is sent to the device's address. */
static void set_address(int fd, const struct wanted_device *device)
{
	struct ifreq request = { .ifr_hwaddr.sa_family = ARPHRD_ETHER };

	if (!device->address || !if_indextoname(device->ifindex, request.ifr_name))
		return;
	memcpy(request.ifr_hwaddr.sa_data, device->address, ETH_ALEN);
	ioctl(fd, SIOCSIFHWADDR, &request);
}

void devices__create(const struct suite *suite)
{
	__cleanup(wanted_devices__exit) struct wanted_devices wanted = {};
	__close int fd = -1;

	for (int for_xdp = 0; for_xdp <= 1; for_xdp++) {
		vec__for_each(&suite->scenarios, scenario) {
			want_input(&wanted, &scenario->input, for_xdp);
			vec__for_each(&scenario->setups, setup)
				want_input(&wanted, &setup->input, for_xdp);
		}
	}
	if (wanted.all.nr)
		fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	for (size_t i = 0; i < MIN(wanted.all.nr, DEVICES_MAX); i++) {
		int err = create_device(fd, &wanted.all.items[i], INT_MAX - (int)i);

		if (err == -EOPNOTSUPP)
			break;
		if (!err)
			set_address(fd, &wanted.all.items[i]);
	}
}

size_t devices__count_mistyped(const struct input *input)
{
	__close int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq device = {};
	size_t mistyped = 0;
	bool exists = false;
	u32 ifindex = 0;

	packets__for_each(input->packets, packet) {
		struct run_context merged;
		const struct run_context *context = input__for_run(input, packet, &merged).context;

		if (!context || !is_unicast(packet))
			continue;
		if (ifindex != context->ifindex) {
			ifindex = context->ifindex;
			exists = if_indextoname(ifindex, device.ifr_name) &&
				 !ioctl(fd, SIOCGIFHWADDR, &device);
		}
		mistyped += exists &&
			    packet->for_other_host ==
				    !memcmp(packet->data, device.ifr_hwaddr.sa_data, ETH_ALEN);
	}
	return mistyped;
}

static bool is_load(const struct bpf_insn *insn, int size, int offset)
{
	return insn->code == (BPF_LDX | BPF_MEM | size) && (offset < 0 || insn->off == offset);
}

/*
 * The verifier turns a read of the device's index, or of the queue's, into a walk along the kernel's
 * pointers in one register, with or without a check for NULL.
 * The first members of those structs have kept their places for years.
 */
static u32 find_read(const struct bpf_insn insn[3], bool is_xdp)
{
	const int xdp_buff_rxq = 32, rxq_dev = 0, rxq_queue_index = 8, sk_buff_dev = 16;
	const struct bpf_insn *next = insn + 1 + (insn[1].code == (BPF_JMP | BPF_JEQ | BPF_K));

	if (!is_load(insn, BPF_DW, is_xdp ? xdp_buff_rxq : sk_buff_dev) ||
	    insn->src_reg == BPF_REG_10 || next->src_reg != insn->dst_reg ||
	    next->dst_reg != insn->dst_reg)
		return 0;
	if (is_xdp && is_load(next, BPF_W, rxq_queue_index))
		return READS_QUEUE;
	if (is_xdp)
		return is_load(next, BPF_DW, rxq_dev) ? READS_DEVICE : 0;
	return is_load(next, BPF_W, -1) ? READS_DEVICE : 0;
}

/* skb->pkt_type is the low three bits of a byte that comes after skb->cb and the lengths. */
static bool is_pkt_type_read(const struct bpf_insn insn[2])
{
	return is_load(insn, BPF_B, -1) && insn->off >= 112 && insn->off <= 160 &&
	       insn[1].code == (BPF_ALU | BPF_AND | BPF_K) && insn[1].imm == 7;
}

/* If the kernel keeps the instructions from us, the program may read both. */
static u32 find_reads(u32 prog_id, bool is_xdp)
{
	size_t nr;
	__free struct bpf_insn *insns = prog__read_insns(prog_id, &nr);
	u32 reads = 0;

	if (!insns)
		return READS_DEVICE | READS_QUEUE;
	for (size_t i = 0; i + 2 < nr; i++) {
		reads |= find_read(insns + i, is_xdp);
		if (!is_xdp && is_pkt_type_read(insns + i))
			reads |= READS_DEVICE;
	}
	return reads;
}

u32 devices__find_reads(u32 prog_id, enum bpf_prog_type type)
{
	__cleanup(reach__exit) struct reach reach = {};
	u32 reads = 0;

	reach__add(&reach, prog_id);
	vec__for_each(&reach.progs, id)
		reads |= find_reads(*id, type == BPF_PROG_TYPE_XDP);
	return reach.partial ? READS_DEVICE | READS_QUEUE : reads;
}
