/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef OS_CLOCK_STEP_H
#define OS_CLOCK_STEP_H

/*
 * The nanoseconds by which the clock moves at a time: a few on x86, and 40 on many Arm servers. It is
 * measured, since clock_getres() says 1 for all of them.
 */
double clock__step(void);

#endif
