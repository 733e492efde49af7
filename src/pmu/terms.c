#include "pmu/terms.h"

#include <ctype.h>

#include "base/text.h"
#include "codec/integer.h"

bool tml_take_number(const char **pos, uint64_t *ret)
{
	unsigned base = strncasecmp(*pos, "0x", 2) == 0 ? 16 : 10;
	const char *first = *pos + (base == 16 ? 2 : 0);
	*ret = 0;
	*pos = first;
	for (unsigned digit; (digit = tml_digit_value(**pos)) < base; ++*pos) {
		if (!tml_integer_push_digit(ret, base, digit))
			return false;
	}
	return *pos > first;
}

char *tml_trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	for (size_t size = strlen(text); size && isspace((unsigned char)text[size - 1]); size--)
		text[size - 1] = '\0';
	return text;
}

char *tml_trim_quoted(char *text, char quote)
{
	text = tml_trim(text);
	size_t size = strlen(text);
	if (size < 2 || text[0] != quote || text[size - 1] != quote)
		return text;
	text[size - 1] = '\0';
	return tml_trim(text + 1);
}

struct tml_error *tml_term_not_a_number(const char *name, const char *text)
{
	return tml_error_new(TML_ERROR_QUERY,
			     "%s takes a number of at most 64 bits, such as 12 or 0xc, not '%s'",
			     name, text);
}

static struct tml_error *parse_term(char *text, struct tml_term *ret)
{
	*ret = (struct tml_term){ .name = text, .value = 1 };
	// After a colon, "=" is part of a name: OFFCORE_RESPONSE:request=ALL_READS:response=...
	char *sign = text + strcspn(text, "=:");
	if (*sign != '=')
		return NULL;
	*sign = '\0';
	ret->name = tml_trim(text);
	ret->text = tml_trim_quoted(sign + 1, '\'');
	const char *rest = ret->text;
	if (strcmp(ret->name, "name") != 0 && (!tml_take_number(&rest, &ret->value) || *rest))
		return tml_term_not_a_number(ret->name, ret->text);
	return NULL;
}

struct tml_error *tml_terms_parse(char *text, struct tml_terms *terms)
{
	while (text) {
		char *item = tml_trim(strsep(&text, ","));
		if (!*item)
			continue;
		struct tml_term term;
		TML_TRY(parse_term(item, &term));
		if (!tml_vec_push(&terms->list, term))
			return tml_error_nomem();
	}
	return NULL;
}
