/* SPDX-License-Identifier: GPL-2.0-only */
/* Any bytes as printable text, which JSON can carry between the guest and the host, and back. */
#ifndef VM_FILES_PIECE_H
#define VM_FILES_PIECE_H

#include "base/blob.h"

char *piece__encode(const char *data, size_t len);
struct blob piece__decode(const char *text);

#endif
