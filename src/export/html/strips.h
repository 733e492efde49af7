/**
 * A table of intervals as a picture of fixed size: a strip for each CPU, thread or the like. A
 * bar's height is the share of its time that intervals cover, and its colour is that of the
 * longest.
 */
#pragma once

#include "query/query.h"

struct tml_strips {
	const struct tml_table *table;
	/** The start, the end, the text that gives the colour, and what `put_label` needs. */
	const char *columns;
	/** Names the strip of a row, from the cells that follow its times. */
	void (*put_label)(struct tml_buf *label, const struct tml_cell *cells);
	/** Of web/report.css, for every bar. NULL: the heaviest texts get a colour and a legend. */
	const char *class;
	bool texts_are_classes;
	bool is_sorted; /**< By label, and not in order of appearance. */
};

/** Labels the times of the strips that follow, from @p origin_ns. */
void tml_html_put_axis(struct tml_buf *buf, struct tml_range range, int64_t origin_ns);

/** Draws the rows that @p request selects, on the scale of @p range; nothing if there are none. */
struct tml_error *tml_html_put_strips(struct tml_buf *buf, const struct tml_strips *strips,
				      struct tml_source *source, const struct tml_request *request,
				      struct tml_range range);
