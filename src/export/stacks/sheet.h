/** Selected samples as pprof holds them: summed by stack and thread, in whole 64-bit numbers. */
#pragma once

#include "model/profile.h"
#include "model/request.h"
#include "model/source.h"

struct tml_sheet_row {
	uint32_t stack, thread;
};

struct tml_sheet_column {
	const struct tml_measure *measure;
	const char *unit;	  /**< As pprof spells it. */
	TML_VEC(__int128) values; /**< By row, in that unit. It may stop short of the last rows. */
};

/** A zeroed one is empty. */
struct tml_sheet {
	TML_VEC(struct tml_sheet_row) rows;
	TML_VEC(struct tml_sheet_column) columns;
	size_t default_column;
	struct tml_bounds bounds;
	struct tml_map row_places;
};

/** Takes the measure that @p request names, or else all. Release @p sheet, whatever the result. */
struct tml_error *tml_sheet_init(struct tml_sheet *sheet, const struct tml_source *source,
				 const struct tml_request *request);

static inline int64_t tml_sheet_value(const struct tml_sheet_column *column, size_t row)
{
	return row < column->values.count ? (int64_t)column->values.data[row] : 0;
}

void tml_sheet_deinit(struct tml_sheet *sheet);
