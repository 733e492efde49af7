#include "kernel/prev_state.h"

#define VERSION(major, minor, patch) ((major) << 20 | (minor) << 10 | (patch))

enum {
	SLEEPING = 1,
	UNINTERRUPTIBLE = 2,
	STOPPED = 4,
	TRACED = 8,
	NO_LOAD = 1024,
};

/** Until 4.14 the event held the task's raw state, and the next free bit meant preemption. */
static const struct {
	unsigned long since;
	struct tml_state_encoding encoding;
} encodings[] = {
	{ VERSION(4, 14, 0), { 256, .parked = 64, .idle = 128, .dead = 16, .zombie = 32 } },
	{ VERSION(4, 8, 0), { 4096, .parked = 512, .idle = NO_LOAD, .dead = 64 } },
	{ VERSION(4, 2, 0), { 2048, .parked = 512, .idle = NO_LOAD, .dead = 64 } },
	{ VERSION(3, 9, 0), { 1024, .parked = 512, .dead = 64 } },
	{ VERSION(3, 2, 0), { 512, .dead = 64 } },
	{ 0, { .dead = 64 } },
};

/** LTTng went on tracing the raw state for a while, although its bits had been renumbered. */
static const struct tml_state_encoding late_raw = { 4096, .parked = 64, .idle = NO_LOAD,
						    .dead = 128 };

static unsigned long number(const struct tml_recording *recording, const char *name)
{
	const char *value = tml_recording_property(recording, name);
	return value ? strtoul(value, NULL, 10) : 0;
}

static bool traces_raw_state(const struct tml_recording *recording)
{
	const char *tracer = tml_recording_property(recording, "tracer_name");
	if (!tracer || strcmp(tracer, "lttng-modules") != 0 ||
	    number(recording, "tracer_major") != 2)
		return false;
	unsigned long minor = number(recording, "tracer_minor");
	unsigned long patch = number(recording, "tracer_patchlevel");
	return minor < 9 || (minor == 9 && patch < 15) || (minor == 10 && patch < 12);
}

/** Returns 0 if it is not known. */
static unsigned long kernel_version(const struct tml_recording *recording)
{
	const char *release = tml_recording_property(recording, "kernel_release");
	if (!release)
		release = tml_recording_property(recording, "release");
	char *end = NULL;
	unsigned long major = release ? strtoul(release, &end, 10) : 0;
	return major && *end == '.' ? VERSION(major, strtoul(end + 1, NULL, 10), 0) : 0;
}

struct tml_state_encoding tml_state_encoding_of(const struct tml_recording *recording)
{
	unsigned long version = recording ? kernel_version(recording) : 0;
	if (!version)
		return (struct tml_state_encoding){ .dead = 64, .is_guess = true };
	if (version >= encodings[0].since && traces_raw_state(recording))
		return late_raw;
	size_t i = 0;
	while (version < encodings[i].since)
		i++;
	return encodings[i].encoding;
}

/** The bits whose label is one of @p letters. */
static uint32_t bits_of(const struct tml_type *type, const char *letters)
{
	uint32_t bits = 0;
	for (size_t i = 0; i < type->label_count; i++) {
		const struct tml_type_label *label = &type->labels[i];
		if (strlen(label->name) == 1 && strchr(letters, *label->name) && label->range_count)
			bits |= (uint32_t)label->ranges->low;
	}
	return bits;
}

bool tml_state_encoding_from_letters(const struct tml_type *type, struct tml_state_encoding *ret)
{
	if (!type || bits_of(type, "S") != SLEEPING)
		return false;
	// The "+" of preemption is printed for a bit above all that have a letter.
	uint32_t lettered = UINT32_MAX >> __builtin_clz(bits_of(type, "SDTtXZxKWPINn"));
	*ret = (struct tml_state_encoding){ ~lettered, .parked = bits_of(type, "P"),
					    .idle = bits_of(type, "IN"),
					    .dead = bits_of(type, "Xx"),
					    .zombie = bits_of(type, "Z") };
	return true;
}

enum tml_departure tml_departure_of(struct tml_state_encoding *encoding, uint64_t prev_state)
{
	if (tml_unlikely(encoding->is_guess)) {
		bool is_one_bit = !(prev_state & (prev_state - 1));
		if (is_one_bit && prev_state & (16 | 32 | 128 | 256))
			*encoding = encodings[0].encoding;
		else if (is_one_bit && prev_state >= 512)
			return TML_DEPARTURE_PREEMPTED;
	}
	if (!prev_state)
		return TML_DEPARTURE_RUNNABLE;
	if (prev_state & encoding->preempted)
		return TML_DEPARTURE_PREEMPTED;
	if (prev_state & encoding->idle)
		return TML_DEPARTURE_IDLE;
	if (prev_state & (SLEEPING | UNINTERRUPTIBLE))
		return prev_state & SLEEPING ? TML_DEPARTURE_SLEEPING
					     : TML_DEPARTURE_UNINTERRUPTIBLE;
	if (prev_state & (encoding->dead | encoding->zombie))
		return prev_state & encoding->dead ? TML_DEPARTURE_DEAD : TML_DEPARTURE_ZOMBIE;
	if (prev_state & (STOPPED | TRACED))
		return prev_state & STOPPED ? TML_DEPARTURE_STOPPED : TML_DEPARTURE_TRACED;
	return prev_state & encoding->parked ? TML_DEPARTURE_PARKED : TML_DEPARTURE_OTHER;
}

const char *tml_departure_letters(enum tml_departure departure)
{
	static const char *const letters[] = {
		[TML_DEPARTURE_RUNNABLE] = "R", [TML_DEPARTURE_PREEMPTED] = "R+",
		[TML_DEPARTURE_SLEEPING] = "S", [TML_DEPARTURE_UNINTERRUPTIBLE] = "D",
		[TML_DEPARTURE_IDLE] = "I",	[TML_DEPARTURE_PARKED] = "P",
		[TML_DEPARTURE_STOPPED] = "T",	[TML_DEPARTURE_TRACED] = "t",
		[TML_DEPARTURE_OTHER] = "?",	[TML_DEPARTURE_DEAD] = "X",
		[TML_DEPARTURE_ZOMBIE] = "Z",
	};
	return letters[departure];
}
