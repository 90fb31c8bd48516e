/* SPDX-License-Identifier: GPL-2.0-only */
/* A program's addresses, lines and maps on their way from the guest to the host. */
#ifndef TRACE_CODE_MESSAGE_H
#define TRACE_CODE_MESSAGE_H

#include "format/json.h"
#include "model/jit.h"

/* Without @with_source, a line has only its number and column. */
json_t *jit_prog__to_json(const struct jit_prog *prog, bool with_source);

/* It has at least one function, whatever @json holds. */
struct jit_prog *jit_prog__from_json(const json_t *json);

#endif
