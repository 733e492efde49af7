#include "codec/fixed.h"

enum {
	MAX_EXPONENT = 100000
};

struct scanner {
	const char *pos, *end;
};

static bool take_one_of(struct scanner *scanner, char a, char b)
{
	bool is_there = scanner->pos < scanner->end && (*scanner->pos == a || *scanner->pos == b);
	scanner->pos += is_there;
	return is_there;
}

static bool take_minus(struct scanner *scanner)
{
	return take_one_of(scanner, '-', '+') && scanner->pos[-1] == '-';
}

static struct tml_text take_digits(struct scanner *scanner)
{
	const char *start = scanner->pos;
	while (scanner->pos < scanner->end && *scanner->pos >= '0' && *scanner->pos <= '9')
		scanner->pos++;
	return (struct tml_text){ start, (size_t)(scanner->pos - start) };
}

static bool take_exponent(struct scanner *scanner, int64_t *ret)
{
	bool minus = take_minus(scanner);
	struct tml_text digits = take_digits(scanner);
	int64_t magnitude = 0;
	for (size_t i = 0; i < digits.size && magnitude < MAX_EXPONENT; i++)
		magnitude = magnitude * 10 + (digits.data[i] - '0');
	*ret = minus ? -magnitude : magnitude;
	return digits.size;
}

/** The digit at @p index of the two parts in a row. Zeros lie on both sides of them. */
static int digit_at(struct tml_text whole, struct tml_text fraction, int64_t index)
{
	size_t i = (size_t)index;
	if (index < 0 || i >= whole.size + fraction.size)
		return 0;
	return (i < whole.size ? whole.data[i] : fraction.data[i - whole.size]) - '0';
}

bool tml_fixed_parse(struct tml_text text, int places, __int128 *ret)
{
	if (!text.size)
		return false;
	struct scanner scanner = { text.data, text.data + text.size };
	bool minus = take_minus(&scanner);
	struct tml_text whole = take_digits(&scanner), fraction = { 0 };
	if (take_one_of(&scanner, '.', ','))
		fraction = take_digits(&scanner);
	int64_t exponent = 0;
	if ((take_one_of(&scanner, 'e', 'E') && !take_exponent(&scanner, &exponent)) ||
	    scanner.pos != scanner.end || !(whole.size + fraction.size))
		return false;

	int64_t point = (int64_t)whole.size + exponent + places;
	__int128 count = 0;
	int digits = 0;
	for (int64_t i = 0; i < point && (count || (size_t)i < text.size); i++) {
		count = count * 10 + digit_at(whole, fraction, i);
		if (count && ++digits > TML_FIXED_MAX_DIGITS)
			return false;
	}
	count += digit_at(whole, fraction, point) >= 5;
	*ret = minus ? -count : count;
	return true;
}

void tml_fixed_put(struct tml_buf *buf, __int128 count, int places)
{
	if (count < 0)
		tml_buf_putc(buf, '-');
	unsigned __int128 rest = count < 0 ? -(unsigned __int128)count : (unsigned __int128)count;
	for (; places && rest % 10 == 0; places--)
		rest /= 10;
	char text[48], *end = text + sizeof(text), *start = end;
	for (; (rest || places >= 0) && start > text + 1; rest /= 10) {
		*--start = (char)('0' + (int)(rest % 10));
		if (--places == 0)
			*--start = '.';
	}
	tml_buf_put(buf, start, (size_t)(end - start));
}
