/* SPDX-License-Identifier: GPL-2.0-only */
/* What the modelled CPUs have in common: the machine's numbers, the last cache, and who has a line. */
#ifndef ESTIMATE_CHIP_H
#define ESTIMATE_CHIP_H

#include <math.h>

#include "estimate/cache.h"
#include "estimate/directory.h"
#include "estimate/hardware.h"
#include "model/block.h"

/* The model's times are whole numbers, so that every host gets the same. This is one cycle. */
#define CYCLE 256ULL

#define LINES_PER_KIB (1024 >> LINE_SHIFT)

struct chip {
	enum guest_arch arch;
	struct hardware hardware;
	u64 time[NR_PARAMETERS]; /* for those in cycles; for HW_WIDTH, that of one instruction */
	struct cache l3;
	u32 nr_cpus;
	struct directory directory; /* it starts with the second CPU */
};

static inline u32 chip__lines(const struct chip *chip, enum parameter size)
{
	return (u32)(chip->hardware.of[size] * LINES_PER_KIB);
}

static inline void chip__init(struct chip *chip, const struct hardware *hardware,
			      enum guest_arch arch)
{
	*chip = (struct chip){ arch, .hardware = *hardware };
	for (int i = 0; i < NR_PARAMETERS; i++)
		chip->time[i] = llround(hardware->of[i] * CYCLE);
	chip->time[HW_WIDTH] = llround(CYCLE / hardware->of[HW_WIDTH]);
	cache__init(&chip->l3, chip__lines(chip, HW_L3_KIB));
}

static inline void chip__exit(struct chip *chip)
{
	cache__exit(&chip->l3);
	directory__exit(&chip->directory);
}

#endif
