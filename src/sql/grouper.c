#include "sql/grouper.h"

#include "query/pack.h"
#include "query/query.h"
#include "query/sorter.h"
#include "sql/values.h"

enum {
	BUCKET_BYTES = 16 << 10,
	MAX_BUCKETS = 8192,
	MAX_BUCKETED_BYTES = 2 << 20,
	SORT_MEMORY = 8 << 20,
};

struct tml_sql_grouper {
	const struct tml_cursor *cursor;
	TML_VEC(int) key_places;
	// Of the used columns, in their order:
	TML_VEC(int) places;
	TML_VEC(struct tml_column) columns;
	struct tml_cell *cells;

	struct tml_intern keys;
	TML_VEC(struct tml_buf) buckets; // of packed rows, by the id of their key less one
	size_t bucketed_bytes;
	uint64_t record_count;
	struct tml_buf key, record;
	/** A record is a key, an ordinal, the rows of a bucket, and their size. */
	struct tml_sorter sorter;

	bool is_taking;
	struct tml_text rest; // of the record at hand
	struct tml_rows text;
	struct tml_cell *row;
};

struct tml_error *tml_sql_grouper_create(const struct tml_sql_access *access,
					 const struct tml_cursor *cursor, const int *places,
					 struct tml_sql_grouper **ret)
{
	struct tml_sql_grouper *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	self->cursor = cursor;
	self->sorter = (struct tml_sorter){ .limit = TML_NO_LIMIT, .memory = SORT_MEMORY };
	self->cells = calloc(cursor->column_count, sizeof(*self->cells));
	self->row = calloc(cursor->column_count, sizeof(*self->row));
	bool ok = self->cells && self->row;
	tml_vec_each(column, &access->order)
		ok = ok &&
		     (places[*column] < 0 || tml_vec_push(&self->key_places, places[*column]));
	tml_vec_each(column, &access->used) {
		int place = places[*column];
		ok = ok && (place < 0 || (tml_vec_push(&self->places, place) &&
					  tml_vec_push(&self->columns, cursor->columns[place])));
	}
	if (!ok) {
		tml_sql_grouper_destroy(self);
		return tml_error_nomem();
	}
	*ret = self;
	return NULL;
}

static void pack_row(struct tml_buf *buf, const struct tml_column *columns,
		     const struct tml_cell *cells, size_t count)
{
	size_t start = buf->size;
	uint32_t size = 0;
	tml_buf_put(buf, &size, sizeof(size));
	for (size_t i = 0; i < count; i++)
		tml_pack_cell(buf, &columns[i], &cells[i]);
	buf->failed |= buf->size - start > UINT32_MAX;
	if (buf->failed)
		return;
	size = (uint32_t)(buf->size - start - sizeof(size));
	memcpy(buf->data + start, &size, sizeof(size));
}

/** Takes the first row off @p packed. Its text is copied into @p rows. */
static void unpack_row(struct tml_text *packed, struct tml_rows *rows, struct tml_cell *ret,
		       size_t count)
{
	uint32_t size;
	memcpy(&size, packed->data, sizeof(size));
	struct tml_text row = { packed->data + sizeof(size), size };
	*packed = (struct tml_text){ row.data + size, packed->size - sizeof(size) - size };
	while (count--)
		ret[count] = tml_unpack_cell(&row, rows);
}

static struct tml_error *empty_bucket(struct tml_sql_grouper *self, uint32_t id)
{
	struct tml_buf *bucket = &self->buckets.data[id - 1], *record = &self->record;
	if (!bucket->size)
		return NULL;
	struct tml_text key = tml_intern_text(&self->keys, id);
	record->size = 0;
	tml_buf_put(record, key.data, key.size);
	tml_pack_ordinal(record, self->record_count++);
	tml_buf_put(record, bucket->data, bucket->size);
	tml_buf_put(record, &bucket->size, sizeof(bucket->size));
	TML_TRY(tml_buf_check(record));
	self->bucketed_bytes -= bucket->size;
	tml_buf_deinit(bucket);
	return tml_sorter_add(&self->sorter, tml_buf_text(record));
}

static struct tml_error *empty_buckets(struct tml_sql_grouper *self)
{
	for (uint32_t id = 1; id <= self->buckets.count; id++)
		TML_TRY(empty_bucket(self, id));
	self->buckets.count = self->bucketed_bytes = 0;
	tml_intern_deinit(&self->keys);
	return NULL;
}

struct tml_error *tml_sql_grouper_add(struct tml_sql_grouper *grouper, const struct tml_cell *row)
{
	struct tml_buf *key = &grouper->key;
	key->size = 0;
	tml_vec_each(place, &grouper->key_places) {
		tml_buf_putc(key, (char)row[*place].present); // SQLite has nulls first
		if (row[*place].present)
			tml_pack_key(key, &grouper->cursor->columns[*place], &row[*place], false);
	}
	tml_buf_putc(key, 0);
	uint32_t id = key->failed ? 0 : tml_intern_add(&grouper->keys, tml_buf_text(key));
	if (!id || !tml_vec_cover(&grouper->buckets, id - 1))
		return tml_error_nomem();

	for (size_t i = 0; i < grouper->places.count; i++)
		grouper->cells[i] = row[grouper->places.data[i]];
	struct tml_buf *bucket = &grouper->buckets.data[id - 1];
	size_t old_size = bucket->size;
	pack_row(bucket, grouper->columns.data, grouper->cells, grouper->places.count);
	TML_TRY(tml_buf_check(bucket));
	grouper->bucketed_bytes += bucket->size - old_size;
	if (id == MAX_BUCKETS || grouper->bucketed_bytes > MAX_BUCKETED_BYTES)
		return empty_buckets(grouper);
	return bucket->size > BUCKET_BYTES ? empty_bucket(grouper, id) : NULL;
}

static struct tml_error *take_record(struct tml_sql_grouper *self)
{
	if (!self->is_taking)
		TML_TRY(empty_buckets(self));
	self->is_taking = true;
	struct tml_text record;
	TML_TRY(tml_sorter_take(&self->sorter, &record));
	if (!record.size)
		return NULL;
	const char *end = record.data + record.size - sizeof(self->rest.size);
	memcpy(&self->rest.size, end, sizeof(self->rest.size));
	self->rest.data = end - self->rest.size;
	tml_rows_clear(&self->text);
	return NULL;
}

struct tml_error *tml_sql_grouper_take(struct tml_sql_grouper *grouper, const struct tml_cell **ret)
{
	*ret = NULL;
	if (!grouper->rest.size)
		TML_TRY(take_record(grouper));
	if (!grouper->rest.size)
		return NULL;
	unpack_row(&grouper->rest, &grouper->text, grouper->cells, grouper->places.count);
	for (size_t i = 0; i < grouper->places.count; i++)
		grouper->row[grouper->places.data[i]] = grouper->cells[i];
	*ret = grouper->row;
	return grouper->text.failed ? tml_error_nomem() : NULL;
}

void tml_sql_grouper_destroy(struct tml_sql_grouper *grouper)
{
	if (!grouper)
		return;
	tml_vec_each(bucket, &grouper->buckets)
		tml_buf_deinit(bucket);
	tml_vec_deinit(&grouper->buckets);
	tml_vec_deinit(&grouper->key_places);
	tml_vec_deinit(&grouper->places);
	tml_vec_deinit(&grouper->columns);
	tml_intern_deinit(&grouper->keys);
	tml_buf_deinit(&grouper->key);
	tml_buf_deinit(&grouper->record);
	tml_sorter_deinit(&grouper->sorter);
	tml_rows_deinit(&grouper->text);
	free(grouper->cells);
	free(grouper->row);
	free(grouper);
}
