/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a block means for the flow of control: how it ends, which its last instruction tells, and
 * whether it is at one of the few places where the kernel takes an interrupt or changes tasks.
 */
#ifndef TRACE_TRACKER_LANDMARKS_H
#define TRACE_TRACKER_LANDMARKS_H

#include "base/vec.h"
#include "model/block.h"

enum ending {
	ENDS_WITH_JUMP, /* or with nothing special */
	ENDS_WITH_CALL,
	ENDS_WITH_RETURN,
	ENDS_EXCEPTION,	  /* iret or eret; on arm64 that ends a system call too */
	ENDS_SYSTEM_CALL, /* sysret */
};

enum ending block__ending(const struct block *block, enum guest_arch arch);

enum landmark {
	NO_LANDMARK,
	AT_INTERRUPT,	   /* the CPU comes here for one */
	IN_INTERRUPT_STUB, /* the same, but the first instructions may be cut into two blocks */
	AT_FAULT,
	AT_IRQ_WORK, /* the CPU is about to interrupt itself, as it does to wake a buffer's reader */
	AT_PREEMPTION, /* the running task is told to give way */
	AT_TASK_SWITCH,
	IN_FORK, /* where the new task's saved registers are written */
	AT_EXEC,
};

/* The functions that the guest is to look up, up to a NULL. */
extern const char *const landmark_names[];

/* The entry points of x86 lie in a row, which starts with this one, and have these prefixes. */
#define X86_FIRST_ENTRY "irq_entries_start"
bool is_x86_entry(const char *name);

struct landmark_range {
	u64 start, end;
	enum landmark landmark;
};

typedef VEC(struct landmark_range) landmarks_t;

/* Takes note of a kernel function, if it is or has a landmark. */
void landmarks__add(landmarks_t *landmarks, const char *name, u64 start, u64 end);
enum landmark landmarks__find(const landmarks_t *landmarks, u64 address);

/* Whether interrupts and tasks can be followed with them. */
bool landmarks__suffice(const landmarks_t *landmarks);

/*
 * A task is known by the address of a register that a switch restores, and that a fork has written.
 * Returns that, given the first load after AT_TASK_SWITCH.
 */
u64 task_key(enum guest_arch arch, u64 first_load);

#endif
