#include "base/mishap.h"
#include "model/profile.h"
#include "profile/tables.h"
#include "query/registry.h"
#include "view/routes.h"

static void put_table(struct tml_buf *json, const struct tml_table *table)
{
	tml_json_open_object(json, NULL);
	tml_json_put_string(json, "name", table->name);
	tml_json_put_string(json, "doc", table->doc);
	tml_json_put_string(json, "order", table->order);
	tml_json_put_bool(json, "is_of_samples", table->flags & TML_TABLE_OF_SAMPLES);
	tml_json_open_array(json, "groupings");
	for (const char *const *name = table->groupings; name && *name; name++)
		tml_json_put_string(json, NULL, *name);
	tml_json_close_array(json);
	tml_json_close_object(json);
}

static struct tml_error *put_has_stacks(struct tml_buf *json, const struct tml_source *source)
{
	bool has_stacks = source->profile && !tml_profile_is_report(source->profile);
	if (!source->profile)
		TML_TRY(tml_probe(tml_table_check(&tml_stacks_table, source), &has_stacks));
	tml_json_put_bool(json, "has_stacks", has_stacks);
	return NULL;
}

struct tml_error *tml_answer_source(struct tml_call *call)
{
	static const struct tml_column time = { .kind = TML_COLUMN_TIME };
	struct tml_source *source = call->source;
	struct tml_buf *json = call->json;
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(source, &bounds));
	tml_desks_repeat_warnings(call->desks, &source->options.monitor);

	tml_json_open_object(json, NULL);
	tml_json_put_string(json, "path", source->path);
	tml_json_put_string(json, "format", source->format);
	struct tml_cell origin = tml_cell_int(call->origin_ns);
	tml_json_put_cell(json, "origin", &time, &origin);
	tml_json_put_uint(json, "duration", tml_elapsed(bounds.first_ns, bounds.last_ns));
	tml_json_put_bool(json, "has_events", tml_source_has_events(source));
	tml_json_put_bool(json, "has_timeline",
			  bounds.first_ns != TML_NO_TIME && tml_source_has_events(source));
	TML_TRY(put_has_stacks(json, source));
	const struct tml_source *baseline = call->baseline->source;
	tml_json_put_string(json, "baseline", baseline ? baseline->path : NULL);
	tml_json_open_array(json, "tables");
	for (const struct tml_table *const *table = tml_tables; *table; table++) {
		bool is_offered;
		TML_TRY(tml_probe(tml_table_check(*table, source), &is_offered));
		if (is_offered)
			put_table(json, *table);
	}
	tml_json_close_array(json);
	tml_json_close_object(json);
	return NULL;
}

struct tml_error *tml_answer_progress(struct tml_call *call)
{
	struct tml_desk_task tasks[TML_DESK_COUNT];
	size_t count = tml_desks_tasks(call->desks, tasks);
	tml_json_open_array(call->json, NULL);
	for (size_t i = 0; i < count; i++) {
		tml_json_open_object(call->json, NULL);
		tml_json_put_string(call->json, "task", tasks[i].name);
		tml_json_put_real(call->json, "fraction", tasks[i].fraction);
		tml_json_close_object(call->json);
	}
	tml_json_close_array(call->json);
	return NULL;
}
