#include "read/ctf/decode.h"

#include <inttypes.h>

#include "base/units.h"
#include "read/ctf/clock.h"
#include "read/ctf/unicode.h"

// Such elements cost time and take no bytes, so the file's size does not bound them.
enum {
	MAX_EMPTY_ELEMENTS = 1 << 16
};

static uint64_t reverse_bits(uint64_t value)
{
	value = (value >> 1 & 0x5555555555555555) | (value & 0x5555555555555555) << 1;
	value = (value >> 2 & 0x3333333333333333) | (value & 0x3333333333333333) << 2;
	value = (value >> 4 & 0x0f0f0f0f0f0f0f0f) | (value & 0x0f0f0f0f0f0f0f0f) << 4;
	return __builtin_bswap64(value);
}

static uint64_t widen_real(uint64_t bits, unsigned size)
{
	if (size == 64)
		return bits;
	union {
		uint32_t u;
		float real;
	} narrow = { .u = (uint32_t)bits };
	return (union tml_value){ .real = narrow.real }.u;
}

static uint64_t load_number(const struct tml_ctf_step *step, const uint8_t *data, uint64_t pos)
{
	const uint8_t *at = data + pos / 8;
	unsigned shift = pos % 8;
	// The field may reach into a ninth byte.
	uint64_t word = step->big_endian
				? tml_be64(at) << shift | (uint64_t)at[8] >> (8 - shift)
				: (tml_le64(at) >> shift | (uint64_t)at[8] << 56 << (8 - shift))
					  << step->spare_bits;
	if (step->type->mirrored)
		word = reverse_bits(word) << step->spare_bits;
	uint64_t value = tml_ctf_lower(step, word);
	const struct tml_type *type = &step->type->type;
	return type->kind == TML_TYPE_REAL ? widen_real(value, type->bits) : value;
}

static void note_roles(struct tml_ctf_decoder *d, unsigned roles, uint64_t value, unsigned bits)
{
	if (roles >> TML_CTF_ROLE_CLOCK & 1)
		d->cycles = tml_ctf_cycles_update(d->cycles, value, bits);
	d->roles.seen |= roles;
	for (; roles; roles &= roles - 1) {
		int role = __builtin_ctz(roles);
		d->roles.values[role] = value;
		d->roles.bits[role] = (uint8_t)bits;
	}
}

static inline enum tml_ctf_status append(struct tml_ctf_decoder *d, const struct tml_ctf_step *step,
					 uint64_t value)
{
	if (!step->appends)
		return TML_CTF_OK;
	if (tml_unlikely(d->out == d->end))
		return TML_CTF_FULL;
	(d->out++)->u = value;
	return TML_CTF_OK;
}

static inline enum tml_ctf_status yield_number(struct tml_ctf_decoder *d,
					       const struct tml_ctf_step *step, uint64_t value,
					       unsigned bits)
{
	d->registers[step->target] = value;
	if (step->roles)
		note_roles(d, step->roles, value, bits);
	if (step->slot >= 0)
		d->slots[step->slot].u = value;
	return append(d, step, value);
}

static inline enum tml_ctf_status yield_text(struct tml_ctf_decoder *d,
					     const struct tml_ctf_step *step, struct tml_text text)
{
	if (step->slot >= 0)
		tml_value_set_text(&d->slots[step->slot], text);
	if (!step->appends)
		return TML_CTF_OK;
	if (tml_unlikely(d->end - d->out < 2))
		return TML_CTF_FULL;
	d->out = tml_value_set_text(d->out, text);
	return TML_CTF_OK;
}

/** Passes @p count things of @p bits each. */
static inline enum tml_ctf_status pass(struct tml_ctf_decoder *d, uint64_t count, uint64_t bits)
{
	if (__builtin_mul_overflow(count, bits, &bits) || bits > INT64_MAX)
		bits = INT64_MAX;
	d->pos += bits;
	return d->pos > d->limit ? TML_CTF_SHORT : TML_CTF_OK;
}

static uint64_t length_of(const struct tml_ctf_decoder *d, const struct tml_ctf_type *type)
{
	return type->sizing == TML_CTF_DYNAMIC ? d->registers[type->type.source]
					       : type->type.length;
}

static enum tml_ctf_status decode_string(struct tml_ctf_decoder *d, const struct tml_ctf_step *step)
{
	const struct tml_ctf_type *type = step->type;
	bool is_text = type->type.kind == TML_TYPE_TEXT;
	size_t unit = is_text ? tml_ctf_code_unit_size(type->encoding) : 1;
	struct tml_text text = { (const char *)d->data + d->pos / 8, (d->limit - d->pos) / 8 };
	bool is_terminated = type->sizing == TML_CTF_TERMINATED;
	if (is_terminated)
		text = tml_ctf_before_terminator(text, unit);
	uint64_t size = is_terminated ? text.size + unit : length_of(d, type);
	if (pass(d, size, 8))
		return TML_CTF_SHORT;
	if (size & (unit - 1))
		return TML_CTF_SPLIT_CODE_UNIT;
	if (!step->appends && step->slot < 0)
		return TML_CTF_OK;

	if (!is_terminated)
		text.size = (size_t)size;
	if (!is_terminated && is_text)
		text = tml_ctf_before_terminator(text, unit);
	if (unit == 1)
		text = tml_ctf_keep_text(d, text);
	else if (!tml_ctf_to_utf8(type->encoding, d->arena, &text))
		return TML_CTF_NO_MEMORY;
	return yield_text(d, step, text);
}

static enum tml_ctf_status decode_varint(struct tml_ctf_decoder *d, const struct tml_ctf_step *step)
{
	unsigned __int128 value = 0;
	unsigned bits = 0;
	uint8_t byte;
	do {
		if (bits == 7 * TML_VARINT_MAX)
			return TML_CTF_VARINT_TOO_WIDE;
		if (pass(d, 1, 8))
			return TML_CTF_SHORT;
		byte = d->data[d->pos / 8 - 1];
		value |= (unsigned __int128)(byte & 0x7f) << bits;
		bits += 7;
	} while (byte & 0x80);

	if (step->is_signed && byte & 0x40)
		value -= (unsigned __int128)1 << bits;
	if (step->is_signed ? (__int128)value != (int64_t)value : value > UINT64_MAX)
		return TML_CTF_VARINT_TOO_WIDE;
	return yield_number(d, step, (uint64_t)value, TML_MIN(bits, 64));
}

static enum tml_ctf_status decode_array(struct tml_ctf_decoder *d, const struct tml_ctf_step *step)
{
	uint64_t left = length_of(d, step->type);
	enum tml_ctf_status status = append(d, step, left);
	for (; !status && left; left--) {
		uint64_t start = d->pos;
		status = tml_ctf_decode(d, step + 1);
		if (status || d->pos != start)
			continue;
		// Nothing was read, so the remaining elements are as empty as this one.
		if (left > MAX_EMPTY_ELEMENTS - d->empty_elements)
			return TML_CTF_TOO_MANY_EMPTY;
		d->empty_elements += step->appends ? 1 : left;
		if (!step->appends)
			break;
	}
	return status;
}

static const struct tml_type_choice *choose(const struct tml_ctf_decoder *d,
					    const struct tml_ctf_type *type)
{
	for (size_t i = 0; i < type->type.choice_count; i++) {
		if (tml_int_range_holds(type->type.choices[i].range,
					d->registers[type->type.source]))
			return &type->type.choices[i];
	}
	return NULL;
}

static enum tml_ctf_status decode_optional(struct tml_ctf_decoder *d,
					   const struct tml_ctf_step *step)
{
	bool is_present = choose(d, step->type);
	enum tml_ctf_status status = append(d, step, is_present);
	return status || !is_present ? status : tml_ctf_decode(d, step + 1);
}

static enum tml_ctf_status decode_variant(struct tml_ctf_decoder *d,
					  const struct tml_ctf_step *step)
{
	const struct tml_type_choice *choice = choose(d, step->type);
	if (!choice)
		return TML_CTF_NO_OPTION;
	enum tml_ctf_status status = append(d, step, choice->option);
	return status ? status : tml_ctf_decode(d, step + step[1 + choice->option].amount);
}

static enum tml_ctf_status check_order(struct tml_ctf_decoder *d, const struct tml_ctf_step *step,
				       uint64_t pos)
{
	if (pos % 8 && step->big_endian != d->last_big_endian)
		return TML_CTF_ORDER_CHANGED;
	d->last_big_endian = step->big_endian;
	return TML_CTF_OK;
}

enum tml_ctf_status tml_ctf_decode(struct tml_ctf_decoder *decoder, const struct tml_ctf_step *plan)
{
	struct tml_ctf_decoder *d = decoder;
	uint64_t run = 0;
	for (const struct tml_ctf_step *step = plan;;) {
		enum tml_ctf_status status = TML_CTF_OK;
		uint64_t pos = run + step->amount, advance = 1;
		switch ((enum tml_ctf_step_code)step->code) {
		case TML_CTF_END:
		case TML_CTF_OPTION:
			return TML_CTF_OK;
		case TML_CTF_ALIGN:
			status = pass(d, 1, -(d->pos + d->bias) & (step->amount - 1));
			break;
		case TML_CTF_RUN:
			run = d->pos;
			status = pass(d, 1, step->amount);
			break;
		case TML_CTF_WORD:
			status = yield_number(d, step, tml_ctf_load_word(step, d->data + pos / 8),
					      64 - step->spare_bits);
			break;
		case TML_CTF_NUMBER:
			status = yield_number(d, step, load_number(step, d->data, pos),
					      64 - step->spare_bits);
			break;
		case TML_CTF_CHARS:
			status =
				yield_text(d, step, tml_ctf_load_chars(d, step, d->data + pos / 8));
			break;
		case TML_CTF_UUID:
			d->roles.uuid = d->data + pos / 8;
			break;
		case TML_CTF_ORDER:
			status = check_order(d, step, pos);
			break;
		case TML_CTF_VARINT:
			status = decode_varint(d, step);
			break;
		case TML_CTF_STRING:
			status = decode_string(d, step);
			break;
		case TML_CTF_SKIP:
			status = pass(d, length_of(d, step->type), step->amount);
			break;
		case TML_CTF_ARRAY:
			status = decode_array(d, step);
			advance = step->amount;
			break;
		case TML_CTF_OPTIONAL:
			status = decode_optional(d, step);
			advance = step->amount;
			break;
		case TML_CTF_VARIANT:
			status = decode_variant(d, step);
			advance = step->amount;
			break;
		}
		if (tml_unlikely(status)) {
			if (!d->failed_step)
				d->failed_step = step;
			return status;
		}
		step += advance;
	}
}

struct tml_error *tml_ctf_decode_error(const struct tml_ctf_decoder *decoder,
				       enum tml_ctf_status status)
{
	const struct tml_ctf_step *step = decoder->failed_step;
	const char *name = step->name ? step->name : "";
	switch (status) {
	case TML_CTF_NO_OPTION:
		return tml_error_new(TML_ERROR_DAMAGED,
				     "variant '%s' has no option for selector %" PRId64, name,
				     (int64_t)decoder->registers[step->type->type.source]);
	case TML_CTF_ORDER_CHANGED:
		return tml_error_new(TML_ERROR_DAMAGED,
				     "field '%s' changes the byte order inside a byte", name);
	case TML_CTF_VARINT_TOO_WIDE:
		return tml_error_new(TML_ERROR_DAMAGED, "integer '%s' exceeds the limit of 64 bits",
				     name);
	case TML_CTF_SPLIT_CODE_UNIT:
		return tml_error_new(TML_ERROR_DAMAGED, "string '%s' ends inside a code unit",
				     name);
	case TML_CTF_TOO_MANY_EMPTY:
		return tml_error_new(
			TML_ERROR_DAMAGED,
			"array '%s' exceeds the limit of %s empty elements in a record", name,
			tml_count_label(MAX_EMPTY_ELEMENTS).text);
	default:
		return tml_error_nomem();
	}
}
