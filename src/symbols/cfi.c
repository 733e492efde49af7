// libdwfl has an unwinder, but it runs each frame's CFI program anew for every stack.
#include "symbols/cfi.h"

#include <dwarf.h>

#include "base/bytes.h"

static const struct convention {
	unsigned machine;
	unsigned register_count, frame_pointer, stack_pointer;
	uint64_t address_mask; // arm64 may sign a return address in its upper bits
} conventions[] = {
	[TML_ARCH_X86_64] = { EM_X86_64, 17, 6, 7, UINT64_MAX },
	[TML_ARCH_ARM64] = { EM_AARCH64, 32, 29, 31, (UINT64_C(1) << 48) - 1 },
};

/** How to work out one value. */
struct recipe {
	enum {
		FROM_REGISTER,	// `source` plus `offset`
		SAVED_IN_FRAME, // at the CFA plus `offset`
		SAVED_AT_EXPRESSION,
		FROM_EXPRESSION,
	} kind;
	uint8_t target, source;
	uint16_t op_count;
	union {
		uint64_t offset;
		const Dwarf_Op *ops;
	};
};

struct tml_cfi_rule {
	bool is_signal;
	bool is_outermost;
	uint8_t return_register;
	uint8_t change_count;
	struct recipe cfa; // the canonical frame address: the stack pointer before the call
	struct recipe changes[];
};

static bool compile_expression(const Dwarf_Op *ops, size_t count, struct tml_arena *arena,
			       struct recipe *recipe)
{
	recipe->op_count = (uint16_t)count;
	recipe->ops = tml_arena_copy(arena, ops, count * sizeof(*ops));
	return recipe->ops;
}

static bool compile_cfa(const Dwarf_Op *ops, size_t count, struct tml_arena *arena,
			struct recipe *ret)
{
	if (count == 1 && ops[0].atom == DW_OP_bregx && ops[0].number < TML_MAX_REGISTERS) {
		*ret = (struct recipe){ FROM_REGISTER, .source = (uint8_t)ops[0].number,
					.offset = ops[0].number2 };
		return true;
	}
	*ret = (struct recipe){ .kind = FROM_EXPRESSION };
	return compile_expression(ops, count, arena, ret);
}

static bool compile_register(const Dwarf_Op *ops, size_t count, struct tml_arena *arena,
			     struct recipe *recipe)
{
	if (count == 1 && ops[0].atom == DW_OP_regx && ops[0].number < TML_MAX_REGISTERS) {
		recipe->kind = FROM_REGISTER;
		recipe->source = (uint8_t)ops[0].number;
		return true;
	}
	if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst) {
		recipe->kind = SAVED_IN_FRAME;
		recipe->offset = ops[1].number;
		return true;
	}
	bool is_value = ops[count - 1].atom == DW_OP_stack_value;
	recipe->kind = is_value ? FROM_EXPRESSION : SAVED_AT_EXPRESSION;
	return compile_expression(ops, count - is_value, arena, recipe);
}

/** Looks in .eh_frame, and then in .debug_frame. The caller frees the result. */
static Dwarf_Frame *find_frame(Dwfl_Module *module, uint64_t address)
{
	Dwarf_Addr bias;
	Dwarf_Frame *frame;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(module, &bias);
	if (cfi && dwarf_cfi_addrframe(cfi, address - bias, &frame) == 0)
		return frame;
	cfi = dwfl_module_dwarf_cfi(module, &bias);
	return cfi && dwarf_cfi_addrframe(cfi, address - bias, &frame) == 0 ? frame : NULL;
}

const struct tml_cfi_rule *tml_cfi_rule_compile(struct tml_binary *binary, enum tml_arch arch,
						uint64_t address, struct tml_arena *arena)
{
	const struct convention *convention = &conventions[arch];
	GElf_Ehdr header;
	if (!gelf_getehdr(binary->elf, &header) || header.e_machine != convention->machine)
		return NULL;
	TML_AUTO_FREE Dwarf_Frame *frame = find_frame(binary->module, address);
	Dwarf_Op *ops, room[3];
	size_t count;
	if (!frame || dwarf_frame_cfa(frame, &ops, &count) < 0)
		return NULL;
	struct tml_cfi_rule head = { 0 };
	unsigned return_register = (unsigned)dwarf_frame_info(frame, NULL, NULL, &head.is_signal);
	if (return_register >= convention->register_count)
		return NULL;
	head.return_register = (uint8_t)return_register;
	bool has_memory = compile_cfa(ops, count, arena, &head.cfa);

	struct recipe changes[TML_MAX_REGISTERS];
	for (unsigned i = 0; i < convention->register_count; i++) {
		if (i == convention->stack_pointer && !head.is_signal)
			continue;
		if (dwarf_frame_register(frame, (int)i, room, &ops, &count) < 0)
			return NULL;
		// Other undefined registers keep their values, since libdw takes %rbx for one.
		head.is_outermost |= !count && ops && i == return_register;
		if (count) {
			struct recipe *recipe = &changes[head.change_count++];
			*recipe = (struct recipe){ .target = (uint8_t)i };
			has_memory &= compile_register(ops, count, arena, recipe);
		}
	}
	size_t size = head.change_count * sizeof(*changes);
	struct tml_cfi_rule *rule = has_memory ? tml_arena_alloc(arena, sizeof(head) + size) : NULL;
	binary->failed |= !rule;
	if (rule) {
		*rule = head;
		memcpy(rule->changes, changes, size);
	}
	return rule;
}

bool tml_cfi_rule_is_signal(const struct tml_cfi_rule *rule)
{
	return rule && rule->is_signal;
}

static bool get(const struct tml_registers *registers, uint64_t number, uint64_t *ret)
{
	if (number >= TML_MAX_REGISTERS || !(registers->known >> number & 1))
		return false;
	*ret = registers->values[number];
	return true;
}

static void set(struct tml_registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= UINT32_C(1) << number;
}

static bool load(struct tml_unwinder *unwinder, uint64_t address, uint64_t *ret)
{
	uint64_t offset = address - unwinder->stack_address;
	if (offset >= unwinder->stack.size || unwinder->stack.size - offset < sizeof(*ret)) {
		unwinder->is_beyond_copy |= address >= unwinder->stack_address;
		return false;
	}
	*ret = tml_le64(unwinder->stack.data + offset);
	return true;
}

static bool combine(unsigned atom, uint64_t *a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		*a += b;
		return true;
	case DW_OP_minus:
		*a -= b;
		return true;
	case DW_OP_mul:
		*a *= b;
		return true;
	case DW_OP_and:
		*a &= b;
		return true;
	case DW_OP_shl:
		*a <<= b % 64;
		return true;
	case DW_OP_ge:
		*a = (int64_t)*a >= (int64_t)b;
		return true;
	default:
		return false;
	}
}

/** Knows the operations that PLTs, signal frames and realigned stacks are described with. */
static bool evaluate(struct tml_unwinder *unwinder, const struct recipe *recipe, uint64_t cfa,
		     uint64_t *ret)
{
	uint64_t stack[16];
	size_t depth = 0;
	for (const Dwarf_Op *op = recipe->ops; op < recipe->ops + recipe->op_count; op++) {
		uint64_t value = 0;
		bool is_done = true;
		if (op->atom == DW_OP_call_frame_cfa) {
			value = cfa;
		} else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
			value = op->atom - DW_OP_lit0;
		} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
			value = op->number;
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			is_done = get(&unwinder->registers, op->atom - DW_OP_breg0, &value);
			value += op->number;
		} else if (op->atom == DW_OP_deref) {
			is_done = depth && load(unwinder, stack[--depth], &value);
		} else if (op->atom == DW_OP_plus_uconst && depth) {
			value = stack[--depth] + op->number;
		} else if (depth >= 2) {
			depth -= 2;
			value = stack[depth];
			is_done = combine(op->atom, &value, stack[depth + 1]);
		} else {
			return false;
		}
		if (!is_done || depth == TML_COUNT(stack))
			return false;
		stack[depth++] = *ret = value;
	}
	return depth;
}

static inline bool cook(struct tml_unwinder *unwinder, const struct recipe *recipe, uint64_t cfa,
			uint64_t *ret)
{
	switch (recipe->kind) {
	case FROM_REGISTER:
		if (!get(&unwinder->registers, recipe->source, ret))
			return false;
		*ret += recipe->offset;
		return true;
	case SAVED_IN_FRAME:
		// In an epilogue, a slot below the stack pointer has been popped into its register.
		if (cfa + recipe->offset < unwinder->stack_address)
			return unwinder->stack.size &&
			       get(&unwinder->registers, recipe->target, ret);
		return load(unwinder, cfa + recipe->offset, ret);
	case SAVED_AT_EXPRESSION:
		return evaluate(unwinder, recipe, cfa, ret) && load(unwinder, *ret, ret);
	default:
		return evaluate(unwinder, recipe, cfa, ret);
	}
}

static bool step_by_rule(struct tml_unwinder *unwinder, const struct tml_cfi_rule *rule)
{
	struct tml_registers *registers = &unwinder->registers;
	unsigned stack_pointer = conventions[registers->arch].stack_pointer;
	uint64_t cfa = 0, before = registers->values[stack_pointer];
	bool has_cfa = cook(unwinder, &rule->cfa, 0, &cfa);
	// A function that has saved nothing still has its caller in a register.
	if (rule->is_outermost || (!has_cfa && rule->change_count))
		return false;
	uint64_t values[TML_MAX_REGISTERS];
	uint32_t found = 0;
	for (unsigned i = 0; i < rule->change_count; i++)
		found |= (uint32_t)cook(unwinder, &rule->changes[i], cfa, &values[i]) << i;
	set(registers, stack_pointer, cfa);
	registers->known &= ~((uint32_t)!has_cfa << stack_pointer);
	for (unsigned i = 0; i < rule->change_count; i++) {
		registers->known &= ~(UINT32_C(1) << rule->changes[i].target);
		if (found >> i & 1)
			set(registers, rule->changes[i].target, values[i]);
	}
	if (!get(registers, rule->return_register, &registers->pc))
		return false;
	// The call overwrote it, and a caller that seemed to keep it would be its own caller.
	if (!rule->is_signal)
		registers->known &= ~(UINT32_C(1) << rule->return_register);
	return !has_cfa || rule->is_signal || cfa >= before;
}

/** On both architectures it points at the caller's frame pointer, and then the return address. */
static bool step_by_frame_pointer(struct tml_unwinder *unwinder)
{
	struct tml_registers *registers = &unwinder->registers;
	const struct convention *convention = &conventions[registers->arch];
	uint64_t frame, top, outer;
	if (!get(registers, convention->frame_pointer, &frame) ||
	    !get(registers, convention->stack_pointer, &top) || frame < top ||
	    !load(unwinder, frame, &outer) || !load(unwinder, frame + 8, &registers->pc))
		return false;
	registers->known = 0;
	set(registers, convention->frame_pointer, outer);
	set(registers, convention->stack_pointer, frame + 16);
	return true;
}

void tml_unwinder_init(struct tml_unwinder *unwinder, const struct tml_snapshot *snapshot)
{
	*unwinder = (struct tml_unwinder){ .registers = snapshot->registers };
	struct tml_registers *registers = &unwinder->registers;
	if (get(registers, conventions[registers->arch].stack_pointer, &unwinder->stack_address))
		unwinder->stack = snapshot->stack;
}

bool tml_unwinder_step(struct tml_unwinder *unwinder, const struct tml_cfi_rule *rule)
{
	enum {
		X86_64_RIP = 16 // the rules of a PLT read it
	};
	struct tml_registers *registers = &unwinder->registers;
	if (registers->arch == TML_ARCH_X86_64)
		set(registers, X86_64_RIP, registers->pc);
	unwinder->is_beyond_copy = false;
	if (!(rule ? step_by_rule(unwinder, rule) : step_by_frame_pointer(unwinder)))
		return false;
	registers->pc &= conventions[registers->arch].address_mask;
	return registers->pc;
}
