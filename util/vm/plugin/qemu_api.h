/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The few functions of QEMU's plugin interface that we use, in the forms that they have had from
 * QEMU 7.2 to 11.1. Distributions ship no header for them, and one header would fit one version.
 */
#ifndef VM_PLUGIN_QEMU_API_H
#define VM_PLUGIN_QEMU_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define API_WITH_SCOREBOARDS 2 /* QEMU 9.0: a counter is kept for each CPU */
#define API_COPIES_CODE	     3 /* QEMU 9.1: an instruction's bytes are copied out */
#define API_WITH_USER_DATA   7 /* QEMU 11.1: callbacks get user data, and not the plugin's id */

#define NO_REGISTERS	 0
#define READS_REGISTERS	 1
#define LOADS_AND_STORES 3
#define INLINE_ADD	 0

#define EXPORTED __attribute__((visibility("default")))
#define OPTIONAL __attribute__((weak))

struct qemu_tb;
struct qemu_insn;
struct qemu_scoreboard;
struct qemu_register;

/* Only its beginning. */
struct qemu_info {
	const char *target;
	int oldest_version, version;
	bool is_system;
	int nr_cpus;
};

/* Only its beginning. */
struct qemu_register_info {
	struct qemu_register *handle;
	const char *name;
};

/* GLib's GArray and GByteArray. */
struct glib_array {
	char *data;
	unsigned int len;
};

typedef void (*qemu_callback_t)(unsigned int cpu, void *data);

struct qemu_counter {
	struct qemu_scoreboard *scoreboard;
	size_t offset;
};

/* Before API_WITH_USER_DATA, these two take no third argument. Passing one does no harm. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void *callback, void *data);
void qemu_plugin_reset(uint64_t plugin, void (*done)(void), void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_tb *tb);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *tb, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);
void *qemu_plugin_insn_haddr(const struct qemu_insn *insn);

/* From API_COPIES_CODE on it fills @copy. Before, it takes only @insn, and returns the bytes. */
const void *qemu_plugin_insn_data(const struct qemu_insn *insn, void *copy, size_t size);

void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *tb, qemu_callback_t callback,
					  int registers, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, qemu_callback_t callback,
					    int registers, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn,
				      void (*callback)(unsigned int cpu, uint32_t access,
						       uint64_t address, void *data),
				      int registers, int kinds, void *data);
unsigned int qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

/* Before API_WITH_SCOREBOARDS. */
OPTIONAL void qemu_plugin_register_vcpu_insn_exec_inline(struct qemu_insn *insn, int operation,
							 void *counter, uint64_t value);

/* From then on. */
OPTIONAL struct qemu_scoreboard *qemu_plugin_scoreboard_new(size_t size);
OPTIONAL void *qemu_plugin_scoreboard_find(struct qemu_scoreboard *scoreboard, unsigned int cpu);
OPTIONAL void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(struct qemu_insn *insn,
								  int operation,
								  struct qemu_counter counter,
								  uint64_t value);
OPTIONAL struct glib_array *qemu_plugin_get_registers(void);
OPTIONAL void qemu_plugin_read_register(struct qemu_register *handle, struct glib_array *appended);

/* QEMU is linked with these. */
struct glib_array *g_byte_array_new(void);
unsigned int g_array_get_element_size(struct glib_array *array);

/* QEMU looks for these two in the plugin. */
EXPORTED extern int qemu_plugin_version;
EXPORTED int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc,
				 char **argv);

#endif
