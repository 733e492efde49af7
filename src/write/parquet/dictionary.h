/** The distinct values of a column chunk. */
#pragma once

#include "base/map.h"
#include "write/parquet/column.h"

/** A zeroed one is ready. It can be built again and again. */
struct tml_parquet_dictionary {
	TML_VEC(uint64_t) entries; /**< For each distinct value, the index of its first use. */
	TML_VEC(uint64_t) codes;   /**< For each value, the index of its entry. */
	struct tml_map known;	   /**< Private. */
};

/** Leaves it with no entries if a dictionary would not pay. False if memory is short. */
bool tml_parquet_dictionary_build(struct tml_parquet_dictionary *self,
				  const struct tml_parquet_column *column);

void tml_parquet_dictionary_deinit(struct tml_parquet_dictionary *self);
