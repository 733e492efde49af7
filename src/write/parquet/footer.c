#include "write/parquet/footer.h"

#include <stdio.h>
#include <tracemill/tracemill.h>

#include "write/escape.h"
#include "write/json.h"
#include "write/parquet/thrift.h"

// These numbers, and those of the fields below, are parquet.thrift's.
enum {
	FORMAT_VERSION = 2,
	OPTIONAL = 1,
};

static const struct {
	unsigned converted_type, logical_type; // the first is for older readers
} annotations[] = {
	[TML_PARQUET_UNSIGNED] = { 14, 10 },
	[TML_PARQUET_STRING] = { 0, 1 },
	[TML_PARQUET_JSON] = { 19, 12 },
};

bool tml_parquet_footer_init(struct tml_parquet_footer *self, const struct tml_column *columns,
			     size_t count)
{
	*self = (struct tml_parquet_footer){ .columns = columns };
	TML_AUTO(tml_buf_deinit) struct tml_buf name = { 0 };
	for (size_t i = 0; i < count; i++) {
		name.size = 0;
		tml_escape_utf8(&name, tml_text_of(columns[i].name));
		const char *unique = tml_names_claim(&self->taken, tml_buf_string(&name));
		if (name.failed || !unique || !tml_vec_push(&self->names, unique))
			return false;
	}
	return true;
}

static void put_annotation(struct tml_thrift *element, enum tml_parquet_type type)
{
	tml_thrift_i32(element, 6, annotations[type].converted_type);
	struct tml_thrift choice = tml_thrift_struct(element, 10);
	struct tml_thrift logical = tml_thrift_struct(&choice, annotations[type].logical_type);
	if (type == TML_PARQUET_UNSIGNED) {
		tml_thrift_field(&logical, 1, TML_THRIFT_I8);
		tml_buf_putc(logical.buf, 64);
		tml_thrift_field(&logical, 2, TML_THRIFT_FALSE); // isSigned
	}
	tml_thrift_end(&logical);
	tml_thrift_end(&choice);
}

static void put_schema(const struct tml_parquet_footer *self, struct tml_thrift *file)
{
	size_t count = self->names.count;
	tml_thrift_list(file, 2, TML_THRIFT_STRUCT, 1 + count);
	struct tml_thrift root = { .buf = file->buf };
	tml_thrift_binary(&root, 4, tml_text_of("schema"));
	tml_thrift_i32(&root, 5, count);
	tml_thrift_end(&root);
	for (size_t i = 0; i < count; i++) {
		enum tml_parquet_type type = tml_parquet_type_of(&self->columns[i]);
		struct tml_thrift element = { .buf = file->buf };
		tml_thrift_i32(&element, 1, tml_parquet_physical_type(type));
		tml_thrift_i32(&element, 3, OPTIONAL);
		tml_thrift_binary(&element, 4, tml_text_of(self->names.data[i]));
		if (annotations[type].logical_type)
			put_annotation(&element, type);
		tml_thrift_end(&element);
	}
}

/** Parquet's own schema has no place for units or descriptions. */
static void put_meanings(const struct tml_parquet_footer *self, struct tml_thrift *file)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf json = { 0 };
	tml_json_open_array(&json, NULL);
	for (size_t i = 0; i < self->names.count; i++) {
		const struct tml_column *column = &self->columns[i];
		tml_json_open_object(&json, NULL);
		tml_json_put_string(&json, "column", self->names.data[i]);
		tml_json_put_string(&json, "type", tml_column_kinds[column->kind].name);
		tml_json_put_string(&json, "unit", tml_column_kinds[column->kind].unit);
		tml_json_put_string(&json, "description", column->doc);
		tml_json_put_bool(&json, "key", column->flags & TML_COLUMN_KEY);
		tml_json_close_object(&json);
	}
	tml_json_close_array(&json);
	file->buf->failed |= json.failed;

	tml_thrift_list(file, 5, TML_THRIFT_STRUCT, 1);
	struct tml_thrift pair = { .buf = file->buf };
	tml_thrift_binary(&pair, 1, tml_text_of("tracemill.columns"));
	tml_thrift_binary(&pair, 2, tml_buf_text(&json));
	tml_thrift_end(&pair);
}

/** Readers trust the bounds of a column only if it states that they follow its type's order. */
static void put_orders(const struct tml_parquet_footer *self, struct tml_thrift *file)
{
	tml_thrift_list(file, 7, TML_THRIFT_STRUCT, self->names.count);
	for (size_t i = 0; i < self->names.count; i++) {
		struct tml_thrift order = { .buf = file->buf };
		tml_thrift_empty_struct(&order, 1);
		tml_thrift_end(&order);
	}
}

void tml_parquet_footer_put(const struct tml_parquet_footer *self, struct tml_buf *buf)
{
	char creator[64];
	snprintf(creator, sizeof(creator), "tracemill version %s", tml_version());
	size_t start = buf->size;
	struct tml_thrift file = { .buf = buf };
	tml_thrift_i32(&file, 1, FORMAT_VERSION);
	put_schema(self, &file);
	tml_thrift_i64(&file, 3, self->row_count);
	tml_thrift_list(&file, 4, TML_THRIFT_STRUCT, self->group_count);
	tml_buf_put(buf, self->groups.data, self->groups.size);
	buf->failed |= self->groups.failed;
	put_meanings(self, &file);
	tml_thrift_binary(&file, 6, tml_text_of(creator));
	put_orders(self, &file);
	tml_thrift_end(&file);
	tml_buf_put(buf, &(uint32_t){ htole32((uint32_t)(buf->size - start)) }, sizeof(uint32_t));
	tml_buf_puts(buf, TML_PARQUET_MAGIC);
}

void tml_parquet_footer_deinit(struct tml_parquet_footer *self)
{
	tml_vec_deinit(&self->names);
	tml_names_deinit(&self->taken);
	tml_buf_deinit(&self->groups);
}
