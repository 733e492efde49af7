/** An open trace.dat. Each instance is a channel, and each of its ring buffers a lane. */
#pragma once

#include "model/source.h"
#include "read/ftrace/class.h"
#include "read/ftrace/stream.h"

struct tml_dat_source {
	struct tml_source source;
	struct tml_dat_header header;
	struct tml_dat_names names;
	TML_VEC(struct tml_dat_stream) streams;

	TML_VEC(struct tml_event_class) classes;
	TML_VEC(struct tml_dat_class) decoders; /**< One for each class. */
	struct tml_map class_ids;		/**< Plus one, by tml_dat_class_key(). */
	struct tml_recording recording;
	struct tml_property properties[5];
};

static inline uint64_t tml_dat_class_key(uint32_t instance, uint64_t tracepoint_id)
{
	return (uint64_t)instance << 32 | tracepoint_id;
}

struct tml_error *tml_dat_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				     struct tml_lanes **ret);
