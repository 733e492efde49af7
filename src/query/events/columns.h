/** The fields of the classes of one name, as typed columns. */
#pragma once

#include "model/names.h"
#include "model/source.h"
#include "model/table.h"

/** The columns before the fields. Where a field is called `cpu` or `tid`, "emitter_" precedes. */
enum {
	TML_EVENT_TIME_COLUMN,
	TML_EVENT_CPU_COLUMN,
	TML_EVENT_TID_COLUMN,
	TML_EVENT_FIRST_FIELD_COLUMN,
};

struct tml_field_column {
	struct tml_field field;
	uint32_t column;
};

/** In the order in which an event's values come. */
struct tml_class_columns {
	struct tml_field_column *fields;
	size_t count;
};

/** A zeroed one is empty. Channels and traces may give one name different fields; it has all. */
struct tml_event_columns {
	TML_VEC(struct tml_column) columns;
	struct tml_class_columns *classes; /**< By class id. Those of other names have no fields. */
	bool has_class;

	struct tml_intern keys; /**< Of the field columns, in their order. */
	struct tml_names names;
	struct tml_arena arena;
};

/** Release @p ret, whatever the result. */
struct tml_error *tml_event_columns_init(struct tml_event_columns *ret,
					 const struct tml_source *source, const char *class_name);

void tml_event_columns_deinit(struct tml_event_columns *columns);

/**
 * The cell of a field, with its kind stated. Arrays and structures are JSON, and blobs hexadecimal.
 * @param scratch Room in which to write those.
 */
struct tml_cell tml_field_cell(const struct tml_type *type, const union tml_value *value,
			       struct tml_buf *scratch, struct tml_rows *rows);
