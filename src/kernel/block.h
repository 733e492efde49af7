/**
 * Requests to block devices, from their queue to their completion. The events have no identifier,
 * so a request is known by its device, operation and first sector.
 */
#pragma once

#include "kernel/pass.h"
#include "kernel/process_list.h"

enum tml_block_op {
	TML_BLOCK_READ,
	TML_BLOCK_WRITE,
	TML_BLOCK_DISCARD,
	TML_BLOCK_FLUSH,
	TML_BLOCK_OTHER,
};

/** The thread in which a request was first seen, unless that was in an interrupt. */
struct tml_submitter {
	int32_t tid, pid, cpu;
	uint32_t name;
	uint32_t process; /**< In `processes`. */
};

/** A time is TML_NO_TIME if it was not seen. So is `end_ns` if it may be another request's. */
struct tml_block_request {
	uint32_t device;
	enum tml_block_op op;
	uint64_t sector, bytes;
	int64_t queued_ns, start_ns, end_ns;
	int32_t error;
	struct tml_submitter submitter;
};

/** What a table of requests starts with. */
struct tml_block_pass {
	struct tml_pass pass;
	/** Told once of each request that the range and the filters allow, whole or not. */
	void (*on_request)(struct tml_block_pass *self, const struct tml_block_request *request);
	bool has_inserts;
	struct tml_process_list processes;

	// The requests that have not ended, in a list and in two trees of <search.h>.
	TAILQ_HEAD(, tml_open_request) open;
	void *queued, *issued;
	/** Those whose end a hole has put in doubt. They wait only to swallow that end. */
	TAILQ_HEAD(, tml_open_request) lost;
	struct tml_map disk_names; /**< By device. */
};

// For the table's tml_pass_spec.
struct tml_error *tml_block_attach(struct tml_pass *pass);
void tml_block_on_hole(void *pass, int32_t cpu);
bool tml_block_has_open_pairs(const struct tml_pass *pass);
void tml_block_deinit(struct tml_pass *pass);

/** Ends the requests that are still open, as incomplete. */
void tml_block_finish(struct tml_block_pass *self);

// clang-format off
#define TML_BLOCK_COLUMNS \
	{ "device", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its major and minor numbers, as 8:0" }, \
	{ "disk", TML_COLUMN_TEXT, 0, "its name, from the state dump" }, \
	{ "operation", TML_COLUMN_TEXT, TML_COLUMN_KEY, "read, write, discard, flush or other" }
// clang-format on

/** Fills those columns, and returns the next cell. */
struct tml_cell *tml_block_cells(const struct tml_block_pass *self, uint32_t device,
				 enum tml_block_op op, struct tml_cell *cells);
