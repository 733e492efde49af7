/** A running LTTng session, as a source that is live. */
#pragma once

#include "model/source.h"
#include "read/ctf/live/relay.h"

/**
 * Follows the session that @p url names. The source has no class until it is first renewed.
 * @param relay Greeted. It is taken over, whatever the result.
 */
struct tml_error *tml_live_source_open(struct tml_relay *relay, const struct tml_live_url *url,
				       const struct tml_options *options, struct tml_source **ret);
