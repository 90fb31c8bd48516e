/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF programs on a network device. */
#ifndef KERNEL_ATTACH_NETDEV_H
#define KERNEL_ATTACH_NETDEV_H

#include "base/base.h"

/* @hook is "xdp", "tc/ingress", "tcx/egress" and the like. */
typedef void (*netdev_visit_t)(u32 prog_id, const char *hook, void *ctx);

int netdev__for_each_prog(int ifindex, netdev_visit_t visit, void *ctx);

#endif
