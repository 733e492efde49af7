#include "write/value.h"

#include "base/decimal.h"

enum {
	INTEGER_ROOM = 2 + 64
};

/** @param shift The bits of a digit. */
static TML_INLINE char *format_in_base(char *out, const struct tml_type *type, unsigned shift,
				       uint64_t value)
{
	// A negative value shows as the bits of its field, up to a whole digit.
	unsigned width = (type->bits + shift - 1) / shift * shift;
	value &= tml_low_bits(TML_MIN(width, 64));
	unsigned digits = shift == 1 ? type->bits : (63 - __builtin_clzll(value | 1)) / shift + 1;

	*out++ = '0';
	if (shift != 3)
		*out++ = shift == 1 ? 'b' : 'x';
	for (char *digit = out + digits; digit > out; value >>= shift)
		*--digit = "0123456789ABCDEF"[value & ((1U << shift) - 1)];
	return out + digits;
}

void tml_put_quoted(struct tml_buf *buf, struct tml_text text)
{
	static const char letters[256] = {
		['\\'] = '\\', ['\''] = '\'', ['"'] = '"',  ['?'] = '?',  ['\a'] = 'a',
		['\b'] = 'b',  ['\33'] = 'e', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r',
		['\t'] = 't',  ['\v'] = 'v',  [0x7f] = 'x',
	};
	char *out = tml_buf_reserve(buf, 4 * text.size + 2);
	if (!out)
		return;
	*out++ = '"';
	for (size_t i = 0; i < text.size; i++) {
		uint8_t byte = (uint8_t)text.data[i];
		if (tml_likely(byte >= ' ' && !letters[byte])) {
			*out++ = (char)byte;
			continue;
		}
		char letter = letters[byte] ? letters[byte] : 'x';
		*out++ = '\\';
		*out++ = letter;
		if (letter == 'x') {
			*out++ = "0123456789abcdef"[byte >> 4];
			*out++ = "0123456789abcdef"[byte & 15];
		}
	}
	*out++ = '"';
	tml_buf_commit(buf, out);
}

void tml_put_integer(struct tml_buf *buf, const struct tml_type *type, uint64_t value)
{
	char *out = tml_buf_reserve(buf, INTEGER_ROOM);
	if (!out)
		return;
	if (type->base == 16)
		out = format_in_base(out, type, 4, value);
	else if (type->base != 10)
		out = format_in_base(out, type, type->base == 8 ? 3 : 1, value);
	else if (type->kind == TML_TYPE_SINT)
		out = tml_decimal_int(out, (int64_t)value);
	else
		out = tml_decimal_uint(out, value);
	tml_buf_commit(buf, out);
}

/** Appends the labels that apply, and returns how many they are. With no @p buf, only counts. */
static size_t put_labels(struct tml_buf *buf, const struct tml_type *type, uint64_t value)
{
	size_t count = 0;
	for (size_t i = 0; i < type->label_count; i++) {
		if (!tml_type_label_holds(type, &type->labels[i], value))
			continue;
		if (buf && count)
			tml_buf_puts(buf, ", ");
		if (buf)
			tml_put_quoted(buf, tml_text_of(type->labels[i].name));
		count++;
	}
	return count;
}

static void put_enumeration(struct tml_buf *buf, const struct tml_type *type, uint64_t value)
{
	size_t count = put_labels(NULL, type, value);
	tml_buf_puts(buf, count > 1 ? "( { " : count ? "( " : "( <unknown>");
	put_labels(buf, type, value);
	tml_buf_puts(buf, count > 1 ? " } : container = " : " : container = ");
	tml_put_integer(buf, type, value);
	tml_buf_puts(buf, " )");
}

static void put_bits(struct tml_buf *buf, const struct tml_type *type, uint64_t value)
{
	tml_put_integer(buf, &(struct tml_type){ TML_TYPE_UINT, 64, .base = 16 }, value);
	if (!put_labels(NULL, type, value))
		return;
	tml_buf_puts(buf, " { ");
	put_labels(buf, type, value);
	tml_buf_puts(buf, " }");
}

static void put_blob(struct tml_buf *buf, struct tml_text bytes)
{
	tml_buf_puts(buf, "{ ");
	for (size_t i = 0; i < bytes.size; i++)
		tml_buf_printf(buf, "%02x ", (uint8_t)bytes.data[i]);
	tml_buf_putc(buf, '}');
}

static const union tml_value *put_value(struct tml_buf *buf, const struct tml_type *type,
					const union tml_value *value, bool is_exact);

static const union tml_value *put_struct(struct tml_buf *buf, const struct tml_type *type,
					 const union tml_value *value, bool is_exact)
{
	tml_buf_putc(buf, '{');
	for (size_t i = 0; i < type->member_count; i++) {
		tml_buf_puts(buf, i ? ", " : " ");
		tml_buf_puts(buf, type->members[i].name);
		tml_buf_puts(buf, " = ");
		value = put_value(buf, type->members[i].type, value, is_exact);
	}
	tml_buf_puts(buf, " }");
	return value;
}

static const union tml_value *put_array(struct tml_buf *buf, const struct tml_type *type,
					const union tml_value *value, bool is_exact)
{
	tml_buf_putc(buf, '[');
	for (uint64_t i = 0, count = (value++)->u; i < count; i++) {
		tml_buf_puts(buf, i ? ", [" : " [");
		tml_buf_put_uint(buf, i);
		tml_buf_puts(buf, "] = ");
		value = put_value(buf, type->element, value, is_exact);
	}
	tml_buf_puts(buf, " ]");
	return value;
}

static const union tml_value *put_in_braces(struct tml_buf *buf, const struct tml_type *type,
					    const union tml_value *value, bool is_exact)
{
	tml_buf_puts(buf, "{ ");
	value = put_value(buf, type, value, is_exact);
	tml_buf_puts(buf, " }");
	return value;
}

static const union tml_value *put_value(struct tml_buf *buf, const struct tml_type *type,
					const union tml_value *value, bool is_exact)
{
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_SINT:
		(type->label_count ? put_enumeration : tml_put_integer)(buf, type, value->u);
		break;
	case TML_TYPE_BITS:
		put_bits(buf, type, value->u);
		break;
	case TML_TYPE_BOOL:
		tml_buf_puts(buf, value->u ? "true" : "false");
		break;
	case TML_TYPE_REAL:
		if (is_exact)
			tml_buf_put_real(buf, value->real);
		else
			tml_buf_printf(buf, "%g", value->real);
		break;
	case TML_TYPE_TEXT:
		tml_put_quoted(buf, tml_value_text(value));
		return value + 2;
	case TML_TYPE_BLOB:
		put_blob(buf, tml_value_text(value));
		return value + 2;
	case TML_TYPE_STRUCT:
		return put_struct(buf, type, value, is_exact);
	case TML_TYPE_ARRAY:
		return put_array(buf, type, value, is_exact);
	case TML_TYPE_VARIANT:
		return put_in_braces(buf, type->members[value->u].type, value + 1, is_exact);
	case TML_TYPE_OPTIONAL:
		if (value->u)
			return put_in_braces(buf, type->element, value + 1, is_exact);
		tml_buf_puts(buf, "<none>");
		break;
	}
	return value + 1;
}

const union tml_value *tml_put_value(struct tml_buf *buf, const struct tml_type *type,
				     const union tml_value *value)
{
	return put_value(buf, type, value, false);
}

const union tml_value *tml_put_exact_value(struct tml_buf *buf, const struct tml_type *type,
					   const union tml_value *value)
{
	return put_value(buf, type, value, true);
}
