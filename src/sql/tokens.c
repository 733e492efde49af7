#include "sql/tokens.h"

#include <ctype.h>
#include <sqlite3.h>

bool tml_is_word_character(char c)
{
	return c & 0x80 || isalnum((unsigned char)c) || c == '_' || c == '$';
}

/** The size of @p text up to and with the first @p end from @p from on; or all of it. */
static size_t size_through(struct tml_text text, size_t from, const char *end)
{
	const char *found = memmem(text.data + from, text.size - from, end, strlen(end));
	return found ? (size_t)(found - text.data) + strlen(end) : text.size;
}

static size_t blank_size(struct tml_text text)
{
	if (tml_text_starts_with(text, "--"))
		return size_through(text, 2, "\n");
	if (tml_text_starts_with(text, "/*"))
		return size_through(text, 2, "*/");
	if (tml_text_starts_with(text, "\xef\xbb\xbf")) // a byte order mark, as joined files have
		return 3;
	return text.size && isspace((unsigned char)*text.data);
}

static size_t quoted_size(struct tml_text text)
{
	const char end[] = { (char)(*text.data == '[' ? ']' : *text.data), '\0' };
	size_t size = size_through(text, 1, end);
	while (*end != ']' && size < text.size && text.data[size] == *end) // doubled, it is itself
		size = size_through(text, size + 1, end);
	return size;
}

static struct tml_token first_token(struct tml_text text)
{
	if (!text.size)
		return (struct tml_token){ TML_TOKEN_END, text };
	char first = *text.data;
	if (first == '\'' || first == '"' || first == '`' || first == '[')
		return (struct tml_token){ first == '\'' ? TML_TOKEN_STRING : TML_TOKEN_QUOTED_NAME,
					   { text.data, quoted_size(text) } };
	bool is_number = isdigit((unsigned char)first) ||
			 (first == '.' && text.size > 1 && isdigit((unsigned char)text.data[1]));
	size_t size = 0;
	while (size < text.size &&
	       (tml_is_word_character(text.data[size]) || (is_number && text.data[size] == '.')))
		size++;
	if (size)
		return (struct tml_token){ is_number ? TML_TOKEN_NUMBER : TML_TOKEN_WORD,
					   { text.data, size } };
	size = tml_text_starts_with(text, "<<") || tml_text_starts_with(text, ">>") ? 2 : 1;
	return (struct tml_token){ TML_TOKEN_SIGN, { text.data, size } };
}

struct tml_token tml_token_take(struct tml_text *rest)
{
	for (size_t size; (size = blank_size(*rest));)
		*rest = (struct tml_text){ rest->data + size, rest->size - size };
	struct tml_token token = first_token(*rest);
	*rest = (struct tml_text){ rest->data + token.text.size, rest->size - token.text.size };
	return token;
}

static bool spells(struct tml_text text, const char *word)
{
	return text.size == strlen(word) && sqlite3_strnicmp(text.data, word, (int)text.size) == 0;
}

bool tml_token_is(struct tml_token token, const char *text)
{
	return spells(token.text, text);
}

bool tml_token_names(struct tml_token token, const char *name)
{
	if (token.kind == TML_TOKEN_QUOTED_NAME && token.text.size >= 2)
		return spells((struct tml_text){ token.text.data + 1, token.text.size - 2 }, name);
	return token.kind == TML_TOKEN_WORD && spells(token.text, name);
}

void tml_put_quoted_name(struct tml_buf *buf, const char *name)
{
	tml_buf_putc(buf, '"');
	for (; *name; name++) {
		if (*name == '"')
			tml_buf_putc(buf, '"');
		tml_buf_putc(buf, *name);
	}
	tml_buf_putc(buf, '"');
}
