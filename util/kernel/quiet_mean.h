/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What something takes while the machine is quiet, from rounds of runs. The mean of all rounds would
 * not do: on a busy machine it can be twice the lowest. Nor would the lowest: a coarse clock reads
 * each run up to a step too low or too high. So this is the mean of those within a step of the lowest.
 */
#ifndef KERNEL_QUIET_MEAN_H
#define KERNEL_QUIET_MEAN_H

/* A zeroed one has no rounds. */
struct quiet_mean {
	double mean;
	long nr; /* of the rounds in it */
	double lowest;
	long nr_lowest; /* how many rounds have read just that */
};

/* @round is the mean time of its runs, by a clock that moves in steps of @step. */
static inline void quiet_mean__add(struct quiet_mean *quiet, double round, double step)
{
	if (!quiet->nr || round < quiet->lowest) {
		quiet->lowest = round;
		quiet->nr_lowest = 0;
	}
	quiet->nr_lowest += round == quiet->lowest;
	if (round > quiet->lowest + step)
		return;
	if (quiet->mean > quiet->lowest + step)
		quiet->nr = 0;
	quiet->nr++;
	quiet->mean += (round - quiet->mean) / (double)quiet->nr;
}

#endif
