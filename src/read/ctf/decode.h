/** Runs plans on bytes in memory. */
#pragma once

#include "base/bytes.h"
#include "read/ctf/plan.h"

/** Loads are eight bytes wide, so this much readable memory must follow the data. */
enum {
	TML_CTF_SLACK = 32
};

enum tml_ctf_status {
	TML_CTF_OK,
	TML_CTF_SHORT, /**< A field ends after `limit`: at `pos`, or later. */
	TML_CTF_FULL,  /**< There is no room for more values. */
	TML_CTF_NO_MEMORY,
	TML_CTF_NO_OPTION,
	TML_CTF_ORDER_CHANGED,
	TML_CTF_VARINT_TOO_WIDE,
	TML_CTF_SPLIT_CODE_UNIT,
	TML_CTF_TOO_MANY_EMPTY,
};

/** What the fields with roles have said. */
struct tml_ctf_roles {
	uint16_t seen; /**< A bit for each role. */
	uint8_t bits[TML_CTF_ROLE_COUNT];
	uint64_t values[TML_CTF_ROLE_COUNT];
	const uint8_t *uuid;
};

struct tml_ctf_decoder {
	const uint8_t *data;
	uint64_t pos, limit; /**< In bits from `data`. */
	uint64_t bias;	     /**< Added to a position, it gives one from the start of the packet. */
	uint64_t *registers;
	uint64_t cycles;
	struct tml_ctf_roles roles;
	bool last_big_endian;
	uint64_t empty_elements; /**< In this record. */

	union tml_value *slots;	    /**< Where picks go. */
	union tml_value *out, *end; /**< Where values are appended. */
	char *text; /**< Where their text goes. It has room for all of the data, and the slack. */
	struct tml_arena *arena; /**< For text that has to be converted. */

	const struct tml_ctf_step *failed_step;
};

enum tml_ctf_status tml_ctf_decode(struct tml_ctf_decoder *decoder,
				   const struct tml_ctf_step *plan);

/** Says what is wrong, for a status other than OK, SHORT and FULL. The caller adds the place. */
struct tml_error *tml_ctf_decode_error(const struct tml_ctf_decoder *decoder,
				       enum tml_ctf_status status);

static inline bool tml_ctf_role_seen(const struct tml_ctf_roles *roles, enum tml_ctf_role role)
{
	return roles->seen >> role & 1;
}

/** Takes the number of @p step from the top of @p word. */
static inline uint64_t tml_ctf_lower(const struct tml_ctf_step *step, uint64_t word)
{
	return (uint64_t)((int64_t)word >> step->spare_bits) & step->mask;
}

static inline uint64_t tml_ctf_load_word(const struct tml_ctf_step *step, const uint8_t *at)
{
	return tml_ctf_lower(step, tml_unlikely(step->big_endian)
					   ? tml_be64(at)
					   : tml_le64(at) << step->spare_bits);
}

/** Copies @p text, which is in the data, to where the values' text goes. */
static inline struct tml_text tml_ctf_keep_text(struct tml_ctf_decoder *decoder,
						struct tml_text text)
{
	enum {
		SHORT_TEXT = 16 // a thread's name
	};
	char *copy = decoder->text;
	if (tml_likely(text.size <= SHORT_TEXT))
		memcpy(copy, text.data, SHORT_TEXT);
	else
		memcpy(copy, text.data, text.size);
	decoder->text += text.size;
	return (struct tml_text){ copy, text.size };
}

static inline struct tml_text tml_ctf_load_chars(struct tml_ctf_decoder *decoder,
						 const struct tml_ctf_step *step, const uint8_t *at)
{
	struct tml_text text = { (const char *)at, (size_t)step->type->type.length };
	if (step->type->type.kind == TML_TYPE_TEXT)
		text.size = strnlen(text.data, text.size);
	return tml_ctf_keep_text(decoder, text);
}
