// SPDX-License-Identifier: GPL-2.0-only
/*
 * Capstone is larger than all the rest of perf-bpf, and only the host of --emulate needs it. So it is
 * loaded here, where no other command and no guest pays for it. A static program has it linked in.
 */
#include "estimate/decoder.h"

#include <capstone/capstone.h>
#include <dlfcn.h>

#pragma weak cs_open
#pragma weak cs_option
#pragma weak cs_disasm
#pragma weak cs_regs_access
#pragma weak cs_free
#pragma weak cs_close

#define FIND(decoder, name) \
	((decoder)->name = (name) ?: (typeof(&(name)))dlsym((decoder)->library, #name))

#define FLAGS	     (1ULL << 31)
#define X86_FRAME    (1ULL << 6)
#define ARM64_FRAMES (1ULL << 25 | 1ULL << 29) /* the JIT has its own */
#define FIRST_VECTOR 32

struct decoder {
	enum guest_arch arch;
	void *library;
	csh handle;
	typeof(&cs_open) cs_open;
	typeof(&cs_option) cs_option;
	typeof(&cs_disasm) cs_disasm;
	typeof(&cs_regs_access) cs_regs_access;
	typeof(&cs_free) cs_free;
	typeof(&cs_close) cs_close;
};

int decoder__version(void)
{
	return CS_API_MAJOR;
}

static bool start(struct decoder *decoder)
{
	bool is_x86 = decoder->arch == ARCH_X86_64;
	__free char *file = xasprintf("libcapstone.so.%d", CS_API_MAJOR);

	decoder->library = dlopen(file, RTLD_LAZY);
	return FIND(decoder, cs_open) && FIND(decoder, cs_option) && FIND(decoder, cs_disasm) &&
	       FIND(decoder, cs_regs_access) && FIND(decoder, cs_free) && FIND(decoder, cs_close) &&
	       !decoder->cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
				 is_x86 ? CS_MODE_64 : CS_MODE_ARM, &decoder->handle) &&
	       !decoder->cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
}

struct decoder *decoder__new(enum guest_arch arch)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	decoder->arch = arch;
	if (start(decoder))
		return decoder;
	decoder__free(decoder);
	return NULL;
}

void decoder__free(struct decoder *decoder)
{
	if (decoder && decoder->handle)
		decoder->cs_close(&decoder->handle);
	if (decoder && decoder->library)
		dlclose(decoder->library);
	free(decoder);
}

/* Registers that Capstone numbers in a row, and the bit of the first. */
struct register_row {
	int first, last, bit;
};

/* clang-format off */
#define X86_ONE(name, bit)	  { X86_REG_##name, X86_REG_##name, bit }
#define X86_WIDTHS(low, name, bit) \
	X86_ONE(low, bit), X86_ONE(name, bit), X86_ONE(E##name, bit), X86_ONE(R##name, bit)

static const struct register_row x86_registers[] = {
	X86_WIDTHS(AL, AX, 0), X86_WIDTHS(BL, BX, 1), X86_WIDTHS(CL, CX, 2), X86_WIDTHS(DL, DX, 3),
	X86_ONE(AH, 0), X86_ONE(BH, 1), X86_ONE(CH, 2), X86_ONE(DH, 3),
	X86_WIDTHS(SIL, SI, 4), X86_WIDTHS(DIL, DI, 5), X86_WIDTHS(BPL, BP, 6), X86_ONE(EFLAGS, 31),
	{ X86_REG_R8, X86_REG_R15, 8 }, { X86_REG_R8B, X86_REG_R15B, 8 },
	{ X86_REG_R8D, X86_REG_R15D, 8 }, { X86_REG_R8W, X86_REG_R15W, 8 },
	{ X86_REG_XMM0, X86_REG_XMM31, FIRST_VECTOR }, { X86_REG_YMM0, X86_REG_YMM31, FIRST_VECTOR },
	{},
};

#define ARM64_VECTORS(name) { ARM64_REG_##name##0, ARM64_REG_##name##31, FIRST_VECTOR }

static const struct register_row arm64_registers[] = {
	{ ARM64_REG_X0, ARM64_REG_X28, 0 }, { ARM64_REG_W0, ARM64_REG_W30, 0 },
	{ ARM64_REG_X29, ARM64_REG_X29, 29 }, { ARM64_REG_X30, ARM64_REG_X30, 30 },
	{ ARM64_REG_NZCV, ARM64_REG_NZCV, 31 },
	ARM64_VECTORS(B), ARM64_VECTORS(H), ARM64_VECTORS(S), ARM64_VECTORS(D), ARM64_VECTORS(Q),
	ARM64_VECTORS(V),
	{},
};
/* clang-format on */

static u64 register_bit(const struct register_row *rows, int reg)
{
	for (; rows->first; rows++) {
		if (rows->first <= reg && reg <= rows->last)
			return 1ULL << (rows->bit + reg - rows->first);
	}
	return 0;
}

static u64 register_bits(const struct register_row *rows, const u16 *regs, int nr)
{
	u64 bits = 0;

	for (int i = 0; i < nr; i++)
		bits |= register_bit(rows, regs[i]);
	return bits;
}

/* @names has a space before and after each. */
static bool is_one_of(const cs_insn *insn, const char *names)
{
	const char *prefix_end = strrchr(insn->mnemonic, ' ');
	char word[sizeof(insn->mnemonic) + 2];

	snprintf(word, sizeof(word), " %s ", prefix_end ? prefix_end + 1 : insn->mnemonic);
	return strstr(names, word);
}

static enum op_kind x86_kind(const cs_insn *insn, bool has_memory)
{
	const cs_x86 *x86 = &insn->detail->x86;

	if (x86->prefix[0] == X86_PREFIX_LOCK || (insn->id == X86_INS_XCHG && has_memory))
		return OP_ATOMIC;
	if (is_one_of(insn,
		      " mov movabs push pop leave nop endbr64 movaps movups movdqa movdqu ") ||
	    (has_memory && is_one_of(insn, " movzx movsx movsxd ")))
		return OP_MOVE;
	if (is_one_of(insn, " mul imul mulx crc32 "))
		return OP_MULTIPLY;
	if (is_one_of(insn, " div idiv "))
		return OP_DIVIDE;
	if (is_one_of(insn, " lfence mfence "))
		return OP_FENCE;
	if (is_one_of(insn, " rdtsc rdtscp "))
		return OP_CLOCK;
	if (insn->id == X86_INS_RET)
		return OP_RETURN;
	if (insn->id == X86_INS_CALL || insn->id == X86_INS_JMP)
		return x86->operands[0].type == X86_OP_IMM ? OP_JUMP : OP_INDIRECT;
	return insn->mnemonic[0] == 'j' ? OP_BRANCH : OP_PLAIN;
}

static void refine_x86(struct op *op, const cs_insn *insn)
{
	const cs_x86 *x86 = &insn->detail->x86;
	const cs_x86_op *operands = x86->operands;
	bool has_memory = false;
	u64 data = 0;

	for (int i = 0; i < x86->op_count && insn->id != X86_INS_LEA; i++) {
		if (operands[i].type == X86_OP_REG && operands[i].access & CS_AC_READ)
			data |= register_bit(x86_registers, operands[i].reg);
		if (operands[i].type != X86_OP_MEM)
			continue;
		has_memory = true;
		op->address |= register_bit(x86_registers, operands[i].mem.base) |
			       register_bit(x86_registers, operands[i].mem.index);
	}
	op->reads = (op->reads & ~op->address) | data;
	op->kind = x86_kind(insn, has_memory);
	op->on_stack = !(op->address & ~X86_FRAME) && !x86->prefix[1] &&
		       !strstr(insn->op_str, "rip");
	if (op->kind == OP_BRANCH)
		op->target = operands[0].imm;
	if (is_one_of(insn, " xor sub pxor xorps ") && operands[1].type == X86_OP_REG &&
	    !has_memory && operands[0].reg == operands[1].reg)
		op->reads = 0;
	if (insn->id == X86_INS_TEST)
		op->writes = FLAGS;
}

static enum op_kind arm64_kind(const cs_insn *insn, bool has_memory)
{
	if (has_memory || is_one_of(insn, " mov nop hint "))
		return OP_MOVE;
	if (is_one_of(insn, " mul madd msub mneg umull smull umulh smulh umaddl smaddl "))
		return OP_MULTIPLY;
	if (is_one_of(insn, " udiv sdiv "))
		return OP_DIVIDE;
	if (is_one_of(insn, " dsb isb "))
		return OP_FENCE;
	if (insn->id == ARM64_INS_MRS && strstr(insn->op_str, "cntvct"))
		return OP_CLOCK;
	if (insn->id == ARM64_INS_RET)
		return OP_RETURN;
	if (is_one_of(insn, " br blr "))
		return OP_INDIRECT;
	if (is_one_of(insn, " b bl "))
		return OP_JUMP;
	if (insn->id == ARM64_INS_B || is_one_of(insn, " cbz cbnz tbz tbnz "))
		return OP_BRANCH;
	return OP_PLAIN;
}

/* Capstone 4 is often wrong about an alias's operands, so their roles are taken from their order. */
static int arm64_results(const cs_insn *insn, enum op_kind kind)
{
	if (is_one_of(insn, " ldp ldnp ldpsw ldxp ldaxp "))
		return 2;
	if (is_one_of(insn, " stxr stxrb stxrh stxp stlxr stlxrb stlxrh stlxp "))
		return 1;
	return kind < OP_BRANCH && strncmp(insn->mnemonic, "st", 2) != 0 &&
	       !is_one_of(insn, " cmp cmn tst ccmp ccmn fcmp msr ");
}

static void refine_arm64(struct op *op, const cs_insn *insn)
{
	const cs_arm64 *arm64 = &insn->detail->arm64;
	int results;

	op->kind = arm64_kind(insn, strchr(insn->op_str, '[') && !strchr(insn->op_str, '.'));
	op->reads = arm64->cc == ARM64_CC_INVALID ? op->reads & FLAGS : FLAGS;
	op->writes = arm64->update_flags ? FLAGS : 0;
	results = arm64_results(insn, op->kind);
	for (int i = 0; i < arm64->op_count; i++) {
		const cs_arm64_op *operand = &arm64->operands[i];

		if (operand->type == ARM64_OP_MEM)
			op->address = register_bit(arm64_registers, operand->mem.base) |
				      register_bit(arm64_registers, operand->mem.index);
		else if (operand->type == ARM64_OP_IMM)
			op->target = operand->imm;
		else if (operand->type == ARM64_OP_REG && i < results)
			op->writes |= register_bit(arm64_registers, operand->reg);
		else if (operand->type == ARM64_OP_REG)
			op->reads |= register_bit(arm64_registers, operand->reg);
	}
	op->on_stack = !(op->address & ~ARM64_FRAMES);
	if (is_one_of(insn, " movk bfi bfxil bfm "))
		op->reads |= op->writes;
}

static void decode(struct decoder *decoder, const struct block *block, u32 at, struct op *op)
{
	bool is_x86 = decoder->arch == ARCH_X86_64;
	const struct register_row *rows = is_x86 ? x86_registers : arm64_registers;
	u8 nr_reads = 0, nr_writes = 0;
	cs_regs reads, writes;
	cs_insn *insn;

	if (!decoder->cs_disasm(decoder->handle, block->code + block->offsets[at],
				block->offsets[at + 1] - block->offsets[at],
				block__insn_address(block, at), 1, &insn))
		return;
	decoder->cs_regs_access(decoder->handle, insn, reads, &nr_reads, writes, &nr_writes);
	op->reads = register_bits(rows, reads, nr_reads);
	op->writes = register_bits(rows, writes, nr_writes);
	(is_x86 ? refine_x86 : refine_arm64)(op, insn);
	decoder->cs_free(insn, 1);
}

struct op *decoder__decode(struct decoder *decoder, const struct block *block)
{
	struct op *ops = xcalloc(block->nr_insns, sizeof(*ops));

	for (u32 i = 0; i < block->nr_insns; i++)
		decode(decoder, block, i, &ops[i]);
	return ops;
}
