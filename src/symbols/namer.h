/** Where the frames of one address are gathered. */
#pragma once

#include "model/stacks.h"
#include "symbols/demangle.h"

/** Failure is remembered in `stacks`. */
struct tml_namer {
	struct tml_stacks *stacks;
	bool no_inline;
	struct tml_buf text;	  /**< Scratch, and empty between uses. */
	TML_VEC(uint32_t) frames; /**< The innermost first. */
};

/** Interns `text` and empties it. */
static inline uint32_t tml_namer_take_text(struct tml_namer *namer)
{
	namer->stacks->failed |= namer->text.failed;
	uint32_t name = tml_stacks_add_name(namer->stacks, tml_buf_text(&namer->text));
	namer->text.size = 0;
	return name;
}

static inline uint32_t tml_namer_symbol(struct tml_namer *namer, const char *symbol)
{
	tml_demangle(symbol, !namer->no_inline, &namer->text);
	return tml_namer_take_text(namer);
}

static inline void tml_namer_add_frame(struct tml_namer *namer, struct tml_frame frame)
{
	uint32_t id = tml_stacks_add_frame(namer->stacks, frame);
	namer->stacks->failed |= !tml_vec_push(&namer->frames, id);
}

/** Adds a frame of which no line is known. */
static inline void tml_namer_add_function(struct tml_namer *namer, struct tml_function function)
{
	tml_namer_add_frame(namer, (struct tml_frame){ .function = tml_stacks_add_function(
							       namer->stacks, function) });
}
