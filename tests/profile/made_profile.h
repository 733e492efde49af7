/** A source whose profile a test fills in. */
#pragma once

#include "model/profile.h"
#include "model/request.h"
#include "model/source.h"
#include "support/unit.h"

struct made_profile {
	struct tml_source source;
	struct tml_profile profile;
};

static const struct tml_request everything = { .range = { INT64_MIN, INT64_MAX } };

/** Gives the open run the measure "time", which is 0. */
static inline void add_time(struct made_profile *made)
{
	uint32_t id;
	assert_ok(tml_profile_add_measure(
		&made->profile, "made", (struct tml_measure){ "time", .unit = TML_UNIT_NS }, &id));
}

static inline void made_profile_init(struct made_profile *made)
{
	made->profile = TML_EMPTY_PROFILE;
	made->source = (struct tml_source){ .path = "made", .profile = &made->profile };
	add_time(made);
}

static inline void made_profile_deinit(struct made_profile *made)
{
	tml_profile_deinit(&made->profile);
}

/** Function and frame N, from 1, are both called "fN". */
static inline void add_functions(struct made_profile *made, uint32_t count)
{
	for (uint32_t id = 1; id <= count; id++) {
		const char *name = tml_arena_printf(&made->profile.arena, "f%u", id);
		assert_int_equal(
			tml_stacks_add_named_frame(&made->profile.stacks, tml_text_of(name)), id);
	}
}

static inline void add_sample(struct made_profile *made, struct tml_sample sample, __int128 weight)
{
	sample.amounts = &(struct tml_amount){ 0, weight };
	sample.amount_count = 1;
	tml_profile_add_sample(&made->profile, &sample);
}
