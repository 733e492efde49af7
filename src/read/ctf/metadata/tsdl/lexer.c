#include "read/ctf/metadata/tsdl/lexer.h"

#include "codec/integer.h"

enum {
	SPACE = 1,
	LETTER = 2,
	DIGIT = 4,
};

static bool is(char c, unsigned wanted)
{
	static const uint8_t classes[256] = {
		['\t' ... '\r'] = SPACE, [' '] = SPACE,	 ['0' ... '9'] = DIGIT,
		['A' ... 'Z'] = LETTER,	 ['_'] = LETTER, ['a' ... 'z'] = LETTER,
	};
	return classes[(uint8_t)c] & wanted;
}

static const char *skip(const char *pos, const char *end, unsigned wanted)
{
	while (pos < end && is(*pos, wanted))
		pos++;
	return pos;
}

/** Passes white space and comments. Returns NULL if a comment has no end. */
static const char *skip_blanks(const char *pos, const char *end)
{
	for (;;) {
		pos = skip(pos, end, SPACE);
		if (end - pos < 2 || pos[0] != '/' || (pos[1] != '/' && pos[1] != '*'))
			return pos;
		bool line = pos[1] == '/';
		const char *close = line ? "\n" : "*/";
		pos = memmem(pos + 2, (size_t)(end - pos - 2), close, strlen(close));
		if (!pos)
			return line ? end : NULL;
		pos += strlen(close);
	}
}

static bool read_number(const char *pos, const char *end, uint64_t *ret)
{
	while ((end[-1] | ' ') == 'u' || (end[-1] | ' ') == 'l')
		end--;
	unsigned base = *pos == '0' ? 8 : 10;
	if (base == 8 && end - pos > 2 && strchr("xXbB", pos[1])) {
		base = (pos[1] | ' ') == 'x' ? 16 : 2;
		pos += 2;
	}
	for (*ret = 0; pos < end; pos++) {
		unsigned digit = tml_digit_value(*pos);
		if (digit >= base || !tml_integer_push_digit(ret, base, digit))
			return false;
	}
	return true;
}

/** Sets the kind of the token at @p start, and returns its end, or NULL if it is cut off. */
static const char *scan(struct tml_tsdl_lexer *lexer, const char *start)
{
	const char *end = lexer->end;
	if (start == end) {
		lexer->token = TML_TSDL_END;
		return end;
	}
	if (is(*start, LETTER | DIGIT)) {
		const char *pos = skip(start, end, LETTER | DIGIT);
		if (is(*start, LETTER))
			lexer->token = TML_TSDL_WORD;
		else if (read_number(start, pos, &lexer->number))
			lexer->token = TML_TSDL_NUMBER;
		else
			lexer->token = TML_TSDL_BAD_NUMBER;
		return pos < end ? pos : NULL; // no declaration ends with a word
	}
	if (*start == '"') {
		lexer->token = TML_TSDL_STRING;
		const char *pos = start + 1;
		while (pos < end && *pos != '"')
			pos += *pos == '\\' && pos + 1 < end ? 2 : 1;
		return pos < end ? pos + 1 : NULL;
	}
	if (*start == ':' && end - start >= 2 && start[1] == '=') {
		lexer->token = TML_TSDL_BIND;
		return start + 2;
	}
	if (*start == '.' && end - start >= 3 && start[1] == '.' && start[2] == '.') {
		lexer->token = TML_TSDL_ELLIPSIS;
		return start + 3;
	}
	lexer->token = (uint8_t)*start;
	return start + 1;
}

void tml_tsdl_advance(struct tml_tsdl_lexer *lexer)
{
	const char *start = skip_blanks(lexer->text.data + lexer->text.size, lexer->end);
	const char *end = start ? scan(lexer, start) : NULL;
	if (!end) {
		lexer->token = TML_TSDL_CUT_OFF;
		start = end = lexer->end;
	}
	lexer->text = (struct tml_text){ start, (size_t)(end - start) };
}

/** Reads what follows a backslash. An escape that C lacks stands for its character. */
static char unescape(const char **pos)
{
	static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
	bool hex = **pos == 'x' && tml_digit_value((*pos)[1]) < 16;
	if (!hex && tml_digit_value(**pos) >= 8) {
		char c = *(*pos)++;
		const char *letter = memchr(letters, c, sizeof(letters));
		return letter ? controls[letter - letters] : c;
	}
	unsigned base = hex ? 16 : 8, value = 0;
	const char *start = *pos;
	for (*pos += hex; *pos - start < 3 && tml_digit_value(**pos) < base; ++*pos)
		value = value * base + tml_digit_value(**pos);
	return (char)value;
}

size_t tml_tsdl_unquote(struct tml_text token, char *out)
{
	size_t size = 0;
	for (const char *pos = token.data + 1; *pos != '"';) {
		char c = *pos++;
		out[size++] = c == '\\' ? unescape(&pos) : c;
	}
	return size;
}
