/** An event's fields as text. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/map.h"
#include "model/event.h"

/** What a context field's name starts with, to set it apart from the payload's. */
#define TML_CONTEXT_PREFIX "ctx_"

/** It spells the names of each class once. Start from `{ .as_json = as_json }`. */
struct tml_field_printer {
	/** As an object, in which addresses, and reals that are not finite, are strings. */
	bool as_json;
	struct tml_map plans; /**< Private, as is the rest. */
	struct tml_arena arena;
};

/**
 * Appends `name=value` for each field, the payload's first, with a space between. The packet's CPU
 * is left out. @p values are those of all scopes.
 */
void tml_put_fields(struct tml_field_printer *self, struct tml_buf *buf,
		    const struct tml_event_class *class, const union tml_value *values);

/** Forgets all classes, as it must once any has ended its life. It can be used again. */
void tml_field_printer_deinit(struct tml_field_printer *self);

/** Appends one field's value as a printer does `as_json`. */
void tml_put_field_json(struct tml_buf *buf, const struct tml_type *type,
			const union tml_value *value);
