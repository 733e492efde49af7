/** TOML's comments, keys and scalars. */
#include <ctype.h>

#include "base/utf8.h"
#include "codec/toml_syntax.h"

enum {
	DATE_SIZE = sizeof("1979-05-27") - 1
};

static struct tml_character peek_character(const struct tml_toml_scanner *scanner)
{
	size_t left = (size_t)(scanner->end - scanner->pos);
	return tml_utf8_peek((struct tml_text){ scanner->pos, left });
}

static bool is_at_line_end(const struct tml_toml_scanner *scanner)
{
	const char *pos = scanner->pos;
	return pos == scanner->end || *pos == '\n' ||
	       (*pos == '\r' && pos + 1 < scanner->end && pos[1] == '\n');
}

static bool is_text(int32_t code)
{
	return code == '\t' || (code >= ' ' && code != 0x7f);
}

bool tml_toml_skip_break(struct tml_toml_scanner *scanner)
{
	if (!tml_toml_skip(scanner, "\n") && !tml_toml_skip(scanner, "\r\n"))
		return false;
	size_t offset = (size_t)(scanner->pos - scanner->begin) - 1;
	if (scanner->added_break_count && *scanner->added_breaks == offset) {
		scanner->added_breaks++;
		scanner->added_break_count--;
	} else {
		scanner->line++;
	}
	return true;
}

/** Why the next character, which is not on a line's end, is wrong wherever it stands; or NULL. */
static struct tml_error *check_character(const struct tml_toml_scanner *scanner)
{
	int32_t code = peek_character(scanner).code;
	if (code == TML_NOT_UTF8)
		return tml_toml_fail(scanner,
				     "the byte 0x%02x is not UTF-8; save the file as UTF-8",
				     tml_toml_peek(scanner));
	if (code == '\r')
		return tml_toml_fail(scanner,
				     "a line ends in CR alone; save the file with LF or CRLF");
	if (!is_text(code))
		return tml_toml_fail(scanner, "it holds the control character U+%04X; remove it",
				     code);
	return NULL;
}

/** The size of the name of a variable that was left as it was written, with its `$` or `${`. */
static int unset_variable_size(const struct tml_toml_scanner *scanner)
{
	struct tml_toml_scanner ahead = *scanner;
	if (!tml_toml_skip(&ahead, "${") && !tml_toml_skip(&ahead, "$"))
		return 0;
	const char *name = ahead.pos;
	while (isalnum(tml_toml_peek(&ahead)) || tml_toml_peek(&ahead) == '_')
		ahead.pos++;
	if (ahead.pos == name)
		return 0;
	tml_toml_skip(&ahead, "}");
	return (int)(ahead.pos - scanner->pos);
}

struct tml_error *tml_toml_unexpected(const struct tml_toml_scanner *scanner, const char *remedy)
{
	if (is_at_line_end(scanner))
		return tml_toml_fail(scanner, "the %s ends early; %s",
				     scanner->pos == scanner->end ? "file" : "line", remedy);
	TML_TRY(check_character(scanner));
	int size = unset_variable_size(scanner);
	if (size)
		return tml_toml_fail(scanner, "%.*s is not set; set it in the environment", size,
				     scanner->pos);
	struct tml_character c = peek_character(scanner);
	if (c.code > 0x7f) // such as a word processor's quote or space, which looks right
		return tml_toml_fail(scanner, "'%.*s' (U+%04X) is out of place; %s",
				     (int)c.bytes.size, c.bytes.data, c.code, remedy);
	return tml_toml_fail(scanner, "'%c' is out of place; %s", c.code, remedy);
}

struct tml_error *tml_toml_skip_comment(struct tml_toml_scanner *scanner)
{
	tml_toml_skip_blanks(scanner);
	if (!tml_toml_skip(scanner, "#"))
		return NULL;
	for (; !is_at_line_end(scanner); scanner->pos += peek_character(scanner).bytes.size)
		TML_TRY(check_character(scanner));
	return NULL;
}

static void put_utf8(struct tml_buf *buf, uint32_t code)
{
	int rest = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	tml_buf_putc(buf, (char)(rest ? 0xff80 >> rest | code >> 6 * rest : code));
	while (rest--)
		tml_buf_putc(buf, (char)(0x80 | (code >> 6 * rest & 0x3f)));
}

static struct tml_error *read_code_point(struct tml_toml_scanner *scanner, size_t count)
{
	char digits[9] = "";
	for (size_t i = 0; i < count && isxdigit(tml_toml_peek(scanner)); i++)
		digits[i] = *scanner->pos++;
	unsigned long code = strtoul(digits, NULL, 16);
	if (strlen(digits) < count || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return tml_toml_fail(scanner,
				     "\\%c needs the %zu hexadecimal digits of a character; "
				     "for a backslash, write two",
				     count == 4 ? 'u' : 'U', count);
	put_utf8(&scanner->scratch, (uint32_t)code);
	return NULL;
}

/** After a backslash that ends a line, moves past all white space. */
static bool skip_continuation(struct tml_toml_scanner *scanner)
{
	const char *start = scanner->pos;
	tml_toml_skip_blanks(scanner);
	if (!is_at_line_end(scanner)) {
		scanner->pos = start;
		return false;
	}
	while (tml_toml_skip_break(scanner))
		tml_toml_skip_blanks(scanner);
	return true;
}

/** Reads what follows a backslash. */
static struct tml_error *read_escape(struct tml_toml_scanner *scanner, bool is_long)
{
	static const char letters[] = "btnfr\"\\/", meanings[] = "\b\t\n\f\r\"\\/";
	if (tml_toml_skip(scanner, "u"))
		return read_code_point(scanner, 4);
	if (tml_toml_skip(scanner, "U"))
		return read_code_point(scanner, 8);
	if (is_long && skip_continuation(scanner))
		return NULL;
	const char *letter = memchr(letters, tml_toml_peek(scanner), sizeof(letters) - 1);
	if (!letter)
		return tml_toml_fail(scanner, "a backslash starts no escape; write two, or put the "
					      "string in single quotes");
	scanner->pos++;
	tml_buf_putc(&scanner->scratch, meanings[letter - letters]);
	return NULL;
}

struct string {
	const char *quotes; /**< That open and close it. */
	bool is_long, has_escapes;
};

/** Moves past the quotes that open a string, if they are next. */
static const struct string *open_string(struct tml_toml_scanner *scanner, bool may_be_long)
{
	static const struct string forms[] = {
		{ "\"\"\"", .is_long = true, .has_escapes = true },
		{ "'''", .is_long = true },
		{ "\"", .has_escapes = true },
		{ "'", .is_long = false },
	};
	for (size_t i = 0; i < TML_COUNT(forms); i++) {
		if ((may_be_long || !forms[i].is_long) && tml_toml_skip(scanner, forms[i].quotes))
			return &forms[i];
	}
	return NULL;
}

static struct tml_error *read_string_character(struct tml_toml_scanner *scanner,
					       const struct string *form)
{
	if (form->has_escapes && tml_toml_skip(scanner, "\\"))
		return read_escape(scanner, form->is_long);
	if (tml_toml_skip_break(scanner)) {
		tml_buf_putc(&scanner->scratch, '\n');
		return NULL;
	}
	TML_TRY(check_character(scanner));
	struct tml_text bytes = peek_character(scanner).bytes;
	tml_buf_put(&scanner->scratch, bytes.data, bytes.size);
	scanner->pos += bytes.size;
	return NULL;
}

/** Reads the rest of a string into the scanner's scratch buffer. */
static struct tml_error *read_string(struct tml_toml_scanner *scanner, const struct string *form,
				     struct tml_text *ret)
{
	size_t first_line = scanner->line;
	scanner->scratch.size = 0;
	if (form->is_long)
		tml_toml_skip_break(scanner);
	while (!tml_toml_skip(scanner, form->quotes)) {
		if (form->is_long ? scanner->pos == scanner->end : is_at_line_end(scanner))
			return tml_toml_error(scanner->path, first_line,
					      "a string does not end; close it with %s",
					      form->quotes);
		TML_TRY(read_string_character(scanner, form));
	}
	// Of four or five quotes, it is the last three that close a long string.
	for (int i = 0; form->is_long && i < 2 && tml_toml_skip(scanner, form->quotes + 2); i++)
		tml_buf_putc(&scanner->scratch, form->quotes[0]);
	*ret = (struct tml_text){ tml_buf_string(&scanner->scratch), scanner->scratch.size };
	return tml_buf_check(&scanner->scratch);
}

/** Moves past ASCII letters, digits and the @p others, and returns all from @p start on. */
static struct tml_text read_run(struct tml_toml_scanner *scanner, const char *start,
				const char *others)
{
	for (int c; (c = tml_toml_peek(scanner)) > 0 && c < 0x80; scanner->pos++) {
		if (!isalnum(c) && !strchr(others, c))
			break;
	}
	return (struct tml_text){ start, (size_t)(scanner->pos - start) };
}

struct tml_error *tml_toml_read_key(struct tml_toml_scanner *scanner, struct tml_text *ret)
{
	const struct string *form = open_string(scanner, false);
	if (form)
		return read_string(scanner, form, ret);
	*ret = read_run(scanner, scanner->pos, "_-");
	return ret->size ? NULL : tml_toml_unexpected(scanner, "write a key here");
}

static struct tml_text read_word(struct tml_toml_scanner *scanner)
{
	static const char punctuation[] = "_-+.:";
	struct tml_text word = read_run(scanner, scanner->pos, punctuation);
	// A space may stand between a date and its time.
	if (word.size != DATE_SIZE || word.data[4] != '-' || scanner->end - scanner->pos < 2 ||
	    scanner->pos[0] != ' ' || !isdigit((uint8_t)scanner->pos[1]))
		return word;
	scanner->pos++;
	return read_run(scanner, word.data, punctuation);
}

struct tml_error *tml_toml_read_scalar(struct tml_toml_scanner *scanner, struct tml_toml *ret)
{
	const struct string *form = open_string(scanner, true);
	struct tml_text text = form ? (struct tml_text){ 0 } : read_word(scanner);
	if (form) {
		ret->kind = TML_TOML_STRING;
		TML_TRY(read_string(scanner, form, &text));
	} else if (!text.size) {
		return tml_toml_unexpected(scanner,
					   "write a value here, with text in plain quotes");
	} else if (!tml_toml_read_word(text, ret)) {
		return tml_toml_fail(scanner,
				     "a value is not true, false, a date or a number of 64 "
				     "bits; put text in quotes");
	}
	if (ret->kind == TML_TOML_BOOL || ret->kind == TML_TOML_INTEGER)
		return NULL;
	ret->text = (struct tml_text){ tml_arena_copy(scanner->arena, text.data, text.size),
				       text.size };
	return ret->text.data ? NULL : tml_error_nomem();
}
