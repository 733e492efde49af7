#include "write/parquet/dictionary.h"

#include <xxhash.h>

enum {
	MAX_ENTRIES = 1 << 13,
	MAX_TEXT_SIZE = 1 << 20,
	LEAST_USES = 4, // of an entry, on average
};

/** Returns 1 more than the code of a value, or 0 and a free key. Collisions take the next keys. */
static uint64_t look_up(const struct tml_parquet_dictionary *self,
			const struct tml_parquet_column *column, size_t index, uint64_t *ret_key)
{
	*ret_key = column->values.data[index];
	if (!tml_parquet_is_text(column))
		return tml_map_get(&self->known, *ret_key);
	struct tml_text text = tml_parquet_text(column, index);
	for (*ret_key = XXH3_64bits(text.data, text.size);; ++*ret_key) {
		uint64_t id = tml_map_get(&self->known, *ret_key);
		if (!id ||
		    tml_text_equal(tml_parquet_text(column, self->entries.data[id - 1]), text))
			return id;
	}
}

bool tml_parquet_dictionary_build(struct tml_parquet_dictionary *self,
				  const struct tml_parquet_column *column)
{
	size_t count = column->values.count, text_size = 0;
	size_t max_entries = TML_MIN(count / LEAST_USES, (size_t)MAX_ENTRIES);
	tml_map_deinit(&self->known);
	self->entries.count = self->codes.count = 0;
	if (!tml_vec_reserve(&self->codes, count))
		return false;
	for (size_t i = 0; i < count; i++) {
		uint64_t key, id = look_up(self, column, i, &key);
		if (!id) {
			text_size +=
				tml_parquet_is_text(column) ? tml_parquet_text(column, i).size : 0;
			if (self->entries.count == max_entries || text_size > MAX_TEXT_SIZE) {
				self->entries.count = 0;
				return true;
			}
			id = self->entries.count + 1;
			if (!tml_vec_push(&self->entries, i) || !tml_map_set(&self->known, key, id))
				return false;
		}
		self->codes.data[i] = id - 1;
	}
	self->codes.count = count;
	return true;
}

void tml_parquet_dictionary_deinit(struct tml_parquet_dictionary *self)
{
	tml_vec_deinit(&self->entries);
	tml_vec_deinit(&self->codes);
	tml_map_deinit(&self->known);
}
