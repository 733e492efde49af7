#include "pmu/format.h"

#include <assert.h>

#include "base/text.h"
#include "pmu/terms.h"

static bool take_range(const char **pos, uint64_t *first, uint64_t *last)
{
	if (!tml_take_number(pos, first))
		return false;
	*last = *first;
	if (**pos == '-') {
		++*pos;
		if (!tml_take_number(pos, last))
			return false;
	}
	return *first <= *last && *last < 64;
}

bool tml_term_format_parse(const char *text, struct tml_term_format *ret)
{
	*ret = (struct tml_term_format){ 0 };
	const char *pos = tml_after_prefix(text, "config");
	if (pos && (*pos == '1' || *pos == '2'))
		ret->word = (uint8_t)(*pos++ - '0');
	if (!pos || *pos != ':')
		return false;
	uint64_t taken = 0;
	do {
		uint64_t bit, last;
		pos++;
		if (!take_range(&pos, &bit, &last))
			return false;
		for (; bit <= last; bit++) {
			if (taken >> bit & 1)
				return false;
			taken |= (uint64_t)1 << bit;
			ret->bits[ret->width++] = (uint8_t)bit;
		}
	} while (*pos == ',');
	return !*pos;
}

static __u64 *word_of(const struct tml_term_format *format, struct perf_event_attr *attr)
{
	return format->word == 0   ? &attr->config
	       : format->word == 1 ? &attr->config1
				   : &attr->config2;
}

static uint64_t spread(const struct tml_term_format *format, uint64_t value)
{
	uint64_t word = 0;
	for (; value; value &= value - 1)
		word |= (uint64_t)1 << format->bits[__builtin_ctzll(value)];
	return word;
}

uint64_t tml_term_format_get(const struct tml_term_format *format,
			     const struct perf_event_attr *attr)
{
	const uint64_t words[] = { attr->config, attr->config1, attr->config2 };
	uint64_t value = 0;
	for (unsigned i = 0; i < format->width; i++)
		value |= (words[format->word] >> format->bits[i] & 1) << i;
	return value;
}

void tml_term_format_add(const struct tml_term_format *format, uint64_t value,
			 struct perf_event_attr *attr)
{
	assert(value <= tml_term_format_most(format));
	*word_of(format, attr) |= spread(format, value);
}

void tml_term_format_clear(const struct tml_term_format *format, struct perf_event_attr *attr)
{
	*word_of(format, attr) &= ~spread(format, tml_term_format_most(format));
}
