// SPDX-License-Identifier: GPL-2.0-only
/* dotprod: on arm64, prints a sum that takes instructions of ARMv8.2. Then it dies of SIGILL. */
#include "tool.h"

int main(void)
{
#ifdef __aarch64__
	unsigned int sum = 30, added;

	asm volatile(".arch armv8.2-a+dotprod\n"
		     "movi v0.16b, 2\n"
		     "movi v1.16b, 0\n"
		     "udot v1.4s, v0.16b, v0.16b\n"
		     "fmov %w1, s1\n"
		     "stadd %w1, %0"
		     : "+Q"(sum), "=&r"(added)
		     :
		     : "v0", "v1");
	dprintf(STDOUT_FILENO, "%u\n", sum);
	asm volatile("udf 0");
#endif
	__builtin_trap();
}
