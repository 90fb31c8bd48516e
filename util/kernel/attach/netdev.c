// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/attach/netdev.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>

#include "base/text.h"

/* Linux 6.6 and 6.7 added these attach types. */
#define ATTACH_TCX_INGRESS    46
#define ATTACH_TCX_EGRESS     47
#define ATTACH_NETKIT_PRIMARY 54
#define ATTACH_NETKIT_PEER    55
#define TCX_MAX_PROGS	      64

struct walk {
	int ifindex;
	netdev_visit_t visit;
	void *ctx;
};

static int walk_xdp(const struct walk *walk)
{
	LIBBPF_OPTS(bpf_xdp_query_opts, xdp);
	int err = bpf_xdp_query(walk->ifindex, 0, &xdp);

	if (xdp.drv_prog_id)
		walk->visit(xdp.drv_prog_id, "xdp", walk->ctx);
	if (xdp.skb_prog_id)
		walk->visit(xdp.skb_prog_id, "xdpgeneric", walk->ctx);
	if (xdp.hw_prog_id)
		walk->visit(xdp.hw_prog_id, "xdpoffload", walk->ctx);
	return err;
}

/* A kernel without the hook refuses the query, and so does any device but netkit's primary one. */
static void walk_tcx(const struct walk *walk, int attach_type, const char *hook)
{
	u32 ids[TCX_MAX_PROGS], nr = ARRAY_SIZE(ids);

	if (bpf_prog_query(walk->ifindex, attach_type, 0, NULL, ids, &nr))
		return;
	for (u32 i = 0; i < nr; i++)
		walk->visit(ids[i], hook, walk->ctx);
}

static struct rtattr *find_attr(struct rtattr *attr, int len, int type)
{
	for (; RTA_OK(attr, len); attr = RTA_NEXT(attr, len)) {
		if ((attr->rta_type & NLA_TYPE_MASK) == type)
			return attr;
	}
	return NULL;
}

static void visit_filter(const struct walk *walk, struct nlmsghdr *message, const char *hook)
{
	struct rtattr *attrs = TCA_RTA(NLMSG_DATA(message));
	struct rtattr *kind = find_attr(attrs, (int)TCA_PAYLOAD(message), TCA_KIND);
	struct rtattr *options = find_attr(attrs, (int)TCA_PAYLOAD(message), TCA_OPTIONS);
	struct rtattr *id;

	if (!kind || !options || !streq(RTA_DATA(kind), "bpf"))
		return;
	id = find_attr(RTA_DATA(options), (int)RTA_PAYLOAD(options), TCA_BPF_ID);
	if (id)
		walk->visit(*(u32 *)RTA_DATA(id), hook, walk->ctx);
}

/* libbpf can query one classic filter by its handle, but cannot list them. */
static int walk_filters(const struct walk *walk, u32 parent, const char *hook)
{
	struct {
		struct nlmsghdr header;
		struct tcmsg tc;
	} request = {
		.header.nlmsg_len = sizeof(request),
		.header.nlmsg_type = RTM_GETTFILTER,
		.header.nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP,
		.tc.tcm_ifindex = walk->ifindex,
		.tc.tcm_parent = parent,
	};
	__close int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	struct nlmsghdr reply[32768 / sizeof(struct nlmsghdr)];
	ssize_t len;

	if (fd < 0 || send(fd, &request, sizeof(request), 0) < 0)
		return -errno;
	while ((len = recv(fd, reply, sizeof(reply), 0)) > 0) {
		for (struct nlmsghdr *at = reply; NLMSG_OK(at, len); at = NLMSG_NEXT(at, len)) {
			if (at->nlmsg_type != RTM_NEWTFILTER)
				return 0;
			visit_filter(walk, at, hook);
		}
	}
	return len ? -errno : 0;
}

int netdev__for_each_prog(int ifindex, netdev_visit_t visit, void *ctx)
{
	const struct walk walk = { ifindex, visit, ctx };
	int err = walk_xdp(&walk);

	if (err)
		return err;
	walk_tcx(&walk, ATTACH_TCX_INGRESS, "tcx/ingress");
	walk_tcx(&walk, ATTACH_TCX_EGRESS, "tcx/egress");
	walk_tcx(&walk, ATTACH_NETKIT_PRIMARY, "netkit/primary");
	walk_tcx(&walk, ATTACH_NETKIT_PEER, "netkit/peer");
	/* An ingress qdisc answers for both of clsact's hooks; callers cope with repeats. */
	return first_of(walk_filters(&walk, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS), "tc/ingress"),
			walk_filters(&walk, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS), "tc/egress"),
			walk_filters(&walk, 0, "tc/root"));
}
