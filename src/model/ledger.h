/**
 * Costs that have been charged to source functions: the result of attribution, and what an
 * Oaklean report holds. All is interned, with ids from 1, so adding a second run merges it.
 */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "model/measure.h"

enum tml_origin {
	TML_ORIGIN_PROJECT,
	TML_ORIGIN_EXTERN,	  /**< A package, or a library. */
	TML_ORIGIN_LANG_INTERNAL, /**< The runtime, or the kernel. */
};

/** Texts are ids in the ledger's `names`. An empty text is always 0. */
struct tml_package {
	uint32_t origin;	/**< An enum tml_origin. */
	uint32_t name, version; /**< The project is "{self}", and Node "{node}". */
};

/** A function, by a name that survives edits around it. */
struct tml_routine {
	uint32_t package;
	uint32_t file;	     /**< Within the package: "./lib/a.js", "node:fs", or empty. */
	uint32_t identifier; /**< "{root}.{function:f}", or a native function's name. */
};

enum tml_routine_flag {
	TML_ROUTINE_ONLY_COMPILED = 1 << 0, /**< It is in no original source. */
	TML_ROUTINE_UNCOMMITTED = 1 << 1,   /**< Its file had changes that were not committed. */
};

/**
 * The chain of packages through which code was called. Context 0 is the project's. A runtime
 * function is in the context of its nearest other caller. An outer context has a lesser id.
 */
struct tml_context {
	uint32_t outer;
	uint32_t package;
};

/** Each ledger holds up to three measures. A report's are these, in ns and picojoules. */
enum tml_ledger_slot {
	TML_SLOT_TIME,
	TML_SLOT_CPU_ENERGY,
	TML_SLOT_RAM_ENERGY,
	TML_SLOT_COUNT,
};

/** The names of those measures. */
extern const char *const tml_slot_names[TML_SLOT_COUNT];

struct tml_measure tml_slot_measure(enum tml_ledger_slot slot);

struct tml_shares {
	__int128 self, aggregated;
	__int128 intern, external, lang_internal; /**< What it called, by where that lies. */
};

/** What a routine cost in one context. */
struct tml_account {
	uint32_t context, routine;
	uint64_t hits;
	struct tml_shares shares[TML_SLOT_COUNT];
};

enum tml_call_kind {
	TML_CALL_INTERN,
	TML_CALL_EXTERN,
	TML_CALL_LANG_INTERNAL,
	TML_CALL_KIND_COUNT,
};

/** What a callee cost an account. */
struct tml_reference {
	uint32_t account, callee;
	enum tml_call_kind kind;
	uint64_t hits;
	__int128 self[TML_SLOT_COUNT], aggregated[TML_SLOT_COUNT];
};

/** A zeroed one is empty. Like a tml_buf, it remembers failure; the adders then return 0 or NULL.
 */
struct tml_ledger {
	struct tml_intern names, packages, routines, contexts;
	TML_VEC(uint8_t) routine_flags; /**< By id. It covers every routine. */
	TML_VEC(struct tml_account) accounts;
	TML_VEC(struct tml_reference) references;
	/** The `self` of samples with no frame of the project, by the origin of their leaf. */
	struct tml_shares headless[TML_SLOT_COUNT];
	__int128 unattributed[TML_SLOT_COUNT]; /**< What no sample covers. */

	// What a report says of itself, as ids in `names`.
	uint32_t execution_details; /**< A JSON object. */
	uint32_t project_id, commit, report_version;
	uint32_t root; /**< The project's folder: absolute, or from the working folder. */
	bool is_merged;
	bool has_foreign_energy; /**< Some of its energy was shared out by another program. */

	struct tml_map account_ids, reference_ids;
	bool failed;
};

uint32_t tml_ledger_add_name(struct tml_ledger *ledger, struct tml_text text);
uint32_t tml_ledger_add_package(struct tml_ledger *ledger, struct tml_package package);
uint32_t tml_ledger_add_routine(struct tml_ledger *ledger, struct tml_routine routine,
				unsigned flags);
uint32_t tml_ledger_add_context(struct tml_ledger *ledger, struct tml_context context);

/** Finds an account, or adds a zeroed one. It moves when the next is added; its index stays. */
struct tml_account *tml_ledger_account(struct tml_ledger *ledger, uint32_t context,
				       uint32_t routine);

/** The same for a reference, from the account at that index. */
struct tml_reference *tml_ledger_reference(struct tml_ledger *ledger, uint32_t account,
					   uint32_t callee, enum tml_call_kind kind);

void tml_ledger_deinit(struct tml_ledger *ledger);

static inline struct tml_text tml_ledger_name(const struct tml_ledger *ledger, uint32_t id)
{
	return tml_intern_text(&ledger->names, id);
}

static inline const struct tml_package *tml_ledger_package(const struct tml_ledger *ledger,
							   uint32_t id)
{
	return tml_intern_record(&ledger->packages, id);
}

static inline const struct tml_routine *tml_ledger_routine(const struct tml_ledger *ledger,
							   uint32_t id)
{
	return tml_intern_record(&ledger->routines, id);
}

/** @p id is not 0. */
static inline const struct tml_context *tml_ledger_context(const struct tml_ledger *ledger,
							   uint32_t id)
{
	return tml_intern_record(&ledger->contexts, id);
}
