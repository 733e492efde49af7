/**
 * From addresses to stacks. A reader tells it, in time order, how the address spaces of a recording
 * change, and asks for the stack of each sample. It knows no format. Use it from one thread.
 * It remembers failure until tml_symbols_finish().
 */
#pragma once

#include "model/profile.h"
#include "symbols/kernel.h"
#include "symbols/registers.h"

struct tml_symbols;

/** Stacks go to @p profile. Both it and @p options must outlive the result. */
struct tml_error *tml_symbols_create(struct tml_profile *profile, const struct tml_options *options,
				     struct tml_symbols **ret);

/** Accepts NULL. */
void tml_symbols_destroy(struct tml_symbols *self);

static inline void tml_symbols_drop(struct tml_symbols **symbols)
{
	tml_symbols_destroy(*symbols);
}

/** Warns of what was not found in the recording at @p path, and counts it in the profile. */
struct tml_error *tml_symbols_finish(struct tml_symbols *self, const char *path);

/** It must come before the first stack to have an effect. The texts must outlive @p self. */
void tml_symbols_set_kernel(struct tml_symbols *self, const struct tml_kernel_facts *facts);

/**
 * The reader will tell the names of the kernel's functions and of compiled code. So they are not
 * sought on this machine, whose lists may be those of another boot or process.
 */
void tml_symbols_expect_names(struct tml_symbols *self);

struct tml_mapping {
	uint64_t start, size;
	uint64_t offset;  /**< In the file. */
	const char *path; /**< Or the kernel's name for it, such as "//anon" or "[vdso]". Copied. */
	struct tml_build_id id;
};

/** Process @p pid maps code. */
void tml_symbols_map(struct tml_symbols *self, uint32_t pid, const struct tml_mapping *mapping);

/** The kernel loads a module. */
void tml_symbols_map_kernel_module(struct tml_symbols *self, const struct tml_mapping *mapping);

/** The kernel has one function there, such as a BPF program. The path is its name. */
void tml_symbols_map_kernel_function(struct tml_symbols *self, const struct tml_mapping *mapping,
				     const char *module);

/**
 * Process @p pid compiles a function, at some time. The path is its name. It must come after
 * tml_symbols_expect_names(), and before the process's first stack to have an effect.
 */
void tml_symbols_add_jit_line(struct tml_symbols *self, uint32_t pid,
			      const struct tml_mapping *mapping);

/** Process @p pid starts, with the mappings of @p parent. */
void tml_symbols_fork(struct tml_symbols *self, uint32_t pid, uint32_t parent);

/** Process @p pid has no mappings any more: it runs another program, or is gone. */
void tml_symbols_clear(struct tml_symbols *self, uint32_t pid);

bool tml_symbols_is_mapped(const struct tml_symbols *self, uint32_t pid, uint64_t address);

enum tml_domain {
	TML_DOMAIN_USER,
	TML_DOMAIN_KERNEL,
	TML_DOMAIN_FOREIGN, /**< A guest's or a hypervisor's, of which nothing is known. */
};

struct tml_address {
	/** Within the instruction in question. For a call, that is its return address less one. */
	uint64_t value;
	enum tml_domain domain;
};

/** The innermost address comes first. */
struct tml_chain {
	TML_VEC(struct tml_address) addresses;
};

/** The index of the first of the user's addresses, or else the count. */
static inline size_t tml_chain_first_user(const struct tml_chain *chain)
{
	size_t index = 0;
	while (index < chain->addresses.count &&
	       chain->addresses.data[index].domain != TML_DOMAIN_USER)
		index++;
	return index;
}

/** Returns the stack for @p chain, or 0 if it is empty. @p tid only helps it to be quick. */
uint32_t tml_symbols_stack(struct tml_symbols *self, uint32_t pid, uint32_t tid,
			   const struct tml_chain *chain);

enum {
	TML_MAX_UNWOUND_FRAMES = 1 << 14
};

/**
 * Appends to @p chain the user's addresses in @p snapshot, from its program counter outwards.
 * @return False if it stopped because too little of the stack was copied.
 */
bool tml_symbols_unwind(struct tml_symbols *self, uint32_t pid, const struct tml_snapshot *snapshot,
			struct tml_chain *chain);

/**
 * On arm64 a function that calls none needs no frame, so frame pointers skip its caller. If the
 * function's CFI says that the link register holds the caller, this inserts it in @p chain.
 */
void tml_symbols_add_link(struct tml_symbols *self, uint32_t pid,
			  const struct tml_registers *registers, struct tml_chain *chain);

/** How many stacks lack their callers, and why. */
struct tml_missing_callers {
	uint64_t beyond_copy, foreign_arch, deferred;
};

void tml_missing_callers_warn(const struct tml_missing_callers *missing, const char *path,
			      const struct tml_monitor *monitor);
