#include "model/finding.h"
#include "profile/tables.h"
#include "query/events/census.h"
#include "query/profiles.h"
#include "query/tables.h"

static const struct tml_column columns[] = {
	{ "key", TML_COLUMN_TEXT, TML_COLUMN_KEY, "what is told" },
	{ "value", TML_COLUMN_MIXED, 0, "its value" },
};

static void tell_events(const struct tml_source *source, const struct tml_census *census,
			struct tml_rows *rows)
{
	tml_fact_add_count(rows, "events", census->event_count);
	tml_fact_add_bounds(rows, census->bounds);
	tml_fact_add_count(rows, "cpus", census->cpu_count);
	tml_fact_add_count(rows, "discarded_events", census->losses.count[TML_LOSS_EVENTS]);
	tml_fact_add_count(rows, "discarded_packets", census->losses.count[TML_LOSS_PACKETS]);
	tml_fact_add_count(rows, "discarded_earlier", census->losses.count[TML_LOSS_EARLIER]);
	tml_fact_add_count(rows, "damaged_bytes", census->losses.count[TML_LOSS_DAMAGE]);
	tml_fact_add_count(rows, "traces", source->recording_count);
	tml_fact_add_count(rows, "bytes", source->size);

	static const char *const properties[] = { "hostname", "kernel_release", "tracer_name",
						  "command",  "trigger",	"rate_hz",
						  "stacks" };
	for (size_t i = 0; i < TML_COUNT(properties); i++) {
		const char *value = tml_source_property(source, properties[i]);
		if (value)
			tml_fact_add(rows, properties[i], TML_COLUMN_TEXT, tml_cell_string(value));
	}
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	TML_AUTO(tml_census_deinit) struct tml_census census = { 0 };
	bool has_events = tml_source_has_events(source);
	if (has_events)
		TML_TRY(tml_census_take(source, request, TML_CENSUS_WHOLE, &census));
	TML_TRY(tml_source_load_samples_too(source));
	tml_fact_add(rows, "format", TML_COLUMN_TEXT, tml_cell_string(source->format));
	if (has_events)
		tell_events(source, &census, rows);
	return source->profile ? tml_profile_info(source, request, rows) : NULL;
}

const struct tml_table tml_info_table = {
	.name = "info",
	.doc = "the input's size, extent in time and losses, from a check of every record",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_LISTING | TML_TABLE_OF_ANYTHING,
	.make = make,
};
