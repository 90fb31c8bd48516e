// SPDX-License-Identifier: GPL-2.0-only
/* One program of each type, all of the same cost. "hook" attaches and triggers them. */
#include "body.h"

struct pt_regs;
struct bpf_perf_event_data;

#define PROGRAM(section, name, context, result) \
	SEC(section) int name(context *ctx)     \
	{                                       \
		return body(result);            \
	}

PROGRAM("xdp", on_xdp, struct xdp_md, XDP_PASS)
PROGRAM("tc", on_tc, struct __sk_buff, 0)
PROGRAM("socket", on_socket, struct __sk_buff, 100)
PROGRAM("cgroup_skb/egress", on_cgroup_skb, struct __sk_buff, 1)
PROGRAM("cgroup/sock_create", on_cgroup_sock, struct bpf_sock, 1)
PROGRAM("sockops", on_sockops, struct bpf_sock_ops, 1)
PROGRAM("lwt_out", on_lwt, struct __sk_buff, BPF_OK)
PROGRAM("flow_dissector", on_flow_dissector, struct __sk_buff, BPF_DROP)
PROGRAM("sk_lookup", on_sk_lookup, struct bpf_sk_lookup, SK_PASS)
PROGRAM("kprobe", on_kprobe, struct pt_regs, 0)
PROGRAM("tracepoint", on_tracepoint, void, 0)
PROGRAM("raw_tp", on_raw_tp, struct bpf_raw_tracepoint_args, 0)
PROGRAM("perf_event", on_perf_event, struct bpf_perf_event_data, 0)
PROGRAM("syscall", on_syscall, void, 0)
PROGRAM("lsm/task_getsid", on_lsm, __u64, 0)
PROGRAM("tp_btf/oom_score_adj_update", on_tp_btf, __u64, 0)
PROGRAM("fentry/security_task_getsid", on_fentry, __u64, 0)
PROGRAM("fexit/security_task_getsid", on_fexit, __u64, 0)
PROGRAM("iter/task", on_iter, void, 0)
