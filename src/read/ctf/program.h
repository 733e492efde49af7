/** A pass's selections, compiled: what to do with a record of each class. */
#pragma once

#include "read/ctf/discover.h"

struct tml_ctf_action {
	const struct tml_ctf_step *plan; /**< For all that follows the event header. */
	struct tml_ctf_flat_plan flat;	 /**< The same, if it is flat. */
	uint32_t slot_count;
	bool wanted, all_fields;
	bool has_values;
};

/** What the fast path needs for an event id. */
struct tml_ctf_shortcut {
	uint32_t size;	  /**< Of what follows the header; UINT32_MAX unless the plan is flat. */
	int32_t class_id; /**< -1 if the id is not declared. */
};

struct tml_ctf_shortcuts {
	struct tml_ctf_shortcut *by_id;
	uint32_t count; /**< Ids are sparse, so this may stop short of the highest. */
};

struct tml_ctf_program {
	struct tml_ctf_action *actions;	     /**< By class. */
	struct tml_ctf_shortcuts *shortcuts; /**< By channel. */
	bool wants_packet_fields;
	struct tml_ctf_plans plans;
	struct tml_arena arena;
};

/** @param selections NULL to want nothing. Release @p ret whatever the result. */
struct tml_error *tml_ctf_program_compile(const struct tml_source *source,
					  const struct tml_ctf_traces *traces,
					  const struct tml_selection *selections,
					  struct tml_ctf_program *ret);

/** Returns the class of the event @p id in @p channel, or -1. */
int32_t tml_ctf_program_class(const struct tml_ctf_program *program,
			      const struct tml_ctf_channel *channel, uint64_t id);

void tml_ctf_program_deinit(struct tml_ctf_program *program);
