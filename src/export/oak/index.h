/** A report's globalIndex. Ids follow the order of names, not the order of a ledger. */
#pragma once

#include "base/buf.h"
#include "export/oak/outline.h"
#include "model/ledger.h"

struct tml_oak_ids {
	uint32_t file, function;
};

/** A zeroed one may be released. */
struct tml_oak_index {
	uint32_t *module_ids;		 /**< By the id of a package. */
	struct tml_oak_ids *routine_ids; /**< By the id of a routine. */
	TML_VEC(uint32_t) routines;	 /**< By the id of a function or a file: a routine of it. */

	// The rest is private.
	const struct tml_ledger *ledger;
	struct tml_oak_outline trie;
	struct tml_intern keys; /**< As JSON strings. */
	struct tml_buf key;
	uint32_t id_count;
};

struct tml_error *tml_oak_index_init(struct tml_oak_index *index, const struct tml_ledger *ledger);

/** Appends it as JSON. */
void tml_oak_index_put(const struct tml_oak_index *index, struct tml_buf *buf);

void tml_oak_index_deinit(struct tml_oak_index *index);

/** What a report calls a package. Oaklean needs both, but for WebAssembly's version. */
struct tml_oak_module {
	struct tml_text name, version;
};

struct tml_oak_module tml_oak_module_of(const struct tml_ledger *ledger, uint32_t package);
