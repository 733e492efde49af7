/** A field's value in babeltrace2's notation. The commonest kinds are inlined, for speed. */
#pragma once

#include "base/buf.h"
#include "base/decimal.h"
#include "model/type.h"

/** Appends the value of @p type at @p value, and returns the next. */
const union tml_value *tml_put_value(struct tml_buf *buf, const struct tml_type *type,
				     const union tml_value *value);

/** The room that tml_format_integer() needs. */
enum {
	TML_INTEGER_ROOM = 72
};

char *tml_format_in_base(char *out, const struct tml_type *type, uint64_t value);

/** Writes an integer in its type's base, without its labels. Returns the end. */
static inline char *tml_format_integer(char *out, const struct tml_type *type, uint64_t value)
{
	if (type->base != 10)
		return tml_format_in_base(out, type, value);
	return type->kind == TML_TYPE_SINT ? tml_decimal_int(out, (int64_t)value)
					   : tml_decimal_uint(out, value);
}

void tml_put_integer(struct tml_buf *buf, const struct tml_type *type, uint64_t value);

/** Appends @p text in quotes, with C's escapes. */
void tml_put_quoted(struct tml_buf *buf, struct tml_text text);
