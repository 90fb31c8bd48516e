// SPDX-License-Identifier: GPL-2.0-only
#include "trace/tracker/landmarks.h"

#include "base/text.h"

/* The table of arm64 has 16 vectors: from four kinds of context, four kinds of exception. */
#define ARM64_VECTOR_SIZE  0x80
#define ARM64_KERNEL_FAULT 4
#define ARM64_KERNEL_IRQ   5
#define ARM64_USER_IRQ	   9
#define ARM64_COMPAT_IRQ   13

/* In struct cpu_context: from x19, which is restored first, to the program counter. */
#define ARM64_SAVED_PC 96

static bool is_x86_prefix(u8 byte)
{
	return (byte & 0xf0) == 0x40 ||
	       (byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3", byte));
}

static enum ending x86_ending(const u8 *code, const u8 *end)
{
	u8 second;

	while (code + 1 < end && is_x86_prefix(*code))
		code++;
	second = code + 1 < end ? code[1] : 0;
	switch (code[0]) {
	case 0xe8:
		return ENDS_WITH_CALL;
	case 0xff: /* an indirect call has 2 in the middle of its ModRM byte */
		return (second >> 3 & 7) == 2 ? ENDS_WITH_CALL : ENDS_WITH_JUMP;
	case 0xc2:
	case 0xc3:
		return ENDS_WITH_RETURN;
	case 0xcf:
		return ENDS_EXCEPTION;
	case 0x0f:
		return second == 0x07 ? ENDS_SYSTEM_CALL : ENDS_WITH_JUMP;
	default:
		return ENDS_WITH_JUMP;
	}
}

/* The masks let the forms with pointer authentication through. */
static enum ending arm64_ending(u32 insn)
{
	if ((insn & 0xfc000000) == 0x94000000 || (insn & 0xfefff000) == 0xd63f0000)
		return ENDS_WITH_CALL;
	if ((insn & 0xfffff000) == 0xd65f0000)
		return ENDS_WITH_RETURN;
	if ((insn & 0xfffff000) == 0xd69f0000)
		return ENDS_EXCEPTION;
	return ENDS_WITH_JUMP;
}

enum ending block__ending(const struct block *block, enum guest_arch arch)
{
	const u8 *last = block->code + block->offsets[block->nr_insns - 1];
	const u8 *end = block->code + block->offsets[block->nr_insns];
	u32 insn = 0;

	if (last == end)
		return ENDS_WITH_JUMP;
	if (arch == ARCH_X86_64)
		return x86_ending(last, end);
	memcpy(&insn, last, MIN((size_t)(end - last), sizeof(insn)));
	return arm64_ending(insn);
}

const char *const landmark_names[] = {
#ifdef __aarch64__
	"vectors",	   "cpu_switch_to",
#else
	X86_FIRST_ENTRY,   "__switch_to_asm",
#endif
	"resched_curr",	   "resched_curr_lazy",	  "copy_thread",
	"perf_event_exec", "arch_irq_work_raise", NULL,
};

bool is_x86_entry(const char *name)
{
	name = text__after(name, "__pfx_") ?: name;
	return text__after(name, "asm_") || strstr(name, "_entries_start");
}

static void add(landmarks_t *landmarks, enum landmark landmark, u64 start, u64 len)
{
	*vec__push(landmarks) = (struct landmark_range){ start, start + len, landmark };
}

static void add_vectors(landmarks_t *landmarks, u64 table)
{
	static const u64 interrupts[] = { ARM64_KERNEL_IRQ, ARM64_USER_IRQ, ARM64_COMPAT_IRQ };

	add(landmarks, AT_FAULT, table + (u64)ARM64_KERNEL_FAULT * ARM64_VECTOR_SIZE, 1);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++)
		add(landmarks, AT_INTERRUPT, table + interrupts[i] * ARM64_VECTOR_SIZE, 1);
}

void landmarks__add(landmarks_t *landmarks, const char *name, u64 start, u64 end)
{
	if (streq(name, "vectors"))
		add_vectors(landmarks, start);
	else if (streq(name, X86_FIRST_ENTRY) || streq(name, "spurious_entries_start"))
		add(landmarks, IN_INTERRUPT_STUB, start, end - start);
	else if (text__after(name, "asm_sysvec_"))
		add(landmarks, AT_INTERRUPT, start, 1);
	else if (text__after(name, "asm_exc_"))
		add(landmarks, AT_FAULT, start, 1);
	else if (streq(name, "arch_irq_work_raise"))
		add(landmarks, AT_IRQ_WORK, start, 1);
	else if (streq(name, "__switch_to_asm") || streq(name, "cpu_switch_to"))
		add(landmarks, AT_TASK_SWITCH, start, 1);
	else if (text__after(name, "resched_curr"))
		add(landmarks, AT_PREEMPTION, start, 1);
	else if (streq(name, "copy_thread"))
		add(landmarks, IN_FORK, start, end - start);
	else if (streq(name, "perf_event_exec"))
		add(landmarks, AT_EXEC, start, 1);
}

enum landmark landmarks__find(const landmarks_t *landmarks, u64 address)
{
	vec__for_each(landmarks, range) {
		if (range->start <= address && address < range->end)
			return range->landmark;
	}
	return NO_LANDMARK;
}

bool landmarks__suffice(const landmarks_t *landmarks)
{
	u32 missing = 1U << AT_INTERRUPT | 1U << AT_FAULT | 1U << AT_TASK_SWITCH | 1U << IN_FORK |
		      1U << AT_EXEC;

	vec__for_each(landmarks, range)
		missing &= ~(1U << range->landmark);
	return !missing;
}

u64 task_key(enum guest_arch arch, u64 first_load)
{
	return arch == ARCH_ARM64 ? first_load + ARM64_SAVED_PC : first_load;
}
