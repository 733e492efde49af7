/** The user's registers that a sample asks the kernel for, and DWARF's numbers for them. */
#pragma once

#include "base/compiler.h"

struct tml_register_set {
	uint64_t kernel_mask; /**< As `sample_regs_user`. The kernel gives them by rising bit. */
	uint32_t dwarf_mask;
	const uint8_t *places; /**< For each bit of `dwarf_mask`, its place among the kernel's. */
	uint8_t pc_place;      /**< Only in a set for unwinding. */
};

/** What a copy of the stack needs on @p machine, as uname() names it. NULL: it is not known. */
const struct tml_register_set *tml_registers_for_unwinding(const char *machine);

/** What a chain of frame pointers needs besides. NULL: nothing. */
const struct tml_register_set *tml_registers_for_frames(const char *machine);
