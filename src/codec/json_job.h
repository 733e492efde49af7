/** What the readers of profiles in JSON share. */
#pragma once

#include "codec/json_stream.h"
#include "model/format.h"
#include "model/profile.h"

/** Where a reader is reading from and to. */
struct tml_json_job {
	const struct tml_content *content;
	const struct tml_options *options;
	struct tml_profile *profile;
};

/** Passes damage at @p offset through tml_profile_damage(). The text is the cause. */
struct tml_error *tml_json_damage(const struct tml_json_job *job, uint64_t offset,
				  const char *format, ...) TML_PRINTF(3, 4);

/** The stack in which @p caller, or 0 for the root, calls what salvage cannot name. */
uint32_t tml_json_unknown_stack(const struct tml_json_job *job, uint32_t caller);

/** Sniffs @p head with @p judge, which gets a stream of it that has started. */
enum tml_match tml_json_sniff(struct tml_text head, uint32_t max_depth,
			      enum tml_match (*judge)(struct tml_json_stream *, struct tml_text));
