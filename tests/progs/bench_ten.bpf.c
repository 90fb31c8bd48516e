// SPDX-License-Identifier: GPL-2.0-only
/* Ten programs of known cost and of many types, and two that cannot be test-run. */
#include "bench_adds.h"

#ifndef NR_ADDS
#define NR_ADDS 600
#endif

ADDS("xdp", xdp_adds, NR_ADDS, XDP_PASS)
ADDS("xdp", xdp_empty, 0, XDP_DROP)
ADDS("tc", tc_adds, 100, 2)
ADDS("socket", socket_adds, 1, 64)
ADDS("cgroup_skb/ingress", cgroup_adds, 10, 1)
ADDS("lwt_xmit", lwt_adds, 20, BPF_OK)
ADDS("flow_dissector", dissector_adds, 30, BPF_OK)
ADDS("sk_lookup", lookup_adds, 40, SK_PASS)
ADDS("raw_tp", raw_tp_adds, 5000, 0)
ADDS("syscall", syscall_adds, 50, 0)

ADDS("kprobe", a_kprobe, 0, 0)
ADDS("fentry/no_such_function", an_fentry, 0, 0)
