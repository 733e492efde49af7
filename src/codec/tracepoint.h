/**
 * The kernel's tracepoints: the description in an event's `format` file in tracefs, which perf.data
 * and trace.dat both carry, and the records that it describes.
 */
#pragma once

#include "base/bytes.h"
#include "model/batch.h"

/** What a description leaves unsaid about the traced kernel. */
struct tml_kernel_abi {
	bool is_big_endian;
	uint8_t long_size;
};

/** Loads an unsigned integer of 1, 2, 4 or 8 bytes. */
static inline uint64_t tml_kernel_load(struct tml_kernel_abi abi, const void *bytes, size_t size)
{
	switch (size) {
	case 8:
		return abi.is_big_endian ? tml_be64(bytes) : tml_le64(bytes);
	case 4:
		return abi.is_big_endian ? tml_be32(bytes) : tml_le32(bytes);
	case 2:
		return abi.is_big_endian ? tml_be16(bytes) : tml_le16(bytes);
	default:
		return *(const uint8_t *)bytes;
	}
}

enum tml_tracepoint_place {
	TML_TRACEPOINT_FIXED,
	TML_TRACEPOINT_TAIL,	 /**< From its offset to the end of the record. */
	TML_TRACEPOINT_COUNTED,	 /**< The same, but no longer than the field before it says. */
	TML_TRACEPOINT_DATA_LOC, /**< A word gives its size, and its offset in the record. */
	TML_TRACEPOINT_REL_LOC,	 /**< The same, but the offset counts from the end of that word. */
};

struct tml_tracepoint_field {
	const struct tml_type *type; /**< An integer, text or an array of integers. */
	uint32_t offset, size;
	enum tml_tracepoint_place place;
};

struct tml_tracepoint {
	const char *name; /**< Without its subsystem. */
	uint32_t id;	  /**< The first two bytes of its records. */
	struct tml_kernel_abi abi;
	/**
	 * The scopes of its class. The context has the fields that all events start with, except
	 * the id; `common_pid` is named `tid`. An integer that the print format spells with
	 * __print_symbolic() or __print_flags(), such as `prev_state`, has those words as labels.
	 */
	const struct tml_type *context, *payload;
	const struct tml_tracepoint_field *fields; /**< The context's, then the payload's. */
	uint32_t field_count;
	uint32_t min_size; /**< Of a record. */
	bool has_locations;
};

/**
 * Reads a description. @p ret points into @p arena only.
 * @return TML_ERROR_DAMAGED has the cause, to which the caller adds the file and place.
 */
struct tml_error *tml_tracepoint_parse(struct tml_text description, struct tml_kernel_abi abi,
				       struct tml_arena *arena, struct tml_tracepoint *ret);

/**
 * Finds the line "field: TYPE NAME; offset..." of any description, such as `header_page`.
 * @param description Is cut up in place. May be NULL.
 */
bool tml_tracepoint_find_field(char *description, const char *name,
			       struct tml_tracepoint_field *ret);

/** Whether all of its fields lie within @p record. Only then may it be decoded. */
bool tml_tracepoint_fits(const struct tml_tracepoint *tracepoint, struct tml_text record);

/**
 * Stores `fields[index]` at @p value, and returns what follows it, or NULL if memory is short.
 * Text is copied to @p arena. All fields together fill at most tml_tracepoint_room() values.
 */
union tml_value *tml_tracepoint_read(const struct tml_tracepoint *tracepoint, size_t index,
				     struct tml_text record, struct tml_arena *arena,
				     union tml_value *value);

size_t tml_tracepoint_room(const struct tml_tracepoint *tracepoint, struct tml_text record);
