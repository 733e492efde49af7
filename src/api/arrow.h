/**
 * Arrow's schemas and arrays, as its "C data interface" lays them out. A consumer may move a child
 * out and release it after its parent, so each child owns its memory.
 */
#pragma once

#include <tracemill/arrow.h>

#include "base/buf.h"
#include "model/table.h"

/** A structure with a child for each column. One whose type varies is text. */
struct tml_error *tml_arrow_schema(const struct tml_column_info *columns, size_t count,
				   struct ArrowSchema *ret);

/** A batch that is being built. Start from `{ .columns = columns, .width = count }`. */
struct tml_arrow_batch {
	const struct tml_column *columns;
	size_t width;
	size_t row_count;
	size_t size; /**< In bytes. */
	struct tml_arrow_children *children;
};

struct tml_error *tml_arrow_batch_add(struct tml_arrow_batch *batch, const struct tml_rows *rows);

/** Moves the rows, of which there are some, into @p ret. */
void tml_arrow_batch_take(struct tml_arrow_batch *batch, struct ArrowArray *ret);

void tml_arrow_batch_deinit(struct tml_arrow_batch *batch);
