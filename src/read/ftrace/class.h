/** A tracepoint of one instance as an event class, and its records as events. */
#pragma once

#include "read/ftrace/names.h"
#include "read/ftrace/page.h"

struct tml_dat_class {
	const struct tml_tracepoint *tracepoint;
	struct tml_text instance;
	struct tml_field tid;
	/** A bit for each field of the payload that is an address, but shown by its name. */
	uint32_t named_fields;
	enum tml_dat_option section; /**< That has those names. */
	bool ends_in_newline;	     /**< Its text does, which is left out. */
};

/** Fills in @p self, and the name and scopes of @p ret. False if memory is short. */
bool tml_dat_class_init(struct tml_dat_class *self, const struct tml_tracepoint *tracepoint,
			const char *instance, struct tml_arena *arena, struct tml_event_class *ret);

/** Appends the values that @p selection asks for to @p batch, and returns them; or NULL. */
const union tml_value *tml_dat_class_decode(const struct tml_dat_class *self,
					    const struct tml_dat_names *names,
					    const struct tml_selection *selection,
					    struct tml_text record, struct tml_batch *batch);
