#include "api/arrow.h"
#include "write/escape.h"

static const char *const formats[] = {
	[TML_DATUM_NULL] = "U", [TML_DATUM_INT] = "l",	[TML_DATUM_UINT] = "L",
	[TML_DATUM_REAL] = "g", [TML_DATUM_TEXT] = "U",
};

static void put_size(struct tml_buf *buf, size_t size)
{
	tml_buf_put(buf, &(int32_t){ (int32_t)size }, sizeof(int32_t));
}

/** The count of pairs, and then each key and value after its size. */
static void put_metadata(struct tml_buf *buf, const struct tml_column_info *column)
{
	const char *const pairs[][2] = { { "type", column->kind },
					 { "unit", column->unit },
					 { "description", column->description },
					 { "key", column->is_key ? "true" : NULL } };
	size_t count = 0;
	for (size_t i = 0; i < TML_COUNT(pairs); i++)
		count += pairs[i][1] != NULL;
	put_size(buf, count);
	for (size_t i = 0; i < TML_COUNT(pairs); i++) {
		for (size_t j = 0; pairs[i][1] && j < 2; j++) {
			put_size(buf, strlen(pairs[i][j]));
			tml_buf_puts(buf, pairs[i][j]);
		}
	}
}

static void release_field(struct ArrowSchema *field)
{
	free(field->private_data);
	field->release = NULL;
}

static struct tml_error *make_field(const struct tml_column_info *column, struct ArrowSchema *ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	put_metadata(&buf, column);
	size_t name_offset = buf.size;
	tml_escape_utf8(&buf, tml_text_of(column->name));
	tml_buf_putc(&buf, '\0');
	TML_TRY(tml_buf_check(&buf));
	char *data = TML_TAKE(buf.data);
	*ret = (struct ArrowSchema){ .format = formats[column->type],
				     .name = data + name_offset,
				     .metadata = data,
				     .flags = ARROW_FLAG_NULLABLE,
				     .release = release_field,
				     .private_data = data };
	return NULL;
}

static void release_schema(struct ArrowSchema *schema)
{
	for (int64_t i = 0; i < schema->n_children; i++) {
		if (schema->children[i]->release)
			schema->children[i]->release(schema->children[i]);
	}
	free(schema->children);
	free(schema->private_data);
	schema->release = NULL;
}

struct tml_error *tml_arrow_schema(const struct tml_column_info *columns, size_t count,
				   struct ArrowSchema *ret)
{
	TML_AUTO_FREE struct ArrowSchema *fields = calloc(count, sizeof(*fields));
	struct ArrowSchema **children = fields ? calloc(count, sizeof(struct ArrowSchema *)) : NULL;
	if (!children)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++)
		children[i] = &fields[i];
	*ret = (struct ArrowSchema){ .format = "+s",
				     .name = "",
				     .n_children = (int64_t)count,
				     .children = children,
				     .release = release_schema,
				     .private_data = TML_TAKE(fields) };
	struct tml_error *err = NULL;
	for (size_t i = 0; !err && i < count; i++)
		err = make_field(&columns[i], children[i]);
	if (err)
		release_schema(ret);
	return err;
}
