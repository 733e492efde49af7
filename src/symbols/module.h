/** Modules, each of which is read on first need, and what is known of each address in them. */
#pragma once

#include "symbols/cfi.h"
#include "symbols/debuginfo.h"
#include "symbols/kernel.h"

enum tml_module_kind {
	TML_MODULE_BINARY, /**< Its offsets are in its file. Those of the others are addresses. */
	TML_MODULE_JIT,	   /**< Its path is that of its map file. */
	TML_MODULE_KERNEL, /**< The kernel proper, or a loadable module. */
	TML_MODULE_KERNEL_STUB, /**< One function. Its path is its name, a tab and its module. */
	TML_MODULE_NOWHERE,	/**< Stands for all addresses at which nothing is mapped. */
};

/** One address of a module. */
struct tml_site {
	struct tml_module *module;
	uint64_t offset;
	const struct tml_cfi_rule *rule;
	bool has_sought_rule;
	bool is_unknown;
	uint32_t frame_count;
	uint32_t frames[]; /**< The outermost first. */
};

struct tml_module {
	const char *path;
	enum tml_module_kind kind;
	struct tml_build_id id;
	bool is_loaded;
	uint64_t base;	      /**< An address with no symbol is shown as its distance from this. */
	struct tml_map sites; /**< By offset. */
	uint64_t unknown_count; /**< Of those. */

	struct tml_listing jit_map;
	struct tml_module_file *file; /**< Of a binary. */
};

struct tml_module_file {
	struct tml_binary binary;
	struct tml_symtab symtab;
	struct tml_debuginfo debuginfo;
};

/** Set the first group and zero the rest. It must not move. Failure is noted in the stacks. */
struct tml_modules {
	const struct tml_options *options;
	struct tml_namer namer;
	struct tml_kernel_facts kernel_facts;
	bool are_names_told; /**< See tml_symbols_expect_names(). */

	struct tml_intern keys;
	TML_VEC(struct tml_module *) list; /**< By key, less one. */
	struct tml_kernel kernel;
	bool has_kernel;
	struct tml_error *error; /**< The first mishap, or fault of the kernel's symbols. */
	struct tml_arena arena;
};

/** Finds or adds a module. NULL if memory is short. */
struct tml_module *tml_modules_get(struct tml_modules *self, enum tml_module_kind kind,
				   const char *path, struct tml_build_id id);

/** Loads the kernel's symbols, unless that is done. */
void tml_modules_load_kernel(struct tml_modules *self);

/** The site at @p offset of @p module, or NULL if no symbol is there. */
struct tml_site *tml_modules_known_site(struct tml_modules *self, struct tml_module *module,
					uint64_t offset);

/** The site that stands in for that, and counts it. NULL if memory is short. */
struct tml_site *tml_modules_unknown_site(struct tml_modules *self, struct tml_module *module,
					  uint64_t offset);

/** How to unwind from @p site, or NULL if its module does not say. */
const struct tml_cfi_rule *tml_modules_rule(struct tml_modules *self, struct tml_site *site,
					    enum tml_arch arch);

void tml_modules_deinit(struct tml_modules *self);
