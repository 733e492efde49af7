/** A live source, for the reader's own files. */
#pragma once

#include "read/ctf/live/session.h"
#include "read/ctf/source.h"

struct tml_live_source {
	/** Its traces are shallow copies of those of the session that have a schema. */
	struct tml_ctf_source ctf;
	struct tml_live_session session;
};

struct tml_error *tml_live_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				      struct tml_lanes **ret);
