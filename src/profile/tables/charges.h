/** What the tables of attribution show: one measure of a ledger, which is read or worked out. */
#pragma once

#include "profile/attribute.h"
#include "profile/tables/common.h"

/** A zeroed one may be released. */
struct tml_charges {
	const struct tml_ledger *ledger;
	const struct tml_measure *measure;
	enum tml_ledger_slot slot;
	enum tml_charged charged;
	__int128 magnitude; /**< As in a tree. */
	/** False for a report's files and packages, since its functions' shares overlap. */
	bool has_aggregates;
	struct tml_attribution worked_out; /**< Empty for a report. */
};

/** What `by` may be, in the order of enum tml_charged. */
extern const char *const tml_charge_groupings[];

enum tml_charged tml_charged_of(const struct tml_request *request);

struct tml_error *tml_charges_init(struct tml_charges *charges, const struct tml_source *source,
				   const struct tml_request *request, bool needs_references);

void tml_charges_deinit(struct tml_charges *charges);

/** The routine of that id, as coarse as was asked for. */
static inline struct tml_routine tml_charges_routine(const struct tml_charges *charges, uint32_t id)
{
	return tml_routine_coarsen(*tml_ledger_routine(charges->ledger, id), charges->charged);
}

enum {
	TML_ROUTINE_CELL_COUNT = 4
};

/** Fills the cells of scope, module, file and function. */
void tml_routine_cells(const struct tml_ledger *ledger, struct tml_routine routine,
		       struct tml_rows *rows, struct tml_cell *cells);

/** Text for people leaves out those of these four @p columns that are empty at that coarseness. */
void tml_routine_columns_fit(struct tml_column *columns, enum tml_charged charged);
