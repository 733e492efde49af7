// Reading the value on which a stream stands.
#include "codec/json_stream.h"

enum {
	MAX_NUMBER_SIZE = 400, // a double in full
	MAX_DIGITS = 36,
	MAX_QUOTED_KEY = 60,
};

#define MAX_SCALED (INT64_C(1) << 62)

void tml_json_fail(struct tml_json_stream *stream, enum tml_error_code code, const char *format,
		   ...)
{
	va_list args;
	va_start(args, format);
	tml_json_stop(stream, tml_error_vat(code, stream->content->path, stream->value->offset,
					    format, args));
	va_end(args);
}

void tml_json_reject(struct tml_json_stream *stream, const char *wanted)
{
	struct tml_text key = stream->value->key;
	if (key.size)
		tml_json_fail(stream, TML_ERROR_DAMAGED, "'%.*s' should be %s" TML_JSON_REMEDY,
			      (int)TML_MIN(key.size, MAX_QUOTED_KEY), key.data, wanted);
	else
		tml_json_fail(stream, TML_ERROR_DAMAGED, "this value should be %s" TML_JSON_REMEDY,
			      wanted);
}

/** Copies the number @p text, less the digits of its fraction that are too many to matter. */
static void shorten(struct tml_text text, char *out)
{
	size_t digits = 0;
	bool in_fraction = false;
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];
		bool is_digit = c >= '0' && c <= '9';
		if (!is_digit)
			in_fraction = c == '.';
		digits += is_digit && (digits || c != '0');
		if (!is_digit || !in_fraction || digits <= MAX_DIGITS)
			*out++ = c;
	}
	*out = '\0';
}

struct tml_number tml_json_number(struct tml_json_stream *stream)
{
	const struct tml_json_token *value = stream->value;
	struct tml_number number = { 0 };
	if (value->kind == TML_JSON_INTEGER) {
		uint64_t bits = value->integer.bits;
		number.digits = value->integer.negative ? (__int128)(int64_t)bits : bits;
		return number;
	}
	if (!tml_json_expect(stream, TML_JSON_NUMBER))
		return number;
	char text[MAX_NUMBER_SIZE + 1];
	if (value->text.size <= MAX_NUMBER_SIZE) {
		shorten(value->text, text);
		if (tml_number_parse(text, &number))
			return number;
	}
	tml_json_reject(stream, "a number of a usual size");
	return (struct tml_number){ 0 };
}

int64_t tml_json_int_slowly(struct tml_json_stream *stream)
{
	__int128 value;
	if (tml_json_is(stream, TML_JSON_NUMBER) &&
	    tml_number_to_integer(tml_json_number(stream), &value) && value == (int64_t)value)
		return (int64_t)value;
	bool is_number =
		tml_json_is(stream, TML_JSON_INTEGER) || tml_json_is(stream, TML_JSON_NUMBER);
	tml_json_reject(stream, is_number ? "an integer of at most 63 bits" : "an integer");
	return 0;
}

int64_t tml_json_scaled(struct tml_json_stream *stream, int exponent)
{
	__int128 value;
	if (tml_number_round(tml_json_number(stream), exponent, &value) && value < MAX_SCALED &&
	    value > -MAX_SCALED)
		return (int64_t)value;
	tml_json_reject(stream, "a smaller number");
	return 0;
}
