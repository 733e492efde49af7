/**
 * LTTng's two event headers. Both are an id and a short timestamp, unless the id is the largest
 * possible: then a 32-bit id and a 64-bit timestamp follow it instead.
 */
#pragma once

#include "read/ctf/metadata/schema.h"

enum tml_lttng_header_kind {
	TML_LTTNG_OTHER,
	TML_LTTNG_COMPACT, /**< 5 bits of id, 27 of time. */
	TML_LTTNG_LARGE,   /**< 16 bits of id, 32 of time. */
};

/** Alignments are in bytes. They are 1 on x86, and natural on machines that need that. */
struct tml_lttng_header {
	enum tml_lttng_header_kind kind;
	bool big_endian;
	bool is_packed; /**< All alignments are 1. */
	uint8_t alignment;
	uint8_t short_time_alignment; /**< In the large header. */
	uint8_t extended_alignment;
	uint8_t long_time_alignment;
};

/** Goes by layout and roles alone, so names and the CTF version do not matter. Accepts NULL. */
struct tml_lttng_header tml_lttng_header_recognise(const struct tml_ctf_type *header);
