/**
 * For test_tomllib.py: reads a text in hexadecimal from each line, and prints a line for each: its
 * tree as JSON, or its error as a JSON string. A float or a date is `{"a float": TEXT}` or `{"a
 * date": TEXT}`.
 */
#include <stdio.h>

#include "codec/toml.h"
#include "write/escape.h"

static void put_value(struct tml_buf *buf, const struct tml_toml *value);

static void put_members(struct tml_buf *buf, const struct tml_toml *parent)
{
	bool is_table = parent->kind == TML_TOML_TABLE;
	tml_buf_putc(buf, is_table ? '{' : '[');
	for (const struct tml_toml *member = parent->first; member; member = member->next) {
		if (is_table) {
			tml_escape_json(buf, member->key);
			tml_buf_putc(buf, ':');
		}
		put_value(buf, member);
		tml_buf_puts(buf, member->next ? "," : "");
	}
	tml_buf_putc(buf, is_table ? '}' : ']');
}

static void put_value(struct tml_buf *buf, const struct tml_toml *value)
{
	switch (value->kind) {
	case TML_TOML_STRING:
		tml_escape_json(buf, value->text);
		break;
	case TML_TOML_INTEGER:
		tml_buf_put_int(buf, value->integer);
		break;
	case TML_TOML_BOOL:
		tml_buf_puts(buf, value->truth ? "true" : "false");
		break;
	case TML_TOML_FLOAT:
	case TML_TOML_DATE:
		tml_buf_printf(buf, "{\"%s\":\"%s\"}", tml_toml_kind_name(value->kind),
			       value->text.data);
		break;
	default:
		put_members(buf, value);
	}
}

static struct tml_text decode_in_place(char *line)
{
	size_t size = strlen(line) / 2;
	for (size_t i = 0; i < size; i++)
		line[i] = (char)strtoul((char[]){ line[2 * i], line[2 * i + 1], 0 }, NULL, 16);
	return (struct tml_text){ line, size };
}

/** With an operand, it replaces the variables of an empty environment. */
int main(int argc, char **argv)
{
	TML_AUTO_FREE char *line = NULL;
	for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
		TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
		TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
		struct tml_document document = { "a.toml", decode_in_place(line) };
		const struct tml_toml *root;
		struct tml_error *err =
			tml_toml_parse(&document, argc > 1 ? argv + argc : NULL, &arena, &root);
		if (err)
			tml_escape_json(&buf, tml_text_of(tml_error_message(err)));
		else
			put_value(&buf, root);
		tml_error_destroy(err);
		puts(tml_buf_string(&buf));
	}
	return 0;
}
