/** A field's value in babeltrace2's notation. */
#pragma once

#include "base/buf.h"
#include "model/type.h"

/** Appends the value of @p type at @p value, and returns the next. */
const union tml_value *tml_put_value(struct tml_buf *buf, const struct tml_type *type,
				     const union tml_value *value);

/** The same, but a real has as many digits as identify it, where babeltrace2 gives six. */
const union tml_value *tml_put_exact_value(struct tml_buf *buf, const struct tml_type *type,
					   const union tml_value *value);

/** Appends an integer in its type's base, without its labels. */
void tml_put_integer(struct tml_buf *buf, const struct tml_type *type, uint64_t value);

/** Appends @p text in quotes, with C's escapes. */
void tml_put_quoted(struct tml_buf *buf, struct tml_text text);
