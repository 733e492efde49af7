/** The text that describes a trace. Its heads of packets are packet.c's. */
#pragma once

#include "base/buf.h"
#include "base/units.h"
#include "write/ctf/layout.h"

/** In CTF 1.8's language. False if that cannot say it all; then the text is of no use. */
bool tml_ctf_put_tsdl(struct tml_buf *out, const struct tml_ctf_spec *spec,
		      const struct tml_ctf_layout *layout);

/** In CTF 2's. */
void tml_ctf_put_json(struct tml_buf *out, const struct tml_ctf_spec *spec,
		      const struct tml_ctf_layout *layout);

/** The clock's offset in two parts, of which the second may not be negative. */
struct tml_ctf_offset {
	int64_t seconds, rest_ns;
};

static inline struct tml_ctf_offset tml_ctf_offset_of(const struct tml_ctf_spec *spec)
{
	int64_t rest_ns = spec->clock_offset_ns % TML_NS_PER_S;
	return (struct tml_ctf_offset){ spec->clock_offset_ns / TML_NS_PER_S - (rest_ns < 0),
					rest_ns < 0 ? rest_ns + TML_NS_PER_S : rest_ns };
}

/** Appends one end of a range of the integer @p type. */
static inline void tml_ctf_put_bound(struct tml_buf *out, const struct tml_type *type,
				     uint64_t bound)
{
	if (type->kind == TML_TYPE_SINT)
		tml_buf_put_int(out, (int64_t)bound);
	else
		tml_buf_put_uint(out, bound);
}
