/**
 * JSON, appended to a buffer that holds nothing else. Each function writes one value, after a comma
 * if one is due. Its `key` is the member's name within an object, and otherwise NULL.
 */
#pragma once

#include "base/buf.h"
#include "model/table.h"

/** Writes only what comes before a value, which the caller then appends. */
void tml_json_put_key(struct tml_buf *json, const char *key);

void tml_json_open_object(struct tml_buf *json, const char *key);
void tml_json_open_array(struct tml_buf *json, const char *key);

static inline void tml_json_close_object(struct tml_buf *json)
{
	tml_buf_putc(json, '}');
}

static inline void tml_json_close_array(struct tml_buf *json)
{
	tml_buf_putc(json, ']');
}

void tml_json_put_null(struct tml_buf *json, const char *key);
void tml_json_put_bool(struct tml_buf *json, const char *key, bool value);
void tml_json_put_int(struct tml_buf *json, const char *key, int64_t value);
void tml_json_put_uint(struct tml_buf *json, const char *key, uint64_t value);
/** Null unless it is finite. */
void tml_json_put_real(struct tml_buf *json, const char *key, double value);
void tml_json_put_text(struct tml_buf *json, const char *key, struct tml_text text);
/** Null for NULL. */
void tml_json_put_string(struct tml_buf *json, const char *key, const char *string);

/**
 * A time, and any other integer that a double would round, is a string of its digits. A cell that
 * states its own kind is `{"kind": NAME, "value": VALUE}`.
 */
void tml_json_put_cell(struct tml_buf *json, const char *key, const struct tml_column *column,
		       const struct tml_cell *cell);
