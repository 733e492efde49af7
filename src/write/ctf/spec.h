/** All that the metadata of a trace says, in the model's terms. */
#pragma once

#include "model/event.h"

enum {
	TML_CTF_UUID_SIZE = 16
};

struct tml_ctf_setting {
	const char *name;
	const char *text; /**< NULL: the value is the number. */
	int64_t number;
};

struct tml_ctf_channel_spec {
	bool adds_cpu; /**< Its packets get a `cpu_id`, before the fields of its packet scope. */
	bool is_timeless;
};

/**
 * Classes are written as they are: in CTF 1.8, which more tools read, unless only CTF 2 can say
 * what they hold. These are the exceptions:
 *
 * - A field `x` whose length or selector is not in sight follows a new `x_length` or `x_tag`. Where
 *   it is not a member of a structure, the two make one, and it is called `value`.
 * - A name that is taken gets a '_' at its end.
 * - A channel's packet scope and common context are those of its first class.
 */
struct tml_ctf_spec {
	const struct tml_ctf_setting *environment;
	size_t setting_count;
	const struct tml_event_class *classes;
	size_t class_count;
	const struct tml_ctf_channel_spec *channels;
	size_t channel_count;

	const char *clock_name;	 /**< An identifier. The clock counts nanoseconds. */
	int64_t clock_offset_ns; /**< The Unix time at which it was 0. */
	const uint8_t *uuid;	 /**< NULL: a random one. */
	/** Nobody reads it until it is finished, so packets need no padding and only one write. */
	bool is_draft;
};

/** The bytes of the class's index that starts each event. */
static inline size_t tml_ctf_id_size(const struct tml_ctf_spec *spec)
{
	return spec->class_count <= 1 << 8 ? 1 : spec->class_count <= 1 << 16 ? 2 : 4;
}
