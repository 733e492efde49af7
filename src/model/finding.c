#include "model/finding.h"

#include <stdio.h>

const struct tml_column tml_finding_columns[] = {
	{ "topic", TML_COLUMN_TEXT, 0, "what it is about" },
	{ "finding", TML_COLUMN_TEXT, 0, "what was found, in words" },
	{ "time_ns", TML_COLUMN_TIME, 0, "when it happened" },
	{ "command", TML_COLUMN_TEXT, 0, "the arguments that show more, with PATH for the input" },
	{ "end_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "when it ended" },
	{ "tid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the thread that it is about" },
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the CPU that it is about" },
};

void tml_finding_add(struct tml_rows *rows, struct tml_finding finding, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text;
	int size = vasprintf(&text, format, args);
	va_end(args);
	if (size < 0) {
		rows->failed = true;
		return;
	}
	const struct tml_cell row[TML_FINDING_COLUMN_COUNT] = {
		tml_cell_string(finding.topic),
		tml_rows_copy(rows, tml_text_of(text)),
		finding.start,
		finding.command ? tml_rows_copy(rows, tml_text_of(finding.command)) : TML_NULL_CELL,
		finding.end,
		finding.tid,
		finding.cpu,
	};
	tml_rows_add(rows, row);
	free(text);
}

void tml_fact_add(struct tml_rows *rows, const char *key, enum tml_column_kind kind,
		  struct tml_cell value)
{
	tml_rows_add(rows, (struct tml_cell[]){ tml_cell_string(key), tml_cell_as(kind, value) });
}

void tml_fact_add_count(struct tml_rows *rows, const char *key, uint64_t count)
{
	tml_fact_add(rows, key, TML_COLUMN_COUNT, tml_cell_uint(count));
}

void tml_fact_add_bounds(struct tml_rows *rows, struct tml_bounds bounds)
{
	tml_fact_add(rows, "first_ns", TML_COLUMN_TIME, tml_cell_time(bounds.first_ns));
	tml_fact_add(rows, "last_ns", TML_COLUMN_TIME, tml_cell_time(bounds.last_ns));
	tml_fact_add(rows, "duration_ns", TML_COLUMN_DURATION,
		     tml_cell_if(bounds.first_ns != TML_NO_TIME,
				 tml_cell_uint(tml_elapsed(bounds.first_ns, bounds.last_ns))));
}
