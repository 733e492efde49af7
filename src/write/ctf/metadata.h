/** The text that describes a trace, in CTF 1.8's language. */
#pragma once

#include "base/buf.h"
#include "write/ctf/spec.h"

void tml_ctf_put_metadata(struct tml_buf *out, const struct tml_ctf_spec *spec,
			  const uint8_t uuid[static TML_CTF_UUID_SIZE]);
