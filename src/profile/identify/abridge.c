#include "profile/identify/abridge.h"

// What the latest token was. It decides what a slash, a parenthesis or a brace means.
enum token {
	OPERATOR,   // an expression may follow
	OPERAND,    // an operator may follow
	UNCLEAR,    // either may
	DOT,	    // the next word is no keyword
	CONTROL,    // a keyword with a condition
	AWAITER,    // the name __awaiter
	WRAPPER,    // the last parameter of a module's wrapper
	ARROW,	    // =>
	PARAMETERS, // a `)` that a function's body may follow
	CONDITION,  // the `)` after CONTROL
	WRAPPED,    // the `)` after WRAPPER
};

struct bracket {
	char closer;	   // '`' for the brace that resumes a template
	bool has_function; // or may have
	bool is_body;	   // of a function that is a part of identifiers
	enum token before;
	uint32_t inside;		 // the offset after the opener
	uint32_t cut_count, next_wanted; // as they were there
};

struct scanner {
	const char *start, *next, *end;
	enum token last;
	bool on_new_line;
	struct tml_offsets wanted;
	uint32_t next_wanted;
	TML_VEC(struct bracket) brackets; // the first is the file
	struct tml_abridged *result;
};

static bool is_word(unsigned char c)
{
	return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '_' ||
	       c == '$' || c == '#' || c == '\\' || c >= 0x80;
}

static bool take(struct scanner *scanner, char c)
{
	bool found = scanner->next < scanner->end && *scanner->next == c;
	scanner->next += found;
	return found;
}

static struct bracket *innermost(const struct scanner *scanner)
{
	return &scanner->brackets.data[scanner->brackets.count - 1];
}

static enum token read_word(struct scanner *scanner)
{
#define WORD(text, token)                     \
	{                                     \
		text, sizeof(text) - 1, token \
	}
	static const struct {
		char text[11];
		uint8_t size, token;
	} words[] = {
		WORD("if", CONTROL),	    WORD("return", OPERATOR),
		WORD("case", OPERATOR),	    WORD("else", OPERATOR),
		WORD("for", CONTROL),	    WORD("while", CONTROL),
		WORD("switch", CONTROL),    WORD("catch", CONTROL),
		WORD("with", CONTROL),	    WORD("await", CONTROL),
		WORD("default", OPERATOR),  WORD("delete", OPERATOR),
		WORD("do", OPERATOR),	    WORD("extends", OPERATOR),
		WORD("in", OPERATOR),	    WORD("instanceof", OPERATOR),
		WORD("new", OPERATOR),	    WORD("throw", OPERATOR),
		WORD("typeof", OPERATOR),   WORD("void", OPERATOR),
		WORD("of", UNCLEAR),	    WORD("yield", UNCLEAR),
		WORD("__awaiter", AWAITER), WORD("__dirname", WRAPPER),
		WORD("jest", WRAPPER),
	};
#undef WORD
	const char *word = scanner->next - 1, *end = scanner->next;
	while (end < scanner->end && is_word(*end))
		end++;
	scanner->next = end;
	size_t size = (size_t)(end - word);
	if (scanner->last == DOT || size < 2 || size >= sizeof(words->text))
		return OPERAND;
	if (size == 5 && memcmp(word, "class", 5) == 0)
		innermost(scanner)->has_function = true;
	for (size_t i = 0; i < TML_COUNT(words); i++) {
		if (words[i].text[0] == *word && words[i].size == size &&
		    memcmp(words[i].text, word, size) == 0)
			return words[i].token;
	}
	return OPERAND;
}

/** Skips the rest of a string or a regular expression. */
static bool skip_literal(struct scanner *scanner, char quote)
{
	bool in_class = false;
	scanner->last = OPERAND;
	while (scanner->next < scanner->end) {
		char c = *scanner->next++;
		if (c == quote && !in_class)
			return true;
		if (c == '\n')
			return false;
		if (c == '\\' && take(scanner, '\r'))
			take(scanner, '\n');
		else if (c == '\\')
			scanner->next += scanner->next < scanner->end;
		else if (quote == '/' && (c == '[' || c == ']'))
			in_class = c == '[';
	}
	return false;
}

static void skip_line(struct scanner *scanner)
{
	while (scanner->next < scanner->end && *scanner->next != '\n' && *scanner->next != '\r')
		scanner->next++;
}

static bool skip_block_comment(struct scanner *scanner)
{
	while (scanner->next < scanner->end) {
		char c = *scanner->next++;
		if (c == '*' && take(scanner, '/'))
			return true;
		scanner->on_new_line |= c == '\n' || c == '\r';
	}
	return false;
}

/** Returns the offset of the next byte, having passed the wanted places before it. */
static uint32_t pass_wanted(struct scanner *scanner)
{
	uint32_t offset = (uint32_t)(scanner->next - scanner->start);
	while (scanner->next_wanted < scanner->wanted.count &&
	       scanner->wanted.items[scanner->next_wanted] < offset)
		scanner->next_wanted++;
	return offset;
}

static bool open_bracket(struct scanner *scanner, char closer, bool is_body)
{
	uint32_t inside = pass_wanted(scanner);
	struct bracket bracket = {
		.closer = closer,
		.is_body = is_body,
		.before = scanner->last,
		.inside = inside,
		.cut_count = (uint32_t)scanner->result->cuts.count,
		.next_wanted = scanner->next_wanted,
	};
	scanner->last = OPERATOR;
	return tml_vec_push(&scanner->brackets, bracket);
}

static bool open_brace(struct scanner *scanner)
{
	struct bracket *outer = innermost(scanner);
	enum token last = scanner->last;
	// After a condition too, since a method may be named `catch`.
	outer->has_function |= last == PARAMETERS || last == CONDITION || last == WRAPPED;
	// On a new line, it may be a block after a call. What __awaiter gets belongs to its caller.
	bool is_body = (last == ARROW || (last == PARAMETERS && !scanner->on_new_line)) &&
		       outer->before != AWAITER;
	return open_bracket(scanner, '}', is_body);
}

static bool skip_template(struct scanner *scanner)
{
	scanner->last = OPERAND;
	while (scanner->next < scanner->end) {
		char c = *scanner->next++;
		if (c == '`')
			return true;
		if (c == '$' && take(scanner, '{'))
			return open_bracket(scanner, '`', false);
		scanner->next += c == '\\' && scanner->next < scanner->end;
	}
	return false;
}

/** Removes what lies in @p braces, which have just closed, if nothing depends on it. */
static bool cut(struct scanner *scanner, const struct bracket *braces)
{
	uint32_t size = pass_wanted(scanner) - 1 - braces->inside;
	if (scanner->next_wanted != braces->next_wanted ||
	    (braces->has_function && !braces->is_body))
		return true;
	struct tml_abridged *result = scanner->result;
	result->cuts.count = braces->cut_count;
	uint32_t removed = braces->cut_count ? result->cuts.data[braces->cut_count - 1].removed : 0;
	return tml_vec_push(&result->cuts,
			    (struct tml_cut){ braces->inside - removed, removed + size });
}

static bool close_bracket(struct scanner *scanner, char closer)
{
	struct bracket bracket = *innermost(scanner);
	if (closer != (bracket.closer == '`' ? '}' : bracket.closer))
		return false;
	scanner->brackets.count--;
	innermost(scanner)->has_function |= bracket.has_function;
	switch (bracket.closer) {
	case '`':
		return skip_template(scanner);
	case '}':
		scanner->last = UNCLEAR;
		return cut(scanner, &bracket);
	case ')':
		scanner->last = bracket.before == CONTROL  ? CONDITION
				: scanner->last == WRAPPER ? WRAPPED
							   : PARAMETERS;
		return true;
	default:
		scanner->last = OPERAND;
		return true;
	}
}

static bool expects_operand(enum token last)
{
	return last == OPERATOR || last == ARROW || last == CONDITION;
}

static bool read_slash(struct scanner *scanner)
{
	enum token last = scanner->last;
	if (expects_operand(last))
		return skip_literal(scanner, '/');
	scanner->last = OPERATOR;
	// A new line may have ended the statement.
	return last != UNCLEAR && last != CONTROL && !scanner->on_new_line;
}

/** Reads the token that starts with @p c, which has been taken. */
static bool read_token(struct scanner *scanner, char c)
{
	switch (c) {
	case '(':
		return open_bracket(scanner, ')', false);
	case '[':
		return open_bracket(scanner, ']', false);
	case '{':
		return open_brace(scanner);
	case ')':
	case ']':
	case '}':
		return close_bracket(scanner, c);
	case '"':
	case '\'':
		return skip_literal(scanner, c);
	case '`':
		return skip_template(scanner);
	case '/':
		return read_slash(scanner);
	case '.':
		scanner->last = DOT;
		if (take(scanner, '.')) // of a spread, or else after a number
			scanner->last = take(scanner, '.') ? OPERATOR : DOT;
		return true;
	case '+':
	case '-':
		scanner->last = take(scanner, c) ? OPERAND : OPERATOR;
		return true;
	case '=':
		scanner->last = take(scanner, '>') ? ARROW : OPERATOR;
		innermost(scanner)->has_function |= scanner->last == ARROW;
		return true;
	case '<':
		if (expects_operand(scanner->last) || (take(scanner, '!') && take(scanner, '-')))
			return false; // JSX, or HTML's comment
		take(scanner, '<');
		scanner->last = OPERATOR;
		return true;
	default:
		scanner->last = is_word(c) ? read_word(scanner) : OPERATOR;
		return true;
	}
}

static bool scan(struct scanner *scanner)
{
	if (take(scanner, '#'))
		skip_line(scanner);
	while (scanner->next < scanner->end) {
		char c = *scanner->next++;
		if ((unsigned char)c <= ' ') {
			scanner->on_new_line |= c == '\n' || c == '\r';
		} else if (c == '/' && take(scanner, '/')) {
			skip_line(scanner);
		} else if (c == '/' && take(scanner, '*')) {
			if (!skip_block_comment(scanner))
				return false;
		} else if (read_token(scanner, c)) {
			scanner->on_new_line = false;
		} else {
			return false;
		}
	}
	return scanner->brackets.count == 1;
}

bool tml_abridge(struct tml_text source, struct tml_offsets wanted, struct tml_abridged *ret)
{
	struct scanner scanner = {
		.start = source.data,
		.next = source.data,
		.end = source.data + source.size,
		.wanted = wanted,
		.result = ret,
	};
	bool is_clear = open_bracket(&scanner, '\0', false) && scan(&scanner);
	tml_vec_deinit(&scanner.brackets);
	if (!is_clear)
		return false;
	uint32_t at = 0, removed = 0;
	tml_vec_each(next, &ret->cuts) {
		tml_buf_put(&ret->text, source.data + at + removed, next->at - at);
		at = next->at;
		removed = next->removed;
	}
	tml_buf_put(&ret->text, source.data + at + removed, source.size - at - removed);
	return !ret->text.failed;
}

uint32_t tml_abridged_origin(const struct tml_abridged *abridged, uint32_t offset)
{
	size_t low = 0, high = abridged->cuts.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (abridged->cuts.data[middle].at <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return offset + (low ? abridged->cuts.data[low - 1].removed : 0);
}

void tml_abridged_deinit(struct tml_abridged *abridged)
{
	tml_buf_deinit(&abridged->text);
	tml_vec_deinit(&abridged->cuts);
}
