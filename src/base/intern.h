/** Interned strings: equal texts share one small number, counted from 1 in order of arrival. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"

/** A zeroed table is empty and ready. */
struct tml_intern {
	TML_VEC(struct tml_text) texts;
	struct tml_map ids;
	struct tml_arena arena;
};

/** Returns the id of @p text, copying it if it is new; 0 if memory is short. */
uint32_t tml_intern_add(struct tml_intern *table, struct tml_text text);

/** Returns the id of @p text, or 0 if it was never added. */
uint32_t tml_intern_find(const struct tml_intern *table, struct tml_text text);

/** The text has a NUL after it, and lives as long as the table. Id 0 is the empty text. */
static inline struct tml_text tml_intern_text(const struct tml_intern *table, uint32_t id)
{
	return id ? table->texts.data[id - 1] : (struct tml_text){ "", 0 };
}

/** For a table of structs, added with TML_BYTES_OF(). They are aligned to 8 bytes. */
static inline const void *tml_intern_record(const struct tml_intern *table, uint32_t id)
{
	return table->texts.data[id - 1].data;
}

void tml_intern_deinit(struct tml_intern *table);
