// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/test_run.h"

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/netfilter.h>
#include <linux/if_ether.h>

#include "base/clock.h"
#include "base/text.h"

#define RAW_TP_CONTEXT	(RUN_CONTEXT_ARGS * sizeof(u64))
#define SYSCALL_CONTEXT 1024

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const tc_verdicts[] = {
	"TC_ACT_UNSPEC", "TC_ACT_OK",	  "TC_ACT_RECLASSIFY", "TC_ACT_SHOT",	  "TC_ACT_PIPE",
	"TC_ACT_STOLEN", "TC_ACT_QUEUED", "TC_ACT_REPEAT",     "TC_ACT_REDIRECT", NULL,
};
static const char *const bpf_verdicts[] = { "BPF_OK", "1", "BPF_DROP",	   "3", "4",
					    "5",      "6", "BPF_REDIRECT", NULL };

static const struct prog_type_info type_infos[] = {
	{ .load.type = BPF_PROG_TYPE_XDP,
	  .verdicts = NAMES("XDP_ABORTED", "XDP_DROP", "XDP_PASS", "XDP_TX", "XDP_REDIRECT"),
	  .load.pass = XDP_PASS },
	{ .load.type = BPF_PROG_TYPE_SCHED_CLS, .verdicts = tc_verdicts, .first_verdict = -1 },
	{ .load.type = BPF_PROG_TYPE_SCHED_ACT, .verdicts = tc_verdicts, .first_verdict = -1 },
	{ .load.type = BPF_PROG_TYPE_SOCKET_FILTER },
	{ .load.type = BPF_PROG_TYPE_CGROUP_SKB,
	  .verdicts = NAMES("drop", "allow"),
	  .load.pass = 1 },
	{ .load.type = BPF_PROG_TYPE_LWT_IN, .verdicts = bpf_verdicts },
	{ .load.type = BPF_PROG_TYPE_LWT_OUT, .verdicts = bpf_verdicts },
	{ .load.type = BPF_PROG_TYPE_LWT_XMIT, .verdicts = bpf_verdicts },
	{ .load.type = BPF_PROG_TYPE_LWT_SEG6LOCAL, .verdicts = bpf_verdicts },
	{ .load.type = BPF_PROG_TYPE_FLOW_DISSECTOR, .verdicts = bpf_verdicts },
	{ .load.type = BPF_PROG_TYPE_SK_LOOKUP,
	  .input = INPUT_CONNECTION,
	  .verdicts = NAMES("SK_DROP", "SK_PASS"),
	  .load.attach_type = BPF_SK_LOOKUP,
	  .load.pass = SK_PASS },
	{ .load.type = TYPE_NETFILTER,
	  .input = INPUT_IP,
	  .verdicts = NAMES("NF_DROP", "NF_ACCEPT"),
	  .load.attach_type = ATTACH_NETFILTER,
	  .load.pass = 1 },
	{ .load.type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	  .input = INPUT_ZEROES,
	  .context_size = RAW_TP_CONTEXT },
	{ .load.type = BPF_PROG_TYPE_SYSCALL,
	  .input = INPUT_ZEROES,
	  .context_size = SYSCALL_CONTEXT },
};

const struct prog_type_info *prog_type_info__find(enum bpf_prog_type type)
{
	for (size_t i = 0; i < ARRAY_SIZE(type_infos); i++) {
		if (type_infos[i].load.type == (int)type)
			return &type_infos[i];
	}
	return NULL;
}

char *test_run__why_unsupported(enum bpf_prog_type type)
{
	if (type == BPF_PROG_TYPE_UNSPEC)
		return xstrdup("the name of its section gives no type; give it one with --type");
	/* For tracing programs it has a test run that succeeds, and does not run them. */
	return xasprintf("the kernel cannot test-run %s programs",
			 libbpf_bpf_prog_type_str(type) ?: "such");
}

bool prog_type_info__is_known_to_kernel(const struct prog_type_info *type_info)
{
	__close int fd = synthetic_prog__load_adds(&type_info->load, 0);

	return fd != -EINVAL;
}

/* clang-format off */
#define CONTEXT_MEMBERS(X)                                                                       \
	X(args, u64) X(cb, u32) X(gso_segs, u32) X(gso_size, u32) X(hwtstamp, u64) X(ifindex, u32) \
	X(ingress_ifindex, u32) X(mark, u32) X(priority, u32) X(rx_queue_index, u32)               \
	X(tstamp, u64) X(wire_len, u32)
#define MEMBER_NAME(name, type) #name,
#define MEMBER_PLACE(name, type) \
	{ offsetof(struct run_context, name), sizeof(type), sizeof(((struct run_context *)0)->name) },
/* clang-format on */

const char *const run_context_names[] = { CONTEXT_MEMBERS(MEMBER_NAME) NULL };

void *run_context__member(struct run_context *context, const char *name, size_t *size)
{
	static const struct {
		size_t offset, size, whole_size;
	} places[] = { CONTEXT_MEMBERS(MEMBER_PLACE) };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *rest = text__after(name, run_context_names[i]);
		size_t nr = places[i].whole_size / places[i].size;

		for (size_t at = 0; rest && at < nr; at++) {
			char index[NUMBER_MAX];

			snprintf(index, sizeof(index), "[%zu]", at);
			*size = places[i].size;
			if (streq(rest, nr > 1 ? index : ""))
				return (u8 *)context + places[i].offset + at * places[i].size;
		}
	}
	return NULL;
}

bool prog_type_info__takes(const struct prog_type_info *type_info, const char *name)
{
	if (type_info->input == INPUT_ZEROES || text__after(name, "args"))
		return type_info->input == INPUT_ZEROES && text__after(name, "args");
	if (type_info->load.type == BPF_PROG_TYPE_XDP)
		return streq(name, "ingress_ifindex") || streq(name, "rx_queue_index");
	return type_info->input == INPUT_FRAME && !streq(name, "rx_queue_index") &&
	       type_info->load.type != BPF_PROG_TYPE_FLOW_DISSECTOR;
}

/* The start of the kernel's struct nf_hook_state. Left to itself, it calls any packet IPv4. */
struct hook_state {
	u8 hook, family;
};

static int find_hook(const u8 *frame, struct hook_state *state)
{
	u16 protocol = frame__protocol(frame);

	*state = (struct hook_state){ NF_INET_LOCAL_OUT,
				      protocol == ETH_P_IP ? NFPROTO_IPV4 : NFPROTO_IPV6 };
	return protocol == ETH_P_IP || protocol == ETH_P_IPV6 ? 0 : -EINVAL;
}

static int find_connection(const u8 *frame, u32 frame_len, struct bpf_sk_lookup *lookup)
{
	const u8 *ip = frame + ETH_HLEN, *ports;
	u16 protocol = frame__protocol(frame);
	size_t len = frame_len - ETH_HLEN;
	struct ipv6hdr v6;
	struct iphdr v4;

	memset(lookup, 0, sizeof(*lookup));
	if (protocol == ETH_P_IP && len >= sizeof(v4)) {
		memcpy(&v4, ip, sizeof(v4));
		lookup->family = AF_INET;
		lookup->protocol = v4.protocol;
		lookup->remote_ip4 = v4.saddr;
		lookup->local_ip4 = v4.daddr;
		ports = ip + 4L * v4.ihl;
	} else if (protocol == ETH_P_IPV6 && len >= sizeof(v6)) {
		memcpy(&v6, ip, sizeof(v6));
		lookup->family = AF_INET6;
		lookup->protocol = v6.nexthdr;
		memcpy(lookup->remote_ip6, &v6.saddr, sizeof(v6.saddr));
		memcpy(lookup->local_ip6, &v6.daddr, sizeof(v6.daddr));
		ports = ip + sizeof(v6);
	} else {
		return -EINVAL;
	}
	if (ports + 4 > ip + len ||
	    (lookup->protocol != IPPROTO_TCP && lookup->protocol != IPPROTO_UDP))
		return -EINVAL;
	lookup->remote_port = htons(ports[0] << 8 | ports[1]);
	lookup->local_port = ports[2] << 8 | ports[3];
	return 0;
}

static int run_on_args(const struct prog_type_info *type_info, int fd,
		       const struct run_context *given, struct run_result *result)
{
	u8 context[SYSCALL_CONTEXT] = {}; /* anew, since a syscall program may write to it */
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = context,
		    .ctx_size_in = type_info->context_size);
	u64 start;
	int err;

	if (given)
		memcpy(context, given->args, sizeof(given->args));
	start = clock__now();
	err = bpf_prog_test_run_opts(fd, &opts);
	result->time = clock__now() - start;
	result->verdict = opts.retval;
	return err;
}

union kernel_context {
	struct __sk_buff skb;
	struct xdp_md xdp;
	struct bpf_sk_lookup lookup;
	struct hook_state hook;
};

/* Returns the size of the context, which is 0 if the kernel is to make its own, or an error. */
static int make_context(const struct prog_type_info *type_info, const struct run_input *input,
			union kernel_context *context)
{
	const struct run_context *given = input->context;

	if (type_info->input == INPUT_CONNECTION)
		return find_connection(input->frame, input->len, &context->lookup) ?:
			       (int)sizeof(context->lookup);
	if (type_info->input == INPUT_IP)
		return find_hook(input->frame, &context->hook) ?: (int)sizeof(context->hook);
	if (!given || type_info->load.type == BPF_PROG_TYPE_FLOW_DISSECTOR)
		return 0;
	if (type_info->load.type == BPF_PROG_TYPE_XDP) {
		context->xdp = (struct xdp_md){ .data_end = input->len,
						.ingress_ifindex = given->ingress_ifindex,
						.rx_queue_index = given->rx_queue_index };
		return sizeof(context->xdp);
	}
	memset(&context->skb, 0, sizeof(context->skb));
	context->skb.mark = given->mark;
	context->skb.priority = given->priority;
	context->skb.ingress_ifindex = given->ingress_ifindex;
	context->skb.ifindex = given->ifindex;
	memcpy(context->skb.cb, given->cb, sizeof(given->cb));
	context->skb.tstamp = given->tstamp;
	context->skb.wire_len = given->wire_len;
	context->skb.gso_segs = given->gso_segs;
	context->skb.gso_size = given->gso_size;
	context->skb.hwtstamp = given->hwtstamp;
	return sizeof(context->skb);
}

/* The kernel takes only a device and a queue that exist. Returns false if there is nothing to try. */
static bool use_stand_in(bool is_xdp, int err, union kernel_context *context,
			 struct run_result *result)
{
	if (is_xdp && err == -ENODEV) {
		result->missing_device = take(context->xdp.ingress_ifindex, 0);
		result->missing_queue = take(context->xdp.rx_queue_index, 0);
	} else if (is_xdp && err == -EINVAL) {
		result->missing_queue = take(context->xdp.rx_queue_index, 0);
	} else if (err == -ENODEV) {
		result->missing_device = take(context->skb.ifindex, 0);
	}
	return result->missing_device || result->missing_queue;
}

static int run_on_packet(const struct prog_type_info *type_info, int fd,
			 const struct run_input *input, struct bpf_test_run_opts *opts,
			 struct run_result *result)
{
	u32 skip = type_info->input == INPUT_IP ? ETH_HLEN : 0;
	union kernel_context context;
	int size = make_context(type_info, input, &context), err;

	if (size < 0)
		return size;
	opts->ctx_in = size ? &context : NULL;
	opts->ctx_size_in = size;
	if (type_info->input != INPUT_CONNECTION) {
		opts->data_in = input->frame + skip;
		opts->data_size_in = input->len - skip;
	}
	err = bpf_prog_test_run_opts(fd, opts);
	if (err && size && type_info->input == INPUT_FRAME &&
	    use_stand_in(type_info->load.type == BPF_PROG_TYPE_XDP, err, &context, result))
		err = bpf_prog_test_run_opts(fd, opts);
	result->verdict = opts->retval;
	result->time = opts->duration;
	opts->ctx_in = NULL;
	return err;
}

struct run_request {
	const struct prog_type_info *type_info;
	int fd;
	const struct run_input *input;
	struct bpf_test_run_opts *opts;
	struct run_result *result;
};

static int make_run(void *ctx)
{
	const struct run_request *run = ctx;

	*run->result = (struct run_result){};
	if (run->type_info->input == INPUT_ZEROES)
		return run_on_args(run->type_info, run->fd, run->input->context, run->result);
	return run_on_packet(run->type_info, run->fd, run->input, run->opts, run->result);
}

int test_run__once(const struct prog_type_info *type_info, int fd, const struct run_input *input,
		   struct run_result *result)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .repeat = 1);

	return on_cpu__call(input->cpu, make_run,
			    &(struct run_request){ type_info, fd, input, &opts, result });
}

int test_run__output(const struct prog_type_info *type_info, int fd, const struct run_input *input,
		     u8 *out, u32 *len, struct run_result *result)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .repeat = 1, .data_out = out, .data_size_out = *len);
	int err = on_cpu__call(input->cpu, make_run,
			       &(struct run_request){ type_info, fd, input, &opts, result });

	*len = opts.data_size_out;
	return err;
}

static bool find_verdict(const struct prog_type_info *type_info, const char *name, u32 *verdict)
{
	for (int i = 0; type_info->verdicts && type_info->verdicts[i]; i++) {
		*verdict = type_info->first_verdict + i;
		if (streq(type_info->verdicts[i], name))
			return true;
	}
	return false;
}

int prog_type_info__parse_verdict(const struct prog_type_info *type_info, const char *text,
				  u32 *verdict)
{
	bool negative = *text == '-';
	u64 number;

	if (!text__to_u64(text + negative, 0, &number) && number <= UINT32_MAX) {
		*verdict = negative ? -number : number;
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(type_infos); i++) {
		if (find_verdict(type_info ?: &type_infos[i], text, verdict))
			return 0;
	}
	return -EINVAL;
}

void prog_type_info__name_verdict(const struct prog_type_info *type_info, u32 verdict,
				  char name[RETVAL_NAME_MAX])
{
	snprintf(name, RETVAL_NAME_MAX, "%d", (int)verdict);
	for (int i = 0; type_info->verdicts && type_info->verdicts[i]; i++) {
		if (type_info->first_verdict + i == (int)verdict)
			snprintf(name, RETVAL_NAME_MAX, "%s", type_info->verdicts[i]);
	}
}
