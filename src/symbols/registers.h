/** What was copied from a thread so that its stack can be unwound later. */
#pragma once

#include "base/text.h"

enum tml_arch {
	TML_ARCH_X86_64,
	TML_ARCH_ARM64,
};

enum {
	TML_MAX_REGISTERS = 32
};

struct tml_registers {
	enum tml_arch arch;
	uint32_t known; /**< A bit for each of `values`. */
	uint64_t pc;
	uint64_t values[TML_MAX_REGISTERS]; /**< By their numbers in DWARF. */
};

struct tml_snapshot {
	struct tml_registers registers;
	struct tml_text stack; /**< From the stack pointer up. */
};
