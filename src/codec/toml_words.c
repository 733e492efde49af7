/** TOML's values that have no quotes: booleans, numbers and dates. */
#include "codec/integer.h"
#include "codec/toml_syntax.h"

/** Drops the first byte of @p text, if it is one of @p choices. */
static bool skip_one_of(struct tml_text *text, const char *choices)
{
	if (!text->size || !text->data[0] || !strchr(choices, text->data[0]))
		return false;
	text->data++;
	text->size--;
	return true;
}

struct digits {
	size_t count;
	uint64_t value;
	bool overflows;
};

/** Reads digits, with single underscores between them. None are counted if that rule is broken. */
static struct digits read_digits(struct tml_text *text, unsigned base)
{
	struct digits digits = { 0 };
	for (bool needs_digit = true;; needs_digit = skip_one_of(text, "_")) {
		unsigned digit = text->size ? tml_digit_value(*text->data) : base;
		if (digit >= base)
			return needs_digit ? (struct digits){ 0 } : digits;
		*text = (struct tml_text){ text->data + 1, text->size - 1 };
		digits.overflows |= !tml_integer_push_digit(&digits.value, base, digit);
		digits.count++;
	}
}

static bool make_integer(bool minus, struct digits digits, struct tml_toml *ret)
{
	struct tml_integer integer;
	if (!digits.count || digits.overflows || !tml_integer_make(minus, digits.value, &integer))
		return false;
	ret->kind = TML_TOML_INTEGER;
	ret->integer = (int64_t)integer.bits;
	return tml_integer_fits_signed(integer);
}

static bool read_prefixed_integer(struct tml_text text, struct tml_toml *ret)
{
	if (!skip_one_of(&text, "0") || !skip_one_of(&text, "box"))
		return false;
	char letter = text.data[-1];
	struct digits digits = read_digits(&text, letter == 'b' ? 2 : letter == 'o' ? 8 : 16);
	return !text.size && make_integer(false, digits, ret);
}

static bool is_fraction_or_exponent(struct tml_text text)
{
	if (skip_one_of(&text, ".") && !read_digits(&text, 10).count)
		return false;
	if (!skip_one_of(&text, "eE"))
		return !text.size;
	skip_one_of(&text, "+-");
	return read_digits(&text, 10).count && !text.size;
}

static bool read_decimal(struct tml_text text, struct tml_toml *ret)
{
	bool minus = skip_one_of(&text, "+-") && text.data[-1] == '-';
	ret->kind = TML_TOML_FLOAT;
	if (tml_text_is(text, "inf") || tml_text_is(text, "nan"))
		return true;
	const char *first = text.data;
	struct digits whole = read_digits(&text, 10);
	if (!whole.count || (whole.count > 1 && *first == '0'))
		return false;
	return text.size ? is_fraction_or_exponent(text) : make_integer(minus, whole, ret);
}

/** Reads exactly @p count digits. Returns -1 unless they are there, and at most @p most. */
static int read_field(struct tml_text *text, int count, int most)
{
	int value = 0;
	for (; count && skip_one_of(text, "0123456789"); count--)
		value = value * 10 + text->data[-1] - '0';
	return count || value > most ? -1 : value;
}

static bool skip_date(struct tml_text *text)
{
	static const int days[] = { 0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
	int year = read_field(text, 4, 9999);
	int month = year >= 0 && skip_one_of(text, "-") ? read_field(text, 2, 12) : -1;
	if (month < 1 || !skip_one_of(text, "-"))
		return false;
	bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
	return read_field(text, 2, days[month] + (month == 2 && is_leap)) >= 1;
}

static bool skip_hour_and_minute(struct tml_text *text)
{
	return read_field(text, 2, 23) >= 0 && skip_one_of(text, ":") &&
	       read_field(text, 2, 59) >= 0;
}

static bool skip_time(struct tml_text *text)
{
	if (!skip_hour_and_minute(text) || !skip_one_of(text, ":") || read_field(text, 2, 60) < 0)
		return false;
	if (skip_one_of(text, ".")) {
		if (read_field(text, 1, 9) < 0)
			return false;
		while (skip_one_of(text, "0123456789"))
			continue;
	}
	return true;
}

static bool is_date(struct tml_text text)
{
	struct tml_text time = text;
	if (skip_time(&time))
		return !time.size;
	if (!skip_date(&text))
		return false;
	if (!text.size)
		return true;
	if (!skip_one_of(&text, "Tt ") || !skip_time(&text))
		return false;
	if (skip_one_of(&text, "+-"))
		return skip_hour_and_minute(&text) && !text.size;
	skip_one_of(&text, "Zz");
	return !text.size;
}

bool tml_toml_read_word(struct tml_text word, struct tml_toml *ret)
{
	if (tml_text_is(word, "true") || tml_text_is(word, "false")) {
		ret->kind = TML_TOML_BOOL;
		ret->truth = word.data[0] == 't';
		return true;
	}
	ret->kind = TML_TOML_DATE;
	return is_date(word) || read_prefixed_integer(word, ret) || read_decimal(word, ret);
}
