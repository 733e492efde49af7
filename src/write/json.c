#include "write/json.h"

#include <math.h>

#include "model/cell.h"
#include "write/escape.h"
#include "write/records.h"

#define MAX_EXACT_INTEGER ((INT64_C(1) << 53) - 1)

void tml_json_put_key(struct tml_buf *json, const char *key)
{
	if (json->size && !strchr("{[:", json->data[json->size - 1]))
		tml_buf_putc(json, ',');
	if (key) {
		tml_escape_json(json, tml_text_of(key));
		tml_buf_putc(json, ':');
	}
}

static void put_word(struct tml_buf *json, const char *key, const char *word)
{
	tml_json_put_key(json, key);
	tml_buf_puts(json, word);
}

void tml_json_open_object(struct tml_buf *json, const char *key)
{
	put_word(json, key, "{");
}

void tml_json_open_array(struct tml_buf *json, const char *key)
{
	put_word(json, key, "[");
}

void tml_json_put_null(struct tml_buf *json, const char *key)
{
	put_word(json, key, "null");
}

void tml_json_put_bool(struct tml_buf *json, const char *key, bool value)
{
	put_word(json, key, value ? "true" : "false");
}

void tml_json_put_int(struct tml_buf *json, const char *key, int64_t value)
{
	tml_json_put_key(json, key);
	tml_buf_put_int(json, value);
}

void tml_json_put_uint(struct tml_buf *json, const char *key, uint64_t value)
{
	tml_json_put_key(json, key);
	tml_buf_put_uint(json, value);
}

void tml_json_put_real(struct tml_buf *json, const char *key, double value)
{
	tml_json_put_key(json, key);
	if (isfinite(value))
		tml_buf_put_real(json, value);
	else
		tml_buf_puts(json, "null");
}

void tml_json_put_text(struct tml_buf *json, const char *key, struct tml_text text)
{
	tml_json_put_key(json, key);
	tml_escape_json(json, text);
}

void tml_json_put_string(struct tml_buf *json, const char *key, const char *string)
{
	if (string)
		tml_json_put_text(json, key, tml_text_of(string));
	else
		tml_json_put_null(json, key);
}

static void put_integer(struct tml_buf *json, const char *key, enum tml_column_kind kind,
			const struct tml_cell *cell)
{
	__int128 value = tml_cell_as_integer(kind, cell);
	bool is_exact = value >= -MAX_EXACT_INTEGER && value <= MAX_EXACT_INTEGER;
	const char *quote = is_exact && kind != TML_COLUMN_TIME ? "" : "\"";
	put_word(json, key, quote);
	tml_put_number(json, kind, cell);
	tml_buf_puts(json, quote);
}

static void put_value(struct tml_buf *json, const char *key, enum tml_column_kind kind,
		      const struct tml_cell *cell)
{
	if (tml_kind_is_real(kind))
		tml_json_put_real(json, key, cell->real);
	else if (tml_kind_is_number(kind))
		put_integer(json, key, kind, cell);
	else
		tml_json_put_text(json, key, tml_cell_as_text(cell));
}

void tml_json_put_cell(struct tml_buf *json, const char *key, const struct tml_column *column,
		       const struct tml_cell *cell)
{
	if (!cell->present) {
		tml_json_put_null(json, key);
		return;
	}
	enum tml_column_kind kind = tml_cell_kind(column, cell);
	if (kind == column->kind) {
		put_value(json, key, kind, cell);
		return;
	}
	tml_json_open_object(json, key);
	tml_json_put_string(json, "kind", tml_column_kinds[kind].name);
	put_value(json, "value", kind, cell);
	tml_json_close_object(json);
}
