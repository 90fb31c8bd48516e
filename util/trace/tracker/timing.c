// SPDX-License-Identifier: GPL-2.0-only
#include "trace/tracker/timing.h"

#include "trace/guest_code.h"

bool timing__start(struct timing *timing, enum guest_arch arch)
{
	timing->decoder = timing->decoder ?: decoder__new(arch);
	timing->chip.arch = arch;
	return timing->decoder;
}

void timing__restart(struct timing *timing)
{
	vec__free_all(&timing->cores, core__free);
	chip__exit(&timing->chip);
}

void timing__exit(struct timing *timing)
{
	timing__restart(timing);
	vec__free_all(&timing->ops, free);
	decoder__free(take_ptr(timing->decoder));
}

struct core *timing__core(struct timing *timing, u32 cpu)
{
	if (!timing->cores.nr)
		chip__init(&timing->chip, &timing->hardware, timing->chip.arch);
	if (!*vec__extend_to(&timing->cores, cpu))
		timing->cores.items[cpu] = core__new(&timing->chip);
	return timing->cores.items[cpu];
}

static struct op *decode(struct timing *timing, const struct site *site)
{
	struct op *ops = decoder__decode(timing->decoder, site->block);

	for (u32 i = 0; site->func && i < site->block->nr_insns; i++) {
		const struct jit_line *line = jit_func__line(site->func,
							     block__insn_address(site->block, i));

		if (line && line->insn == INSN_INSERTED)
			ops[i].kind = OP_LEFT_OUT;
	}
	return ops;
}

bool timing__run(struct timing *timing, const struct site *site, const struct step *step,
		 struct costs *costs, struct costs *sum)
{
	struct core *core = timing__core(timing, step->cpu);
	struct op **ops = vec__extend_to(&timing->ops, site->id);
	u64 cold_misses = core->memory.cold_misses;

	if (!*ops)
		*ops = decode(timing, site);
	core__run(core, step, *ops, costs, sum);
	return core->memory.cold_misses != cold_misses;
}
