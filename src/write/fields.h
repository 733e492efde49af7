/** An event's fields as text. */
#pragma once

#include "base/buf.h"
#include "model/event.h"

/** What a context field's name starts with, to set it apart from the payload's. */
#define TML_CONTEXT_PREFIX "ctx_"

/**
 * Appends `name=value` for each field, the payload's first, with a space between. The packet's CPU
 * is left out. @p values are those of all scopes.
 */
void tml_put_fields(struct tml_buf *buf, const struct tml_event_class *class,
		    const union tml_value *values);

/** The same as a JSON object. Addresses, and reals that are not finite, are strings. */
void tml_put_fields_json(struct tml_buf *buf, const struct tml_event_class *class,
			 const union tml_value *values);
