/** Values as the bytes that the metadata describes. */
#pragma once

#include "base/buf.h"
#include "write/ctf/layout.h"

/** A zeroed one is empty. */
struct tml_ctf_bits {
	struct tml_buf bytes;
	unsigned slack; /**< The bits of the last byte that are not part of any field. */
};

void tml_ctf_put_number(struct tml_ctf_bits *out, uint64_t value, size_t size);

/** Returns what follows the field's values. @p field may be NULL, for a scope that is absent. */
const union tml_value *tml_ctf_put_field(struct tml_ctf_bits *out,
					 const struct tml_ctf_field *field,
					 const union tml_value *value);
