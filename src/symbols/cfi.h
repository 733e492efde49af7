/** One step of unwinding: call frame information, compiled into a rule for each address. */
#pragma once

#include "base/arena.h"
#include "symbols/binary.h"
#include "symbols/registers.h"

/** How to get from a frame to its caller. */
struct tml_cfi_rule;

/** The rule at @p address of an open @p binary, or NULL if it has none. It lives in @p arena. */
const struct tml_cfi_rule *tml_cfi_rule_compile(struct tml_binary *binary, enum tml_arch arch,
						uint64_t address, struct tml_arena *arena);

/** Whether the frame is a signal's trampoline, so that its caller was interrupted, not calling. */
bool tml_cfi_rule_is_signal(const struct tml_cfi_rule *rule);

struct tml_unwinder {
	struct tml_registers registers; /**< Of the current frame. */
	struct tml_text stack;
	uint64_t stack_address;
	bool is_beyond_copy; /**< The last step needed more of the stack than was copied. */
};

void tml_unwinder_init(struct tml_unwinder *unwinder, const struct tml_snapshot *snapshot);

/**
 * Moves to the caller, by @p rule, or by the frame pointer if that is NULL.
 * @return False if there is none, or it cannot be found.
 */
bool tml_unwinder_step(struct tml_unwinder *unwinder, const struct tml_cfi_rule *rule);
