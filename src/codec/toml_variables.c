/** Environment variables in a TOML text, in the forms that Telegraf reads. */
#include <ctype.h>

#include "codec/toml_syntax.h"

static bool starts_with(const char *pos, const char *end, const char *token, size_t size)
{
	return size <= (size_t)(end - pos) && memcmp(pos, token, size) == 0;
}

/** Returns the end of the string that starts at @p pos; of its line, if it has no other. */
static const char *string_end(const char *pos, const char *end)
{
	const char *quotes = *pos == '"' ? "\"\"\"" : "'''";
	size_t size = starts_with(pos, end, quotes, 3) ? 3 : 1;
	for (pos += size; pos < end && !starts_with(pos, end, quotes, size); pos++) {
		if (*pos == '\n' && size == 1)
			return pos;
		if (*pos == '\\' && *quotes == '"' && pos + 1 < end)
			pos++;
	}
	size_t most = size == 3 ? 5 : 1;
	for (; most && pos < end && *pos == *quotes; most--)
		pos++;
	return pos;
}

/** A sample configuration is mostly comments, and their variables must not be demanded. */
static void drop_comments(struct tml_text text, struct tml_buf *out)
{
	const char *pos = text.data;
	for (const char *end = text.size ? pos + text.size : pos; pos < end;) {
		const char *start = pos;
		if (*pos == '#') {
			while (pos < end && *pos != '\n' && *pos != '\r')
				pos++;
			continue;
		}
		pos = *pos == '"' || *pos == '\'' ? string_end(pos, end) : pos + 1;
		tml_buf_put(out, start, (size_t)(pos - start));
	}
}

struct expander {
	struct tml_document document;
	char *const *environment;
	struct tml_toml_expansion *out;
};

/** `$NAME`, `${NAME}`, or `${NAME:-argument}` and its like. */
struct reference {
	struct tml_text name, argument;
	char operation; /**< One of "-+?", or 0. */
	bool has_colon;
	const char *end; /**< NULL if the text is no reference. */
};

static size_t line_of(const struct expander *expander, const char *pos)
{
	return tml_document_line(&expander->document, (size_t)(pos - expander->document.text.data));
}

static struct tml_text read_name(const char *pos, const char *end)
{
	struct tml_text name = { pos, 0 };
	for (; pos < end && (uint8_t)*pos < 0x80; pos++, name.size++) {
		if (*pos != '_' && !(name.size ? isalnum(*pos) : isalpha(*pos)))
			break;
	}
	return name;
}

/** Reads from @p pos to the matching brace, which must be on the same line. */
static struct tml_error *read_argument(const struct expander *expander, const char *pos,
				       const char *end, struct reference *reference)
{
	const char *start = pos;
	for (int depth = 1; pos < end && *pos != '\n'; pos++) {
		depth += (*pos == '{') - (*pos == '}');
		if (depth > TML_TOML_MAX_DEPTH)
			return tml_document_error(
				&expander->document, (size_t)(pos - expander->document.text.data),
				TML_ERROR_FORMAT, "variables nest deeper than the limit of %d",
				TML_TOML_MAX_DEPTH);
		if (!depth) {
			reference->argument = (struct tml_text){ start, (size_t)(pos - start) };
			reference->end = pos + 1;
			break;
		}
	}
	return NULL;
}

/** Reads what follows a dollar. */
static struct tml_error *read_reference(const struct expander *expander, const char *pos,
					const char *end, struct reference *ret)
{
	bool is_braced = starts_with(pos, end, "{", 1);
	*ret = (struct reference){ .name = read_name(pos + is_braced, end) };
	if (!ret->name.size)
		return NULL;
	pos += is_braced + ret->name.size;
	if (!is_braced || starts_with(pos, end, "}", 1)) {
		ret->end = pos + is_braced;
		return NULL;
	}
	ret->has_colon = starts_with(pos, end, ":", 1);
	pos += ret->has_colon;
	if (pos == end || (*pos != '-' && *pos != '+' && *pos != '?'))
		return NULL;
	ret->operation = *pos;
	return read_argument(expander, pos + 1, end, ret);
}

static const char *look_up(char *const *environment, struct tml_text name)
{
	for (; *environment; environment++) {
		if (strncmp(*environment, name.data, name.size) == 0 &&
		    (*environment)[name.size] == '=')
			return *environment + name.size + 1;
	}
	return NULL;
}

static struct tml_error *put_value(const struct expander *expander, const char *value)
{
	struct tml_toml_expansion *out = expander->out;
	for (const char *pos = value; (pos = strchr(pos, '\n')); pos++) {
		if (!tml_vec_push(&out->added_breaks, out->text.size + (size_t)(pos - value)))
			return tml_error_nomem();
	}
	tml_buf_puts(&out->text, value);
	if (out->text.size > (size_t)TML_TOML_MAX_MIB << 20)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: with its variables, it exceeds the limit of %d MiB",
				     expander->document.path, TML_TOML_MAX_MIB);
	return NULL;
}

static struct tml_error *complain(const struct expander *expander,
				  const struct reference *reference, bool is_set)
{
	struct tml_text name = reference->name, complaint = reference->argument;
	return tml_toml_error(expander->document.path, line_of(expander, name.data),
			      "$%.*s is %s%s%.*s; set it in the environment", (int)name.size,
			      name.data, is_set ? "empty" : "not set", complaint.size ? ": " : "",
			      (int)complaint.size, complaint.data);
}

static struct tml_error *expand(const struct expander *expander, struct tml_text text);

/** @p written is the reference as it stands in the text. */
static struct tml_error *put_reference(const struct expander *expander,
				       const struct reference *reference, struct tml_text written)
{
	const char *value = look_up(expander->environment, reference->name);
	bool has_value = value && (*value || !reference->has_colon);
	if (reference->operation == '+')
		return has_value ? expand(expander, reference->argument) : NULL;
	if (has_value)
		return put_value(expander, value);
	if (reference->operation == '-')
		return expand(expander, reference->argument);
	if (reference->operation == '?')
		return complain(expander, reference, value != NULL);
	tml_buf_put(&expander->out->text, written.data, written.size);
	return NULL;
}

static struct tml_error *expand(const struct expander *expander, struct tml_text text)
{
	for (const char *pos = text.data, *end = pos + text.size; pos < end;) {
		struct reference reference = { 0 };
		if (*pos == '$')
			TML_TRY(read_reference(expander, pos + 1, end, &reference));
		if (reference.end) {
			struct tml_text written = { pos, (size_t)(reference.end - pos) };
			TML_TRY(put_reference(expander, &reference, written));
			pos = reference.end;
		} else {
			tml_buf_putc(&expander->out->text, *pos);
			pos += starts_with(pos, end, "$$", 2) ? 2 : 1;
		}
	}
	return NULL;
}

struct tml_error *tml_toml_expand(const struct tml_document *document, char *const *environment,
				  struct tml_toml_expansion *ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf bare = { 0 };
	drop_comments(document->text, &bare);
	struct tml_text text = { tml_buf_string(&bare), bare.size };
	TML_TRY(tml_buf_check(&bare));
	TML_TRY(expand(&(struct expander){ { document->path, text }, environment, ret }, text));
	return tml_buf_check(&ret->text);
}

void tml_toml_expansion_deinit(struct tml_toml_expansion *expansion)
{
	tml_buf_deinit(&expansion->text);
	tml_vec_deinit(&expansion->added_breaks);
}
