/** Metadata that is cut into packets, as LTTng writes it. */
#pragma once

#include "base/buf.h"

bool tml_ctf_is_packetized(struct tml_text file);

/** Appends the contents of all packets of @p file to @p text. */
struct tml_error *tml_ctf_join_packets(const char *path, struct tml_text file,
				       struct tml_buf *text);
