/** Events as the bytes that metadata.h describes. */
#pragma once

#include "base/buf.h"
#include "write/ctf/spec.h"

/** @p values are those of the class's contexts and payload, in order. */
void tml_ctf_put_event(struct tml_buf *out, const struct tml_ctf_spec *spec, size_t class_id,
		       uint64_t time_ns, const union tml_value *values);
