/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells the guest's CPUs apart by the register in which Linux keeps the place of a CPU's own data.
 * x86 has two of them, and swaps the kernel's with the smaller one of user space at each entry.
 */
#ifndef VM_PLUGIN_CPUS_H
#define VM_PLUGIN_CPUS_H

#include <string.h>

#include "base/base.h"
#include "vm/plugin/protocol.h"
#include "vm/plugin/qemu_api.h"

static struct {
	struct qemu_register *registers[2];
	size_t nr_registers;
	struct glib_array *value;
	u64 places[GUEST_CPUS_MAX]; /* in the order in which the CPUs were first seen */
	unsigned int nr;
} cpus;

static void cpus__find_registers(void)
{
	struct glib_array *all = qemu_plugin_get_registers();
	size_t size = g_array_get_element_size(all);

	for (size_t i = 0; i < all->len && cpus.nr_registers < ARRAY_SIZE(cpus.registers); i++) {
		const struct qemu_register_info *info = (const void *)(all->data + i * size);

		if (strstr(info->name, "gs_base") || !strcmp(info->name, "TPIDR_EL1"))
			cpus.registers[cpus.nr_registers++] = info->handle;
	}
	cpus.value = g_byte_array_new();
}

static u64 cpus__read_place(void)
{
	u64 place = 0;

	for (size_t i = 0; i < cpus.nr_registers && (s64)place >= 0; i++) {
		cpus.value->len = 0;
		qemu_plugin_read_register(cpus.registers[i], cpus.value);
		memcpy(&place, cpus.value->data, sizeof(place));
	}
	return place;
}

/* Returns a number for the running CPU. It is for callbacks that may read registers. */
static unsigned int cpus__identify(void)
{
	unsigned int cpu = 0;
	u64 place;

	if (!cpus.value)
		cpus__find_registers();
	place = cpus__read_place();
	while (cpu < cpus.nr && cpus.places[cpu] != place)
		cpu++;
	if (cpu == GUEST_CPUS_MAX)
		_exit(EXIT_FAILURE);
	cpus.places[cpu] = place;
	cpus.nr = MAX(cpus.nr, cpu + 1);
	return cpu;
}

#endif
