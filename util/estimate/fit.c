// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most numbers are a program's time, less what the model charges for the instructions around the one
 * in question. The caches come from look-ups in ever larger tables, of which a cache of C bytes holds
 * the share C / size.
 */
#include "estimate/fit.h"

#include "estimate/memory.h"

#define PAGE_KIB 4.0

/* The instructions of a call of calibrate's function, with its call and return. */
#define CALL_INSNS 18

/* What reading the clock takes in the guest's kernel, other than the counter's instruction. */
#define CLOCK_CALLS  3
#define CLOCK_CYCLES 20

#define L3_SEARCH_STEP 1.05

static double miss_rate(double capacity, double size)
{
	return MAX(1 - capacity / size, 0);
}

/* The model's cycles for a look-up in a table, beyond those with all of it in the first level. */
static double table_cycles(const double *of, int table)
{
	double kib = table_kib(table);

	return (of[HW_L2] - of[HW_L1]) * miss_rate(of[HW_L1_KIB], kib) +
	       (of[HW_L3] - of[HW_L2]) * miss_rate(of[HW_L2_KIB], kib) +
	       (of[HW_MEMORY] - of[HW_L3]) * miss_rate(of[HW_L3_KIB], kib) +
	       TLB2_CYCLES * miss_rate(TLB1_PAGES * PAGE_KIB, kib) +
	       of[HW_PAGE_WALK] * miss_rate(TLB2_PAGES * PAGE_KIB, kib);
}

/* The largest table of at most @kib, but not the least, which the others are compared with. */
static int table_within(double kib)
{
	int table = 1;

	while (table + 1 < NR_TABLES && table_kib(table + 1) <= kib)
		table++;
	return table;
}

/* Sets the latency of @level, and for now of those after it, so that the model is right for @table. */
static void fit_level(double *of, enum parameter level, double above_kib, int table,
		      const double *tables)
{
	double rate = miss_rate(above_kib, table_kib(table)), more;

	for (int i = level; i <= HW_MEMORY; i++)
		of[i] = of[level - 1];
	more = rate ? (tables[table] - tables[0] - table_cycles(of, table)) / rate : 0;
	for (int i = level; i <= HW_MEMORY; i++)
		of[i] += MAX(more, 0);
}

static double try_l3(double *of, double kib, const double *tables)
{
	double error = 0;

	of[HW_L3_KIB] = round(kib);
	fit_level(of, HW_MEMORY, of[HW_L3_KIB], NR_TABLES - 1, tables);
	for (int table = 1; table < NR_TABLES; table++)
		error += pow(log((tables[0] + table_cycles(of, table)) / tables[table]), 2);
	return error;
}

/* A virtual machine has only a share of the last level, so its size is that which fits best. */
static void fit_caches(double *of, const double *cycles)
{
	const double *tables = &cycles[TIME_TABLE];
	double pages_kib = table_kib(PAGES_TABLE) * LINES_PER_KIB * PAGE_KIB;
	double walks = cycles[TIME_PAGES] - tables[PAGES_TABLE] -
		       TLB2_CYCLES * (miss_rate(TLB1_PAGES * PAGE_KIB, pages_kib) -
				      miss_rate(TLB1_PAGES * PAGE_KIB, table_kib(PAGES_TABLE)));
	double kib = 2 * of[HW_L2_KIB], best = kib, least_error = INFINITY;

	of[HW_PAGE_WALK] = MAX(walks, 0) / miss_rate(TLB2_PAGES * PAGE_KIB, pages_kib);
	of[HW_L3_KIB] = kib;
	fit_level(of, HW_L2, of[HW_L1_KIB], table_within(of[HW_L2_KIB] / 2), tables);
	fit_level(of, HW_L3, of[HW_L2_KIB], table_within(3 * of[HW_L2_KIB]), tables);
	while (kib < table_kib(NR_TABLES - 2)) {
		double error = try_l3(of, kib, tables);

		if (error < least_error) {
			least_error = error;
			best = kib;
		}
		kib *= L3_SEARCH_STEP;
	}
	try_l3(of, best, tables);
}

static void fit_branches(double *of, const double *cycles)
{
	double insn = cycles[TIME_MIX];

	of[HW_TAKEN_BRANCH] = cycles[TIME_JUMP];
	of[HW_BRANCH_MISS] = 2 * (cycles[TIME_RANDOM] - cycles[TIME_PREDICTED]) - 1;
	of[HW_RETURN] = MAX(cycles[TIME_CALL] - CALL_INSNS * insn, 0);
	of[HW_INDIRECT] = MAX(cycles[TIME_INDIRECT] - cycles[TIME_DIRECT], 0);
	of[HW_CLOCK] = cycles[TIME_CLOCK] - CLOCK_CYCLES - of[HW_INDIRECT] -
		       CLOCK_CALLS * of[HW_RETURN];
}

void hardware__fit(struct hardware *hardware, const double ns[NR_TIMES])
{
	double *of = hardware->of, cycles[NR_TIMES];

	of[HW_GHZ] = 1 / ns[TIME_ADD];
	for (int i = 0; i < NR_TIMES; i++)
		cycles[i] = ns[i] * of[HW_GHZ];

	of[HW_WIDTH] = 1 / cycles[TIME_MIX];
	of[HW_L1] = cycles[TIME_LOAD] - 2;
	of[HW_FORWARDING] = MAX(cycles[TIME_FORWARD] - 1, 0);
	of[HW_STACK_FORWARDING] = cycles[TIME_SPILL] - 1;
	of[HW_DIVISION] = cycles[TIME_DIVIDE] - 1;
	of[HW_ATOMIC] = cycles[TIME_ATOMIC];
	fit_branches(of, cycles);
	/* Half of the kernel's work is taken to come after the run. */
	of[HW_OVERLAP] = cycles[TIME_EMPTY] / 2;
	fit_caches(of, cycles);
	for (int i = 0; i < NR_PARAMETERS; i++)
		of[i] = fmin(fmax(of[i], parameters[i].least), parameters[i].most);
}
