/** Typed, named tables: what every analysis yields and every consumer reads. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"
#include "model/time.h"

/** What a column holds. It decides how cells are stored, compared and shown. */
enum tml_column_kind {
	TML_COLUMN_ID,	     /**< `i`: a number that names something, such as a TID. */
	TML_COLUMN_TIME,     /**< `i`: nanoseconds from the clock's origin. */
	TML_COLUMN_COUNT,    /**< `u` */
	TML_COLUMN_DURATION, /**< `u`: nanoseconds. */
	TML_COLUMN_PERCENT,  /**< `real` */
	TML_COLUMN_REAL,     /**< `real` */
	TML_COLUMN_ENERGY,   /**< `real`: joules. */
	TML_COLUMN_TEXT,     /**< `text`: any bytes; usually UTF-8. */
	/**
	 * `text`: durations counted in powers of two, as "1024:5 4096:17": each bucket that is not
	 * empty, as its least nanoseconds and its count, in rising order. Bucket 0 holds only 0.
	 */
	TML_COLUMN_HISTOGRAM,
	/** Each cell is of the kind that it states, which is any of the above. */
	TML_COLUMN_MIXED,
	/** Likewise, but each is a count or a real, so they compare with one another. */
	TML_COLUMN_NUMBER,
	/** Only in a table's description: in a cursor, it is the kind that suits the measure. */
	TML_COLUMN_AMOUNT,
};

/** What users are told of a kind of column. */
struct tml_kind_label {
	const char *name;
	const char *unit; /**< Or NULL. */
};

extern const struct tml_kind_label tml_column_kinds[];

enum tml_column_flag {
	TML_COLUMN_KEY = 1 << 0,    /**< The key columns together identify a row. */
	TML_COLUMN_DETAIL = 1 << 1, /**< Text for people leaves it out, unless it is asked for. */
	TML_COLUMN_NESTED =
		1 << 2, /**< Its text is a JSON value, if the request `nests_as_json`. */
	/** A real column of means or differences, which text for people shows as that kind. */
	TML_COLUMN_OF_COUNTS = 1 << 3,
	TML_COLUMN_OF_DURATIONS = 1 << 4,
	TML_COLUMN_CHANGE = 1 << 5, /**< Text for people shows its plus sign. */
	/** Its counts are hexadecimal in text, and strings in JSON. */
	TML_COLUMN_ADDRESS = 1 << 6,
	/** Conditions take a text such as "0x1f" for that number. */
	TML_COLUMN_HEX = 1 << 7,
};

struct tml_column {
	const char *name;
	enum tml_column_kind kind;
	unsigned flags;
	const char *doc;
};

/** A zeroed cell is null: unknown, or not applicable. */
struct tml_cell {
	union {
		int64_t i;
		uint64_t u;
		double real;
		const char *text;
	};
	uint32_t size; /**< Of `text`. No NUL need follow it. */
	bool present;
	uint8_t kind; /**< In a TML_COLUMN_MIXED or _NUMBER column only. */
};

#define TML_NULL_CELL ((struct tml_cell){ .present = false })

static inline struct tml_cell tml_cell_int(int64_t value)
{
	return (struct tml_cell){ .i = value, .present = true };
}

static inline struct tml_cell tml_cell_uint(uint64_t value)
{
	return (struct tml_cell){ .u = value, .present = true };
}

static inline struct tml_cell tml_cell_real(double value)
{
	return (struct tml_cell){ .real = value, .present = true };
}

/** The cell borrows @p text, which must live as long as the batch. See tml_rows_copy(). */
static inline struct tml_cell tml_cell_text(struct tml_text text)
{
	return (struct tml_cell){ .text = text.data, .size = (uint32_t)text.size, .present = true };
}

static inline struct tml_cell tml_cell_string(const char *string)
{
	return tml_cell_text(tml_text_of(string));
}

/** Null for NULL. */
static inline struct tml_cell tml_cell_optional(const char *string)
{
	return string ? tml_cell_string(string) : TML_NULL_CELL;
}

/** @p cell if it is @p known, else null. */
static inline struct tml_cell tml_cell_if(bool known, struct tml_cell cell)
{
	return known ? cell : TML_NULL_CELL;
}

/** Null for TML_NO_TIME. */
static inline struct tml_cell tml_cell_time(int64_t time_ns)
{
	return tml_cell_if(time_ns != TML_NO_TIME, tml_cell_int(time_ns));
}

/** Null for TML_NO_CPU, which is negative. */
static inline struct tml_cell tml_cell_cpu(int32_t cpu)
{
	return tml_cell_if(cpu >= 0, tml_cell_int(cpu));
}

/** @p cell, fit for a TML_COLUMN_MIXED or _NUMBER column. */
static inline struct tml_cell tml_cell_as(enum tml_column_kind kind, struct tml_cell cell)
{
	cell.kind = (uint8_t)kind;
	return cell;
}

/** How many rows to yield at a time, where the input does not decide that. */
enum {
	TML_BATCH_ROWS = 1024
};

/** A batch of rows. Start from `{ .width = columns }`. Like a tml_buf, it remembers failure. */
struct tml_rows {
	size_t width, count;
	TML_VEC(struct tml_cell) cells; /**< Row after row. */
	struct tml_arena arena;
	bool failed; /**< Memory ran short, and the content is not to be used. */
};

static inline struct tml_cell *tml_rows_at(const struct tml_rows *rows, size_t index)
{
	return rows->cells.data + index * rows->width;
}

/** Appends a copy of the `width` cells of @p row, but not of their text. */
void tml_rows_add(struct tml_rows *rows, const struct tml_cell *row);

/** Returns a cell with a copy of @p text that lives as long as the batch. */
struct tml_cell tml_rows_copy(struct tml_rows *rows, struct tml_text text);

/** Drops the rows and their text, and keeps the memory. */
void tml_rows_clear(struct tml_rows *rows);
void tml_rows_deinit(struct tml_rows *rows);

/** Yields the rows of a table. An implementation embeds it as its first member. */
struct tml_cursor {
	const struct tml_column *columns;
	size_t column_count;
	/**
	 * Appends any number of rows, even none, to the empty batch @p rows, and sets `done` with
	 * the last. Borrowed text lives until the next call. Rows added before an error are good.
	 */
	struct tml_error *(*fill)(struct tml_cursor *cursor, struct tml_rows *rows);
	void (*destroy)(struct tml_cursor *cursor);
	bool is_live; /**< A batch may be long in coming, so show each at once. */
	bool done;
	struct tml_error *pending; /**< Private: the error that follows the last batch. */
};

/**
 * Replaces @p rows, which may be zeroed, by the next batch. It is empty only at the end. Its text
 * lives until the next call. After an error, only close the cursor.
 */
struct tml_error *tml_cursor_next(struct tml_cursor *cursor, struct tml_rows *rows);

/** Accepts NULL. */
void tml_cursor_close(struct tml_cursor *cursor);

static inline void tml_cursor_drop(struct tml_cursor **cursor)
{
	tml_cursor_close(*cursor);
}

/**
 * Makes a cursor over rows that are already there. It takes over @p rows, even if it fails; they
 * must own their text or borrow only what outlives the cursor, as must @p columns.
 */
struct tml_error *tml_cursor_of_rows(const struct tml_column *columns, struct tml_rows *rows,
				     struct tml_cursor **ret);

/** Returns the index of the column called @p name, or -1. */
int tml_column_find(const struct tml_column *columns, size_t count, const char *name);

struct tml_request;
struct tml_source;

enum tml_table_flag {
	/** Text for people shows every row, not only the first. */
	TML_TABLE_LISTING = 1 << 0,
	/** Conditions may name event fields besides columns. */
	TML_TABLE_READS_FIELDS = 1 << 1,
	/** It is made from a profile's samples, and not from events. */
	TML_TABLE_OF_SAMPLES = 1 << 2,
	/** It is made from either, or from both. It loads the samples itself. */
	TML_TABLE_OF_ANYTHING = 1 << 3,
	/** It is made from events, and from the readings of any energy meters. */
	TML_TABLE_READS_ENERGY = 1 << 4,
	/** It divides by the request's `operations`. */
	TML_TABLE_READS_OPERATIONS = 1 << 5,
};

struct tml_table {
	const char *name;
	const char *doc; /**< One line. */
	/** All that it can have. A cursor's are the same, unless the request changes the shape. */
	const struct tml_column *columns;
	size_t column_count;
	/** The default order, as --sort takes it. NULL: as the cursor yields the rows. */
	const char *order;
	/** What `by` may be in a request, with NULL after the last. NULL: nothing. */
	const char *const *groupings;
	unsigned flags;
	/**
	 * Returns TML_ERROR_MISSING if the source, whose samples may not be loaded yet, lacks what
	 * it needs. NULL: any source will do.
	 */
	struct tml_error *(*check)(const struct tml_source *source);
	/** Call it through tml_table_open(). NULL for a small table that has `make` instead. */
	struct tml_error *(*open)(struct tml_source *source, const struct tml_request *request,
				  struct tml_cursor **ret);
	/** Makes all rows at once, when they are first asked for. Cells may borrow from the source.
	 */
	struct tml_error *(*make)(struct tml_source *source, const struct tml_request *request,
				  struct tml_rows *rows);
};

/** @p source has passed the check. It and @p request outlive the cursor. */
struct tml_error *tml_table_open(const struct tml_table *table, struct tml_source *source,
				 const struct tml_request *request, struct tml_cursor **ret);

static inline bool tml_table_is_of_events(const struct tml_table *table)
{
	return !(table->flags & (TML_TABLE_OF_SAMPLES | TML_TABLE_OF_ANYTHING));
}
