/** A short table as HTML. */
#pragma once

#include "base/buf.h"
#include "model/table.h"

/** Writes the values as text for people has them. Details and empty columns are left out. */
void tml_html_put_table(struct tml_buf *buf, const struct tml_column *columns,
			const struct tml_rows *rows);
