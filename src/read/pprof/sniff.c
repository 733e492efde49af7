// The format has no mark, so this counts the messages that keep to its schema.
#include "read/pprof/sniff.h"

#include "read/pprof/file.h"

enum {
	ENOUGH_MESSAGES = 16
};

/** For each message of a Profile: the fields that may be varints, and bytes, a bit each. */
static const struct shape {
	uint32_t varints, bytes;
} shapes[TML_PPROF_PERIOD_TYPE + 1] = {
	[TML_PPROF_SAMPLE_TYPE] = { 0x06, 0 }, [TML_PPROF_SAMPLE] = { 0x06, 0x0e },
	[TML_PPROF_MAPPING] = { 0x7fe, 0 },    [TML_PPROF_LOCATION] = { 0x2e, 0x10 },
	[TML_PPROF_FUNCTION] = { 0x3e, 0 },    [TML_PPROF_PERIOD_TYPE] = { 0x06, 0 },
};

static bool allows(struct shape shape, const struct tml_pb_field *field)
{
	uint32_t numbers = field->type == TML_WIRE_VARINT  ? shape.varints
			   : field->type == TML_WIRE_BYTES ? shape.bytes
							   : 0;
	return field->number < 32 && numbers >> field->number & 1;
}

/** A later schema may add fields, but a message starts with one that we know. */
static bool is_message(const struct tml_pb_field *outer)
{
	struct tml_text rest = outer->bytes;
	struct tml_pb_field field;
	if (outer->number >= TML_COUNT(shapes) || !tml_pb_head(rest, &field) ||
	    !allows(shapes[outer->number], &field))
		return false;
	while (tml_pb_take(&rest, &field))
		continue;
	return !rest.size || outer->bytes.size < outer->value;
}

enum tml_match tml_pprof_sniff(struct tml_text head)
{
	size_t messages = 0, misfits = 0;
	bool has_strings = false, has_types = false, is_broken = false;
	for (struct tml_text rest = head; rest.size && messages < ENOUGH_MESSAGES;) {
		struct tml_pb_field field;
		size_t size = tml_pb_head(rest, &field);
		if (!size || !tml_pprof_fits(&field)) {
			is_broken = size || rest.size > TML_VARINT_MAX;
			break;
		}
		if (field.type == TML_WIRE_BYTES)
			field.bytes =
				(struct tml_text){ rest.data + size,
						   (size_t)TML_MIN(field.value, rest.size - size) };
		size += field.bytes.size;
		rest = (struct tml_text){ rest.data + size, rest.size - size };
		bool is_cut = field.bytes.size < field.value && head.size < TML_SNIFF_SIZE;
		if (field.number == TML_PPROF_STRING) {
			*(field.value ? &misfits : &messages) += !has_strings;
			has_strings = true;
		} else if (is_message(&field)) {
			messages += !is_cut;
			has_types |= field.number == TML_PPROF_SAMPLE_TYPE;
		} else {
			misfits += field.number < TML_PPROF_STRING && field.value && !is_cut;
		}
	}
	bool is_flawless = !is_broken && !misfits;
	if (is_flawless && (messages == ENOUGH_MESSAGES || (messages > 1 && has_types)))
		return TML_MATCH_SURE;
	return messages > (is_flawless ? 0 : misfits + !has_types) ? TML_MATCH_MAYBE : TML_MATCH_NO;
}
