/** All that the metadata of a trace says, in the model's terms. */
#pragma once

#include "model/event.h"

struct tml_ctf_setting {
	const char *name; /**< An identifier. */
	const char *text; /**< NULL: the value is the number. */
	int64_t number;
};

/**
 * Classes are written as they are, but for what CTF 1.8 cannot say:
 *
 * - Integers grow to whole bytes, and booleans and bit fields become integers.
 * - An array, blob or optional `x` becomes a sequence after `x_length`, and a variant follows
 *   `x_tag`. Where it is not a member of a structure, the two make one, and it is called `value`.
 * - A name's bytes that cannot be in an identifier become '_', and more follow if it is taken.
 * - The packet's scope is left out. A channel's common context is that of its first class.
 */
struct tml_ctf_spec {
	const struct tml_ctf_setting *environment;
	size_t setting_count;
	const struct tml_event_class *classes;
	size_t class_count;
	const bool *channel_has_cpu;
	size_t channel_count;

	const char *clock_name;	 /**< An identifier. The clock counts nanoseconds. */
	int64_t clock_offset_ns; /**< The Unix time at which it was 0. */
};

/** The bytes that a number of @p type takes. */
static inline size_t tml_ctf_number_size(const struct tml_type *type)
{
	if (type->kind == TML_TYPE_REAL)
		return type->bits == 32 ? sizeof(float) : sizeof(double);
	return (type->bits + 7U) / 8;
}

/** The bytes of the class's index that starts each event. */
static inline size_t tml_ctf_id_size(const struct tml_ctf_spec *spec)
{
	return spec->class_count <= 1 << 8 ? 1 : spec->class_count <= 1 << 16 ? 2 : 4;
}

enum {
	TML_CTF_COUNT_SIZE = 4, /**< Of a length or a tag. */
	TML_CTF_UUID_SIZE = 16,
};
