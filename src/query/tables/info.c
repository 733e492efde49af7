#include "query/events/census.h"
#include "query/tables.h"
#include "query/tables/whole.h"

static const struct tml_column columns[] = {
	{ "key", TML_COLUMN_TEXT, TML_COLUMN_KEY, "what is told" },
	{ "value", TML_COLUMN_MIXED, 0, "its value" },
};

static void add(struct tml_rows *rows, const char *key, enum tml_column_kind kind,
		struct tml_cell value)
{
	tml_rows_add(rows, (struct tml_cell[]){ tml_cell_string(key), tml_cell_as(kind, value) });
}

static void add_count(struct tml_rows *rows, const char *key, uint64_t count)
{
	add(rows, key, TML_COLUMN_COUNT, tml_cell_uint(count));
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	TML_AUTO(tml_census_deinit) struct tml_census census = { 0 };
	TML_TRY(tml_census_take(source, request, TML_CENSUS_WHOLE, &census));
	struct tml_bounds bounds = census.bounds;
	add(rows, "format", TML_COLUMN_TEXT, tml_cell_string(source->format));
	add_count(rows, "events", census.event_count);
	add(rows, "first_ns", TML_COLUMN_TIME, tml_cell_time(bounds.first_ns));
	add(rows, "last_ns", TML_COLUMN_TIME, tml_cell_time(bounds.last_ns));
	add(rows, "duration_ns", TML_COLUMN_DURATION,
	    tml_cell_if(bounds.first_ns != TML_NO_TIME,
			tml_cell_uint(tml_elapsed(bounds.first_ns, bounds.last_ns))));
	add_count(rows, "cpus", census.cpu_count);
	add_count(rows, "discarded_events", census.losses.count[TML_LOSS_EVENTS]);
	add_count(rows, "discarded_packets", census.losses.count[TML_LOSS_PACKETS]);
	add_count(rows, "discarded_earlier", census.losses.count[TML_LOSS_EARLIER]);
	add_count(rows, "damaged_bytes", census.losses.count[TML_LOSS_DAMAGE]);
	add_count(rows, "traces", source->recording_count);
	add_count(rows, "bytes", source->size);

	static const char *const properties[] = { "hostname", "kernel_release", "tracer_name" };
	for (size_t i = 0; i < TML_COUNT(properties); i++) {
		const char *value = tml_source_property(source, properties[i]);
		if (value)
			add(rows, properties[i], TML_COLUMN_TEXT, tml_cell_string(value));
	}
	return NULL;
}

static struct tml_error *open_info(struct tml_source *source, const struct tml_request *request,
				   struct tml_cursor **ret)
{
	return tml_whole_table_open((struct tml_whole_table){ columns, TML_COUNT(columns), make },
				    source, request, ret);
}

const struct tml_table tml_info_table = {
	.name = "info",
	.doc = "the input's size, extent in time and losses, from a check of every record",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_LISTING,
	.open = open_info,
};
