/** The hash by which a linker tells one build of a binary from another. */
#pragma once

#include "base/compiler.h"

/** Recorders keep no more of an ID than this. */
enum {
	TML_BUILD_ID_SIZE = 20
};

/** A zeroed one is unknown. */
struct tml_build_id {
	uint8_t bytes[TML_BUILD_ID_SIZE]; /**< Padded with zeros. */
	uint8_t size;
};

static inline struct tml_build_id tml_build_id_of(const void *bytes, size_t size)
{
	struct tml_build_id id = { .size = (uint8_t)TML_MIN(size, TML_BUILD_ID_SIZE) };
	if (size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

/** Sizes are not compared, since older recorders pad an ID and keep no size. */
static inline bool tml_build_id_equal(const struct tml_build_id *a, const struct tml_build_id *b)
{
	return memcmp(a->bytes, b->bytes, TML_BUILD_ID_SIZE) == 0;
}

struct tml_build_id_label {
	char text[2 * TML_BUILD_ID_SIZE + 1];
};

static inline struct tml_build_id_label tml_build_id_label(const struct tml_build_id *id)
{
	struct tml_build_id_label label = { "" };
	for (size_t i = 0; i < id->size; i++) {
		label.text[2 * i] = "0123456789abcdef"[id->bytes[i] >> 4];
		label.text[2 * i + 1] = "0123456789abcdef"[id->bytes[i] & 15];
	}
	return label;
}
