/** A table that one pass of the machine fills: what all such tables share. */
#pragma once

#include "kernel/machine.h"
#include "kernel/needs.h"
#include "model/table.h"

struct tml_pass;

struct tml_pass_spec {
	const struct tml_table *table; /**< NULL for a pass that adds no rows. */
	enum tml_kernel_need need;
	/** Of the table's own struct, which starts with a tml_pass and is otherwise zeroed. */
	size_t size;
	/** Its context is the pass. Its functions may add to the pass's `rows`. */
	struct tml_observer observer;
	bool wants_returns, wants_woken_names, wants_totals;
	bool is_stateless; /**< Its taps tell it all, so the machine need apply no event. */
	/** Go on past the range, until the pairs that began in it have ended. */
	bool follows_pairs;
	/** May be NULL. It may set taps on the new machine. */
	struct tml_error *(*attach)(struct tml_pass *pass);
	/** May be NULL. It stands in for tml_machine_apply(), to see events as they go by. */
	struct tml_error *(*apply)(struct tml_pass *pass, struct tml_event_run run);
	/** May be NULL. Whether a pair of the table's own, which began in the range, is open. */
	bool (*has_open_pairs)(const struct tml_pass *pass);
	/** May be NULL. Once the machine has finished, it says how often to call `add_row`. */
	struct tml_error *(*conclude)(struct tml_pass *pass, size_t *ret_count);
	void (*add_row)(struct tml_pass *pass, size_t index); /**< It may add none. */
	void (*deinit)(struct tml_pass *pass);		      /**< May be NULL. */
};

struct tml_pass {
	struct tml_cursor cursor;
	const struct tml_pass_spec *spec;
	struct tml_source *source;
	const struct tml_request *request;
	bool is_filtered; /**< By thread or CPU. */
	struct tml_machine *machine;
	struct tml_rows *rows; /**< The batch at hand. */

	struct tml_scan *scan;
	uint64_t runs_past_range;
	bool has_finished; /**< The scan has. The threads then end, a batch at a time. */
	bool has_concluded;
	size_t next_row, row_count;
};

struct tml_error *tml_pass_open(const struct tml_pass_spec *spec, struct tml_source *source,
				const struct tml_request *request, struct tml_cursor **ret);

/** Runs a pass that has no table, to its end. */
struct tml_error *tml_pass_run(struct tml_pass *pass);

/** Whether the request's thread filters allow @p thread, which may be NULL, by its present name. */
bool tml_pass_allows_thread(const struct tml_pass *pass, const struct tml_thread *thread);

static inline bool tml_pass_allows_place(const struct tml_pass *pass,
					 const struct tml_thread *thread, int32_t cpu)
{
	return !pass->is_filtered || (tml_id_list_allows(&pass->request->cpus, cpu) &&
				      tml_pass_allows_thread(pass, thread));
}

/** Whether the request allows a pair: by its start, or by its end if that is all there is. */
static inline bool tml_pass_allows(const struct tml_pass *pass, int64_t start_ns, int64_t end_ns,
				   const struct tml_thread *thread, int32_t cpu)
{
	return tml_range_holds(pass->request->range, start_ns == TML_NO_TIME ? end_ns : start_ns) &&
	       tml_pass_allows_place(pass, thread, cpu);
}

static inline bool tml_pair_is_whole(int64_t start_ns, int64_t end_ns)
{
	return start_ns != TML_NO_TIME && end_ns != TML_NO_TIME;
}

/** Whether the trace has the events for @p need. Figures that rest on them are null if not. */
static inline bool tml_pass_knows(const struct tml_pass *pass, enum tml_kernel_need need)
{
	return tml_dialect_meets(&pass->machine->dialect, need);
}

static inline struct tml_cell tml_id_cell(int32_t id)
{
	return tml_cell_if(id != TML_UNKNOWN_ID, tml_cell_int(id));
}

static inline struct tml_cell tml_name_cell(const struct tml_pass *pass, uint32_t name)
{
	return tml_cell_if(name, tml_cell_text(tml_machine_name(pass->machine, name)));
}

/** For a table that tells time in user space from time in calls, once the machine has finished. */
void tml_pass_warn_of_lost_entries(const struct tml_pass *pass);

/** @p ns as a share of the time that the pass covers. */
struct tml_cell tml_percent_cell(const struct tml_pass *pass, uint64_t ns);
